"""Takes a program through the public commands, from source to a hinted run."""
import re
import shlex
from pathlib import Path

from support import mpdata, mpdata_json, record, run

# A context of these programs is cold if it is hardly touched, however short its life.
UNTOUCHED = ["--memprof-ave-lifetime-cold-threshold", "0",
             "--memprof-lifetime-access-density-cold-threshold", "20"]


def flags(*words):
    return shlex.split(mpdata("flags", *words).stdout)


class Hinted:
    """In the current directory: p.mpd, compile.log, link.log, and the tally of `hinted`."""

    def __init__(self, *sources, options=("-O2",), merge=("--tune",), clang=22):
        compiler, release = [f"clang++-{clang}", "-Werror", *options], ["--for-clang", clang]
        audit = [*release, "--audit"] if clang >= 20 else release
        run(*compiler, *flags("instrument", *release), *sources, "-o", "profiled")
        raw = record(Path("profiled").resolve(), "raw")
        mpdata("merge", raw, "--profiled-binary", "profiled", *UNTOUCHED, "-o", "p.mpd")
        mpdata("merge", "p.mpd", *merge, *release, "-o", "p.memprofdata")
        Path("compile.log").write_text(
            run(*compiler, *flags("compile", "p.memprofdata", *audit), "-c", *sources).stderr)
        objects = [Path(source).with_suffix(".o").name for source in sources]
        Path("link.log").write_text(
            run(*compiler, *objects, *flags("link", *audit), "-o", "hinted").stderr)
        run("./hinted", env={"MPDATA_ALLOC": "report=tally"})
        found = re.search(r"hint 1: (\d+)", Path("tally").read_text())
        self.arrived = int(found[1]) if found else 0

    @staticmethod
    def audit(*logs):
        return mpdata_json("audit", "p.mpd", *(logs or ["compile.log", "link.log"]))
