"""What libmpdata-alloc costs blocks without a hint, and whether real test suites survive it."""
import os
import re
import shlex
import subprocess
from pathlib import Path

from bench import Bench, require
from debian_sources import source_of
from measure import Command, output_of

HERE = Path(__file__).resolve().parent
ROUNDS = 500

# A Debian source package, its options for CMake, and the target that is its test suite.
SUITES: list[tuple[str, list[str], str]] = [
    ("libjsoncpp", ["-DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF", "-DBUILD_STATIC_LIBS=OFF",
                    "-DBUILD_OBJECT_LIBS=OFF"], "jsoncpp_test"),
    ("ninja-build", [], "ninja_test"),
]


def link_flags(bench: Bench) -> list[str]:
    return shlex.split(output_of(bench.mpdata("flags", "link")))


def all_cold_object() -> Path:
    """Linked into a program, it makes every new cold."""
    output_of(["clang++-22", "-O2", "-fPIC", "-c", HERE / "all_cold.cpp"])
    return Path("all_cold.o").resolve()


def measure_unhinted(bench: Bench) -> None:
    def instructions(*options: str) -> float:
        build: Command = ["clang++-22", "-O2", HERE / "allocations.cpp", *options, "-o", "loop"]
        output_of(build)
        return int(output_of([bench.build / "bench_instructions", "./loop", str(ROUNDS)])) / ROUNDS

    for name, option in [("new and delete, glibc", "-lc"),
                         ("new and delete, static libstdc++", "-static-libstdc++"),
                         ("new and delete, jemalloc", "-ljemalloc"),
                         ("malloc and free, glibc", "-DMALLOC")]:
        bench.table.multiple(f"allocator: unhinted {name}", lambda count: f"{count:.1f} instr.",
                             instructions("-DCOLD", *link_flags(bench), option),
                             instructions(option))


def run_suites(bench: Bench) -> None:
    link = shlex.join([*link_flags(bench), str(all_cold_object())])
    for package, options, target in SUITES:
        output_of(["cmake", "-S", source_of(package, bench.corpus / "sources"), "-B", package,
                   "-G", "Ninja", *options, "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_FLAGS=-w",
                   "-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_BUILD_TYPE=None",
                   "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
                   f"-DCMAKE_EXE_LINKER_FLAGS={link}"])
        output_of(["ninja", "-C", package, target])
        suite = next(path for path in Path(package).rglob(target) if path.is_file()).resolve()
        for how, setting in ("", ""), (" with backing", "backing=.:interval=0.01"):
            Path("tally").unlink(missing_ok=True)
            done = subprocess.run([suite], capture_output=True, text=True, check=False,
                                  env={**os.environ, "MPDATA_ALLOC": f"{setting}:report=tally"})
            require(done.returncode == 0 and "mpdata-alloc" not in done.stderr,
                    f"{target} passes{how}: {done.stdout[-500:]}{done.stderr}")
            tally = dict(re.findall(r"(.*): (\d+) bytes", Path("tally").read_text()))
            cold = int(tally["hint 1"])
            bench.table.share(f"{target} passes{how}: kept apart, of all new",
                              cold - int(tally.get("in ordinary memory", 0)), cold)
