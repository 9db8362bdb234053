"""Compares `mpdata record` with valgrind's DHAT, which measures the same figures independently.

DHAT's stacks are addresses. They are put into a dump, so that mpdata names both sides alike."""
import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dumps import Dump, build_id_of

Command = Sequence[str | Path]
DEEPEST_STACK = 128  # that the recorder keeps

# Without the last two, valgrind would free the C and C++ libraries' own blocks at the end.
VALGRIND = ["valgrind", "-v", "-v", "--log-file=dhat.log", "--tool=dhat",
            "--dhat-out-file=dhat.json", "--num-callers=200", "--show-below-main=yes",
            "--read-inline-info=no", "--run-libc-freeres=no", "--run-cxx-freeres=no"]


@dataclass
class Usage:
    peak: int
    live: int
    contexts: dict[tuple[str, ...], tuple[int, int]]  # the peak and live bytes of each stack


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          check=True).stdout


def label_of(frame: dict[str, object]) -> str:
    """Valgrind follows the links to a library, which changes the version in its file's name."""
    return re.sub(r"\.so[.\d]*\+", ".so+", "{name}:{line_offset}:{column}".format(**frame))


def usage_in(mpdata: Path, profile: str) -> Usage:
    shown = json.loads(output_of(mpdata, "show", "--memory", "--format=json", profile))
    contexts = {tuple(map(label_of, context["frames"])):
                (context["peak_bytes"], context["live_bytes"])
                for record in shown["records"] for context in record["contexts"]}
    return Usage(shown["summary"]["peak_bytes"], shown["summary"]["live_bytes"], contexts)


def by_recorder(mpdata: Path, command: Command) -> Usage:
    output_of(mpdata, "record", "-q", "-o", "recorded.mpd", "--", *command)
    return usage_in(mpdata, "recorded.mpd")


class Modules:
    """The files that valgrind's log says were loaded, as rows of a dump."""

    def __init__(self, dump: Dump, log: str):
        self.dump = dump
        self.loaded = sorted(
            (int(in_process, 16), int(in_file, 16), Path(path)) for path, in_file, in_process
            in re.findall(r"Reading syms from (.*)\n.*svma (\w+), avma (\w+)", log))
        self.rows: dict[Path, int] = {}

    def locate(self, address: int) -> tuple[Path, int] | None:
        for in_process, in_file, path in reversed(self.loaded):
            if 0 <= address - in_process < path.stat().st_size:
                return path, address - in_process + in_file
        return None

    def frame(self, path: Path, address: int) -> int:
        if path not in self.rows:
            self.rows[path] = self.dump.module(path, build_id_of(path))
        return self.dump.frame(self.rows[path], address)


def by_dhat(mpdata: Path, command: Command) -> Usage:
    output_of(*VALGRIND, *command)
    report = json.loads(Path("dhat.json").read_text())
    dump = Dump()
    modules = Modules(dump, Path("dhat.log").read_text())
    for point in report["pps"]:
        frames = []
        for number in point["fs"]:
            place = modules.locate(int(report["ftbl"][number].split(":")[0], 16))
            if not place:  # valgrind goes on past the root, and takes the arguments for frames
                break
            if "vgpreload" not in place[0].name:
                frames.append(modules.frame(*place))
        dump.context(frames[:DEEPEST_STACK], 1, live=point["eb"], peak=point["gb"])
    Path("dhat.dump").write_bytes(bytes(dump))
    return usage_in(mpdata, "dhat.dump")
