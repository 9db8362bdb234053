"""Takes programs from source to a hinted build through the public commands, and measures the gain.

The comparison is the same build without the profile. Memory is the median of samples from the
second half of a run; pages touched are those referenced between two samples."""
import json
import os
import re
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import Bench, require
from debian_sources import source_of
from measure import Command, alternate, as_memory, as_size, as_time, output_of

HERE = Path(__file__).resolve().parent
SAMPLE_SECONDS = 0.1


@dataclass
class Program:
    source: Path
    target: str
    options: list[str]  # for CMake
    arguments: list[str]


def leveldb(cache: Path) -> Program:
    return Program(source_of("leveldb", cache), "db_bench", ["-DLEVELDB_BUILD_TESTS=OFF"],
                   ["--db=db", "--num=40000", "--value_size=2000", "--write_buffer_size=200000000",
                    "--reads=6000000", "--benchmarks=fillrandom,readhot"])


def ninja(cache: Path) -> Program:
    source = source_of("ninja-build", cache)
    output_of(["/usr/bin/python3", "-B", source / "misc" / "write_fake_manifests.py", "-s", "-t",
               "600", "tree"])
    return Program(source, "ninja", ["-DBUILD_TESTING=OFF"], ["-C", "tree", "-n"])


def app(_: Path) -> Program:
    return Program(HERE / "corpus" / "app", "app", [], ["100", "1500", "5"])


def example(_: Path) -> Program:
    return Program(HERE.parent / "examples" / "sessions", "sessions", [], [])


def build(program: Program, name: str, compile_flags: str, link_flags: str) -> Path:
    """The build's output goes to NAME.log."""
    output_of(["cmake", "-S", program.source, "-B", name, "-G", "Ninja", *program.options,
               "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22",
               "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_STANDARD=17",
               f"-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG -w {compile_flags}",
               f"-DCMAKE_EXE_LINKER_FLAGS={link_flags}"])
    Path(f"{name}.log").write_text(output_of(["ninja", "-C", name, program.target]))
    return Path(name, program.target).resolve()


def kilobytes(text: str, name: str) -> int:
    found = re.search(rf"^{name}: +(\d+) kB", text, re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def sample_memory(command: Command) -> tuple[float, float]:
    """The bytes in touched pages, and the resident set."""
    samples = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        process = Path("/proc", str(child.pid))
        while child.poll() is None:
            try:
                (process / "clear_refs").write_text("1")
                time.sleep(SAMPLE_SECONDS)
                text = (process / "smaps_rollup").read_text()
            except OSError:
                break
            samples.append((kilobytes(text, "Referenced"), kilobytes(text, "Rss")))
    require(child.returncode == 0 and len(samples) > 1, f"{command} runs long enough to sample")
    touched, resident = zip(*samples[len(samples) // 2:])
    return statistics.median(touched), statistics.median(resident)


def code_size(binary: Path) -> int:
    return int(output_of(["size", binary]).splitlines()[1].split()[0])


def add_funnel(bench: Bench, name: str, totals: dict[str, Any]) -> None:
    cold, hinted = totals["cold_bytes"], totals["cold_bytes_hinted"]
    unconfirmed, arrived = totals["cold_bytes_unconfirmed"], totals["cold_bytes_arrived"]
    lost = totals["cold_bytes_lost"]
    table = bench.table
    table.share(f"{name}: cold, of all bytes", cold, totals["bytes"])
    table.share(f"{name}: matched, of cold", totals["cold_bytes_matched"], cold)
    table.share(f"{name}: hinted, of cold", hinted, cold)
    table.share(f"{name}: unconfirmed, of cold", unconfirmed, cold)
    table.share(f"{name}: arrived, of cold", arrived, cold)
    table.share(f"{name}: hinted, of cold new outside recursion", hinted - unconfirmed,
                cold - unconfirmed - lost["recursion"] - lost["not_new"])
    table.share(f"{name}: unexplained, of cold", lost["unexplained"], cold)
    table.share(f"{name}: hinted cold, of not cold", totals["not_cold_bytes_hinted_cold"],
                totals["bytes"] - cold)


def measure_gain(bench: Bench, describe: Callable[[Path], Program]) -> None:
    name, program = describe.__name__, describe(bench.corpus / "sources")

    def flags(*words: str) -> str:
        return output_of(bench.mpdata("flags", *words)).strip()

    def run(binary: Path, setting: str = "") -> Command:
        return ["env", f"MPDATA_ALLOC={setting}", f"MEMPROF_OPTIONS=log_path={os.getcwd()}/raw",
                binary, *program.arguments]

    profiled = build(program, "profiled", flags("instrument"), flags("instrument"))
    output_of(run(profiled))
    output_of(bench.merge(Path("run.mpd"), *Path().glob("raw.*"), "--profiled-binary", profiled,
                          "--thresholds", "auto"))
    output_of(bench.merge(Path("run.memprofdata"), "run.mpd", "--tune"))
    hinted = build(program, "hinted", flags("compile", "run.memprofdata", "--audit"),
                   flags("link", "--audit"))
    plain = build(program, "plain", shlex.join(
        word for word in shlex.split(flags("compile", "run.memprofdata", "--no-plugin"))
        if "profile-use" not in word), flags("link"))
    output_of(run(hinted, "report=tally"))
    add_funnel(bench, name, json.loads(output_of(bench.mpdata(
        "audit", "run.mpd", "hinted.log", "--run-report", "tally", "--format", "json")))["totals"])

    runs = [run(plain), run(hinted), run(hinted, "backing=.:interval=0.5")]
    costs = alternate(bench.repeats or 5, *runs)
    memory = [sample_memory(command) for command in runs]
    table = bench.table
    table.multiple(f"{name}: pages touched", as_memory, memory[1][0], memory[0][0])
    for index, how in (1, ""), (2, " with backing"):
        table.multiple(f"{name}: resident set{how}", as_memory, memory[index][1], memory[0][1])
        table.multiple(f"{name}: run time{how}", as_time, costs[index].seconds, costs[0].seconds)
    table.multiple(f"{name}: code size", as_size, code_size(hinted), code_size(plain))


def measure_unhinted(bench: Bench) -> None:
    """What the library's operator delete costs the blocks that are not cold."""
    link = shlex.split(output_of(bench.mpdata("flags", "link")))
    for name, library in ("glibc", "-lc"), ("jemalloc", "-ljemalloc"):
        build: Command = ["clang++-22", "-O2", HERE / "allocations.cpp"]
        output_of([*build, *link, library, "-o", "with"])
        output_of([*build, library, "-o", "without"])
        ours, base = bench.costs(15, ["./with"], ["./without"])
        bench.table.multiple(f"allocator: unhinted new and delete, against {name}", as_time,
                             ours.seconds, base.seconds)
