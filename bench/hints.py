"""Takes programs from source to a hinted build through the public commands, and measures the gain.

The comparisons are the same build without the profile, and a control that pages out every block
from new, also without the profile. Memory is the median of samples from the second half of a
run; pages touched are those referenced between two samples."""
import json
import os
import re
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from allocator import all_cold_object
from bench import Bench, require
from debian_sources import source_of
from measure import Command, alternate, as_memory, as_size, as_time, output_of

HERE = Path(__file__).resolve().parent
SAMPLE_SECONDS = 0.1
BACKING = "backing=.:interval=0.5"


@dataclass
class Program:
    source: Path
    target: str
    options: list[str]  # for CMake
    arguments: list[str]
    training: list[str] = field(default_factory=list)  # other arguments for the profiled run
    prints_percentile: bool = False


def leveldb(cache: Path) -> Program:
    """It reads for long enough that the pages which were busy during the filling leave again."""
    work = ["--db=db", "--num=40000", "--value_size=2000", "--write_buffer_size=200000000",
            "--benchmarks=fillrandom,readhot"]
    return Program(source_of("leveldb", cache), "db_bench",
                   ["-DLEVELDB_BUILD_TESTS=OFF", "-DHAVE_TCMALLOC=OFF"],
                   [*work, "--reads=50000000"], training=[*work, "--reads=6000000"])


def ninja(cache: Path) -> Program:
    source = source_of("ninja-build", cache)
    output_of(["/usr/bin/python3", "-B", source / "misc" / "write_fake_manifests.py", "-s", "-t",
               "600", "tree"])
    return Program(source, "ninja", ["-DBUILD_TESTING=OFF"], ["-C", "tree", "-n"])


def app(_: Path) -> Program:
    return Program(HERE / "corpus" / "app", "app", [], ["100", "1500", "5"])


def example(_: Path) -> Program:
    return Program(HERE.parent / "examples" / "sessions", "sessions", [], [])


def service(cache: Path) -> Program:
    return Program(HERE / "corpus" / "service", "service",
                   [f"-DYAML_CPP={source_of('yaml-cpp', cache)}"],
                   ["8000", "100000"], training=["1000", "10000"], prints_percentile=True)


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


def percentiles(repeats: int, commands: list[Command]) -> list[float]:
    """The median over some runs of what each prints for its 99th percentile."""
    rounds = [[dict(line.split() for line in output_of(command).splitlines())
               for command in commands] for _ in range(repeats)]
    require(len({run["answers"] for runs in rounds for run in runs}) == 1, "all answer alike")
    return [statistics.median(float(run["p99"]) for run in runs) for runs in zip(*rounds)]


def measure_gain(bench: Bench, describe: Callable[[Path], Program]) -> None:
    name, program = describe.__name__, describe(bench.corpus / "sources")

    def flags(*words: str) -> str:
        return output_of(bench.mpdata("flags", *words)).strip()

    def run(binary: Path, setting: str = "", arguments: list[str] | None = None) -> Command:
        return ["env", f"MPDATA_ALLOC={setting}", f"MEMPROF_OPTIONS=log_path={os.getcwd()}/raw",
                binary, *(arguments or program.arguments)]

    profiled = build(program, "profiled", flags("instrument"), flags("instrument"))
    output_of(run(profiled, "", program.training))
    output_of(bench.merge(Path("run.mpd"), *Path().glob("raw.*"), "--profiled-binary", profiled,
                          "--thresholds", "auto"))
    output_of(bench.merge(Path("run.memprofdata"), "run.mpd", "--tune"))
    hinted = build(program, "hinted", flags("compile", "run.memprofdata", "--audit"),
                   flags("link", "--audit"))
    unhinted = shlex.join(
        word for word in shlex.split(flags("compile", "run.memprofdata", "--no-plugin"))
        if "profile-use" not in word)
    plain = build(program, "plain", unhinted, flags("link", "--no-allocator"))
    plain = plain.rename(Path("unhinted").resolve())
    control = build(program, "plain", unhinted,  # the same objects, linked anew
                    f"{flags('link')} {shlex.quote(str(all_cold_object()))}")
    output_of(run(control, "report=tally", program.training))
    require("ordinary" not in Path("tally").read_text(), "the control keeps every new apart")
    output_of(run(hinted, "report=tally", program.training))
    add_funnel(bench, name, json.loads(output_of(bench.mpdata(
        "audit", "run.mpd", "hinted.log", "--run-report", "tally", "--format", "json")))["totals"])

    runs = [run(plain), run(hinted), run(hinted, BACKING), run(control, BACKING)]
    costs = alternate(bench.repeats or 5, *runs)
    memory = [sample_memory(command) for command in runs]
    tails = percentiles(bench.repeats or 5, runs) if program.prints_percentile else []
    table = bench.table
    table.multiple(f"{name}: pages touched", as_memory, memory[1][0], memory[0][0])
    for index, how in (1, ""), (2, " with backing"), (3, " of the control"):
        table.multiple(f"{name}: resident set{how}", as_memory, memory[index][1], memory[0][1])
        table.multiple(f"{name}: peak memory{how}", as_memory, costs[index].memory, costs[0].memory)
        table.multiple(f"{name}: run time{how}", as_time, costs[index].seconds, costs[0].seconds)
        if tails:
            table.multiple(f"{name}: 99th percentile{how}", as_time, tails[index], tails[0])
    table.multiple(f"{name}: resident set with backing, against control", as_memory, memory[2][1],
                   memory[3][1])
    table.multiple(f"{name}: code size", as_size, code_size(hinted), code_size(plain))
