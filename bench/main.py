"""Builds mpdata and the corpus, runs the jobs, and prints their figures. Results that disagree
end the run with status 1."""
import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import Bench
from jobs import JOBS
from measure import Command, Table

ROOT = Path(__file__).resolve().parents[1]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=list(JOBS),
                        help=f"any of {', '.join(JOBS)} (default: all)")
    parser.add_argument("--repeats", type=int, metavar="N",
                        help="runs of each command (default: 3 to 301, by its length)")
    parser.add_argument("--build", type=Path, metavar="DIR", default=ROOT / "build-bench",
                        help="where to build (default: build-bench)")
    parser.add_argument("--corpus", type=Path, metavar="DIR",
                        help="where the corpus is made and kept (default: corpus in --build)")
    arguments = parser.parse_args()
    for job in arguments.jobs:
        if job not in JOBS:
            parser.error(f"no job is named {job}; choose from {', '.join(JOBS)}")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def prepare(command: Command) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"{command[0]} failed")


def machine(cores: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (f"{model[1] if model else os.uname().machine}, {cores} cores, "
            f"{memory / 2**30:.0f} GiB; load average {os.getloadavg()[0]:.2f}")


def main() -> None:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    corpus = (arguments.corpus or build / "corpus").resolve()
    cores = len(os.sched_getaffinity(0))
    prepare(["cmake", "-S", ROOT, "-B", build, "--log-level=WARNING", "-DMPDATA_BENCH=ON",
             "-DCMAKE_BUILD_TYPE=Release"])
    prepare(["cmake", "--build", build, "--parallel", str(cores)])
    os.environ["PATH"] += f":{build}"
    sets = sorted({name for job in arguments.jobs for name in JOBS[job].sets})
    if sets:
        prepare([ROOT / "bench" / "corpus" / "make-corpus", corpus, *sets])

    print(machine(cores), end="\n\n")
    bench = Bench(build, corpus, arguments.repeats, Table())
    for job in arguments.jobs:
        with tempfile.TemporaryDirectory(dir=build) as scratch, contextlib.chdir(scratch):
            JOBS[job].run(bench)
    print("\nAll checks passed.")


if __name__ == "__main__":
    main()
