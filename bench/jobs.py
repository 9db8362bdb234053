"""The jobs of the benchmark. Each measures, checks its results, and adds rows to the table."""
import filecmp
import os
import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import accuracy
import allocator
import counters
import hints
import real_programs
import recording
import replacing
import samples
import scale
import tuning
import views
from bench import OUR_LLVM, OUR_MPD, PEER, PEER_LLVM, Bench, peer_merge, require
from measure import Command, Cost, as_memory, as_rate, as_size, as_time, cost_of, output_of

ROOT = Path(__file__).resolve().parents[1]
TINY_YAML = ROOT / "examples" / "store.yaml"

# How many times less time than the peer a merge should take, to .mpd and to LLVM's format.
SPEED_TARGETS = {"app": (14, 12), "wide": (12, 12)}
TARGET_FOR_SEVERAL_CORES = 1.6
LAST_RELEASE = "350afb5e5c8710b630f1a7a75fba65e33126c71d"


def merge_raw(bench: Bench, name: str) -> None:
    inputs = bench.raw(name)
    count = len(inputs) - 2
    # The peer keeps only one input for each thread.
    peer_command = peer_merge(*inputs, *(["-j", str(count)] if count > 1 else []))
    runs = 21 if name in SPEED_TARGETS else 5  # those are short, and so vary most
    mpd, llvm, peer, floor = bench.costs(runs, bench.merge(OUR_MPD, *inputs),
                                         bench.merge(OUR_LLVM, *inputs), peer_command,
                                         bench.reading(*inputs))
    if count > 1:
        bench.require_same_contexts(PEER_LLVM, OUR_MPD, OUR_LLVM)
    else:
        bench.require_same_data(PEER_LLVM, OUR_MPD, OUR_LLVM)
    table = bench.table
    for output, ours, target in zip((".mpd", "LLVM V4"), (mpd, llvm),
                                    SPEED_TARGETS.get(name, (0, 0))):
        table.gain(f"{name}: raw to {output}, time", as_time, ours.seconds, peer.seconds,
                   floor.seconds, target=target)
        table.gain(f"{name}: raw to {output}, memory", as_memory, ours.memory, peer.memory)
    peer_size = PEER_LLVM.stat().st_size
    table.gain(f"{name}: size of .mpd", as_size, OUR_MPD.stat().st_size, peer_size)
    table.multiple(f"{name}: size of LLVM V4", as_size, OUR_LLVM.stat().st_size, peer_size)


def merge_wide(bench: Bench) -> None:
    merge_raw(bench, "wide")
    require(bench.report("show", OUR_MPD)["call_site_count"] >= 50_000, "wide has 50,000 calls")
    command = bench.merge(OUR_MPD, *bench.raw("wide"))
    # Virtual cores may share a real one, so the floor comes from a separate merge on each core.
    cores = os.sched_getaffinity(0)
    Path("cores").write_text("".join(f"{core}\n" for core in cores), encoding="ascii")
    on_each_core: Command = ["xargs", "-a", "cores", "-P0", "-I{}", "taskset", "-c", "{}",
                             *bench.merge(Path("{}.mpd"), *bench.raw("wide"), "-j", "1")]
    every, one, separate = bench.costs(21, command, [*command, "-j", "1"], on_each_core)
    bench.table.gain("wide: time on all cores, against one", as_time, every.seconds, one.seconds,
                     separate.seconds / len(cores), target=TARGET_FOR_SEVERAL_CORES)


def build_last_release(bench: Bench) -> Path:
    """Builds its command from the project's history, and keeps that beside the corpus."""
    program = bench.corpus / f"mpdata-{LAST_RELEASE[:7]}"
    if not program.exists():
        output_of(["git", "-C", ROOT, "archive", "--prefix=release/", LAST_RELEASE,
                   "-o", Path("release.tar").resolve()])
        output_of(["tar", "-xf", "release.tar"])
        output_of(["cmake", "-S", "release", "-B", "build", "-DCMAKE_BUILD_TYPE=Release",
                   "-DMPDATA_ALLOCATOR=OFF", "-DMPDATA_LLVM_CONFIG=OFF"])
        output_of(["cmake", "--build", "build", "--target", "mpdata",
                   "--parallel", str(os.cpu_count())])
        shutil.move("build/mpdata", program)
    return program


def compare_with_release(bench: Bench) -> None:
    release, theirs = build_last_release(bench), Path("release.out")
    for name, runs in ("large", 21), ("fleet", 21), ("yaml", 5):
        inputs = [bench.corpus / "app" / "run.yaml"] if name == "yaml" else bench.raw(name)
        for label, output, form in (".mpd", OUR_MPD, "mpd"), ("LLVM V4", OUR_LLVM, "llvm"):
            ours, old, floor = bench.costs(
                runs, bench.merge(output, *inputs),
                [release, "merge", *inputs, "--format", form, "-o", theirs], bench.reading(*inputs))
            bench.require_same_data(theirs, output)
            bench.table.multiple(f"release: {name} to {label}, time against {LAST_RELEASE[:7]}",
                                 as_time, ours.seconds, old.seconds, floor.seconds, target=1)


def merge_real(bench: Bench, name: str, fill: Callable[[Bench], None]) -> None:
    real_programs.make(bench, name, fill)
    merge_raw(bench, name)


def merge_yaml(bench: Bench) -> None:
    text = bench.corpus / "app" / "run.yaml"
    ours, bare, floor = bench.costs(3, bench.merge(OUR_MPD, text),
                                    [bench.build / "bench_yaml_events", text], bench.reading(text))
    peer = cost_of(peer_merge(text))  # once: it is slow
    bench.require_same_data(PEER_LLVM, OUR_MPD)
    table = bench.table
    table.gain("yaml: to .mpd, time", as_time, ours.seconds, peer.seconds, floor.seconds)
    table.multiple("yaml: to .mpd, time against a bare libyaml loop", as_time, ours.seconds,
                   bare.seconds)
    table.gain("yaml: to .mpd, memory", as_memory, ours.memory, peer.memory)


def merge_tiny(bench: Bench) -> None:
    ours, peer = bench.costs(51, bench.merge(OUR_LLVM, TINY_YAML), peer_merge(TINY_YAML))
    bench.require_same_data(PEER_LLVM, OUR_LLVM)
    bench.table.gain("tiny: YAML to LLVM V4, time", as_time, ours.seconds, peer.seconds)


def show_memory(bench: Bench) -> None:
    output_of(bench.merge(OUR_LLVM, *bench.raw("app")))
    commands: list[Command] = [bench.mpdata("show", "--memory", OUR_LLVM),
                               [PEER, "show", "--memory", OUR_LLVM]]
    ours, peer = bench.costs(5, *commands)
    texts = Path("our.yaml"), Path("peer.yaml")
    for command, text in zip(commands, texts):
        output_of([*command, "-o", text])
    require(filecmp.cmp(*texts, shallow=False), "both print the same text")
    bench.table.gain("show: --memory of app, time", as_time, ours.seconds, peer.seconds)


def query(bench: Bench) -> None:
    output_of(bench.merge(OUR_MPD, *bench.raw("large")))
    rows = bench.report("top", OUR_MPD, "--group", "functions", "--all-frames", "-n", "0")["rows"]
    _, guid = min((row["contexts"], row["site"]["guid"]) for row in rows)
    start, summary, function = bench.costs(
        301, bench.mpdata("--version"), bench.mpdata("show", OUR_MPD, "--summary"),
        bench.mpdata("show", OUR_MPD, "--function", guid))
    for option, cost in ("--summary", summary), ("--function", function):
        bench.table.multiple(f"query: {option} of large, time against --version", as_time,
                             cost.seconds, start.seconds)


def add_growth(bench: Bench, name: str, tenfold: Cost, base: Cost) -> None:
    bench.table.multiple(f"{name}, time", as_time, tenfold.seconds, base.seconds)
    bench.table.multiple(f"{name}, memory", as_memory, tenfold.memory, base.memory)


def grow_inputs(bench: Bench) -> None:
    many = Path("many.mpd")
    base, tenfold = bench.costs(3, bench.merge(OUR_MPD, *bench.raw("fleet")),
                                bench.merge(many, *bench.raw("fleet", copies=10)))
    require(bench.summary(many, "total_bytes") == 10 * bench.summary(OUR_MPD, "total_bytes"),
            "ten copies hold ten times the bytes")
    add_growth(bench, "inputs: 320 against 32", tenfold, base)


def grow_contexts(bench: Bench) -> None:
    many = Path("many.mpd")
    base, tenfold = bench.costs(3, bench.merge(OUR_MPD, *bench.raw("wide", "routes-3")),
                                bench.merge(many, *bench.raw("wide", "routes-30")))
    few_count, many_count = (bench.summary(profile, "contexts") for profile in (OUR_MPD, many))
    require(many_count > 1_000_000, "the profile has over a million contexts")
    add_growth(bench, f"contexts: {many_count:,} against {few_count:,}", tenfold, base)
    bench.table.multiple("contexts: memory for each of those", as_size, tenfold.memory / many_count,
                         base.memory / few_count)


def look_up(bench: Bench) -> None:
    output_of(bench.merge(OUR_MPD, *bench.raw("large")))
    rounds = [[float(output_of([bench.build / "bench_lookups", OUR_MPD, threads]))
               for threads in ("1", "2")] for _ in range(bench.repeats or 3)]
    one, two = (statistics.median(rates) for rates in zip(*rounds))
    bench.table.multiple("lookups: in large, two threads against one", as_rate, two, one)


@dataclass
class Job:
    sets: list[str]  # of the corpus
    run: Callable[[Bench], None]


JOBS = {
    "app": Job(["app"], lambda bench: merge_raw(bench, "app")),
    "large": Job(["large"], lambda bench: merge_raw(bench, "large")),
    "fleet": Job(["fleet"], lambda bench: merge_raw(bench, "fleet")),
    "wide": Job(["wide"], merge_wide),
    "release": Job(["app", "large", "fleet"], compare_with_release),
    "jvm": Job([], lambda bench: merge_real(bench, "jvm", real_programs.jvm)),
    "jvm-unpacked":
        Job([], lambda bench: merge_real(bench, "jvm-unpacked", real_programs.jvm_unpacked)),
    "ninja-tests":
        Job([], lambda bench: merge_real(bench, "ninja-tests", real_programs.ninja_tests)),
    "yaml": Job(["app"], merge_yaml),
    "tiny": Job([], merge_tiny),
    "show": Job(["app"], show_memory),
    "query": Job(["large"], query),
    "inputs": Job(["fleet"], grow_inputs),
    "contexts": Job(["wide"], grow_contexts),
    "streaming": Job(["wide"], scale.stream),
    "views": Job(["wide"], views.measure),
    "tune": Job(["large"], tuning.tune_large),
    "flat": Job(["wide"], scale.stay_flat),
    "salvage": Job([], scale.salvage),
    "lookups": Job(["large"], look_up),
    "dhat": Job([], accuracy.against_dhat),
    "counters": Job([], counters.merge_many),
    "coverage": Job([], counters.merge_coverage),
    "counter-kinds": Job([], counters.check_kinds),
    "order": Job([], replacing.order),
    "pgo-build": Job([], replacing.build_zstd),
    "samples": Job([], samples.merge_many),
    "hints-example": Job([], lambda bench: hints.measure_gain(bench, hints.example)),
    "hints-service": Job([], lambda bench: hints.measure_gain(bench, hints.service)),
    "hints-leveldb": Job([], lambda bench: hints.measure_gain(bench, hints.leveldb)),
    "hints-ninja": Job([], lambda bench: hints.measure_gain(bench, hints.ninja)),
    "hints-app": Job([], lambda bench: hints.measure_gain(bench, hints.app)),
    "record": Job([], recording.measure_cost),
    "record-accesses": Job(["app"], recording.compare_with_llvm),
    "record-linking": Job([], recording.run_link_matrix),
    "record-redis": Job([], recording.run_redis),
    "allocator": Job([], allocator.measure_unhinted),
    "allocator-suites": Job([], allocator.run_suites),
}
