"""The jobs of the benchmark. Each measures, checks its results, and adds rows to the table."""
import filecmp
import json
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import (Command, Cost, Table, alternate, as_memory, as_rate, as_size, as_time, cost_of,
                     output_of)

PEER = "llvm-profdata-22"
TINY_YAML = Path(__file__).resolve().parents[1] / "examples" / "store.yaml"
TENFOLD_WITH_SLACK = 12

# Scratch files, in the current directory.
OUR_MPD, OUR_LLVM, PEER_LLVM = Path("our.mpd"), Path("our.memprofdata"), Path("peer.memprofdata")


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"check failed: {claim}")


def peer_merge(*arguments: str | Path) -> Command:
    return [PEER, "merge", "--memprof-version=4", *arguments, "-o", PEER_LLVM]


@dataclass
class Bench:
    build: Path
    corpus: Path
    repeats: int | None
    table: Table

    def costs(self, usual_repeats: int, *commands: Command) -> list[Cost]:
        return alternate(self.repeats or usual_repeats, *commands)

    def mpdata(self, *arguments: str | Path) -> Command:
        return [self.build / "mpdata", *arguments]

    def merge(self, output: Path, *arguments: str | Path) -> Command:
        return self.mpdata("merge", *arguments, "-o", output)

    def report(self, *arguments: str | Path) -> Any:
        return json.loads(output_of(self.mpdata(*arguments, "--format", "json")))

    def summary(self, profile: Path, field: str) -> int:
        return int(self.report("show", "--summary", profile)["summary"][field])

    def raw(self, name: str, runs: str = "run*", copies: int = 1) -> Command:
        directory = self.corpus / name
        return [*sorted(directory.glob(f"{runs}.memprofraw")) * copies,
                "--profiled-binary", directory / "prog"]

    def require_same_data(self, *profiles: Path) -> None:
        """Output is canonical, so the same data is rewritten to the same bytes."""
        copies = [Path(f"{profile}.memprofdata") for profile in profiles]
        for profile, copy in zip(profiles, copies):
            output_of(self.merge(copy, profile))
            require(filecmp.cmp(copies[0], copy, shallow=False),
                    f"{profile} holds the same data as {profiles[0]}")

    def require_same_contexts(self, peer: Path, *ours: Path) -> None:
        """For several inputs, where the peer loses the call sites of all but the first."""
        self.require_same_data(*ours)
        diff = self.report("diff", peer, ours[0])
        require(diff["old"] == diff["new"] and diff["unchanged_count"] == diff["old"]["contexts"],
                f"{ours[0]} holds the same contexts as {peer}")


def merge_raw(bench: Bench, name: str, faster: float, leaner: float, smaller: float) -> None:
    inputs = bench.raw(name)
    count = len(inputs) - 2
    # The peer keeps only one input for each thread.
    peer_command = peer_merge(*inputs, *(["-j", str(count)] if count > 1 else []))
    mpd, llvm, peer = bench.costs(5, bench.merge(OUR_MPD, *inputs), bench.merge(OUR_LLVM, *inputs),
                                  peer_command)
    if count > 1:
        bench.require_same_contexts(PEER_LLVM, OUR_MPD, OUR_LLVM)
    else:
        bench.require_same_data(PEER_LLVM, OUR_MPD, OUR_LLVM)
    table = bench.table
    for output, ours in (".mpd", mpd), ("LLVM V4", llvm):
        table.gain(f"{name}: raw to {output}, time", as_time, ours.seconds, peer.seconds, faster)
        table.gain(f"{name}: raw to {output}, memory", as_memory, ours.memory, peer.memory, leaner)
    peer_size = PEER_LLVM.stat().st_size
    table.gain(f"{name}: size of .mpd", as_size, OUR_MPD.stat().st_size, peer_size, smaller)
    table.multiple(f"{name}: size of LLVM V4", as_size, OUR_LLVM.stat().st_size, peer_size, 1)


def merge_wide(bench: Bench) -> None:
    merge_raw(bench, "wide", faster=3, leaner=0, smaller=0)
    require(bench.report("show", OUR_MPD)["call_site_count"] >= 50_000, "wide has 50,000 calls")
    command = bench.merge(OUR_MPD, *bench.raw("wide"))
    every, one = bench.costs(9, command, [*command, "-j", "1"])
    bench.table.gain("wide: time on all cores, against one", as_time, every.seconds, one.seconds)


def merge_yaml(bench: Bench) -> None:
    text = bench.corpus / "app" / "run.yaml"
    ours, floor = bench.costs(3, bench.merge(OUR_MPD, text),
                              [bench.build / "bench_yaml_events", text])
    peer = cost_of(peer_merge(text))  # once: it is slow, and no target depends on it
    bench.require_same_data(PEER_LLVM, OUR_MPD)
    table = bench.table
    table.gain("yaml: to .mpd, time", as_time, ours.seconds, peer.seconds)
    table.multiple("yaml: to .mpd, time against a bare libyaml loop", as_time, ours.seconds,
                   floor.seconds, 1.15)
    table.limit("yaml: to .mpd, memory", as_memory, ours.memory, peer.memory, 64 * 2**20)


def merge_tiny(bench: Bench) -> None:
    ours, peer = bench.costs(51, bench.merge(OUR_LLVM, TINY_YAML), peer_merge(TINY_YAML))
    bench.require_same_data(PEER_LLVM, OUR_LLVM)
    bench.table.gain("tiny: YAML to LLVM V4, time", as_time, ours.seconds, peer.seconds, 10)


def show_memory(bench: Bench) -> None:
    output_of(bench.merge(OUR_LLVM, *bench.raw("app")))
    commands: list[Command] = [bench.mpdata("show", "--memory", OUR_LLVM),
                               [PEER, "show", "--memory", OUR_LLVM]]
    ours, peer = bench.costs(5, *commands)
    texts = Path("our.yaml"), Path("peer.yaml")
    for command, text in zip(commands, texts):
        output_of([*command, "-o", text])
    require(filecmp.cmp(*texts, shallow=False), "both print the same text")
    bench.table.gain("show: --memory of app, time", as_time, ours.seconds, peer.seconds, 10)


def query(bench: Bench) -> None:
    output_of(bench.merge(OUR_MPD, *bench.raw("large")))
    rows = bench.report("top", OUR_MPD, "--group", "functions", "--all-frames", "-n", "0")["rows"]
    _, guid = min((row["contexts"], row["site"]["guid"]) for row in rows)
    start, summary, function = bench.costs(
        301, bench.mpdata("--version"), bench.mpdata("show", OUR_MPD, "--summary"),
        bench.mpdata("show", OUR_MPD, "--function", guid))
    for option, cost in ("--summary", summary), ("--function", function):
        bench.table.multiple(f"query: {option} of large, time against --version", as_time,
                             cost.seconds, start.seconds, 3)


def add_growth(bench: Bench, name: str, tenfold: Cost, base: Cost, memory_growth: float) -> None:
    bench.table.multiple(f"{name}, time", as_time, tenfold.seconds, base.seconds,
                         TENFOLD_WITH_SLACK)
    bench.table.multiple(f"{name}, memory", as_memory, tenfold.memory, base.memory, memory_growth)


def grow_inputs(bench: Bench) -> None:
    many = Path("many.mpd")
    base, tenfold = bench.costs(3, bench.merge(OUR_MPD, *bench.raw("fleet")),
                                bench.merge(many, *bench.raw("fleet", copies=10)))
    require(bench.summary(many, "total_bytes") == 10 * bench.summary(OUR_MPD, "total_bytes"),
            "ten copies hold ten times the bytes")
    add_growth(bench, "inputs: 320 against 32", tenfold, base, memory_growth=1.2)


def grow_contexts(bench: Bench) -> None:
    many = Path("many.mpd")
    base, tenfold = bench.costs(3, bench.merge(OUR_MPD, *bench.raw("wide", "routes-3")),
                                bench.merge(many, *bench.raw("wide", "routes-30")))
    few_count, many_count = (bench.summary(profile, "contexts") for profile in (OUR_MPD, many))
    require(many_count > 1_000_000, "the profile has over a million contexts")
    add_growth(bench, f"contexts: {many_count:,} against {few_count:,}", tenfold, base,
               memory_growth=10)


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
    "app": Job(["app"], lambda bench: merge_raw(bench, "app", 5, leaner=2, smaller=10)),
    "large": Job(["large"], lambda bench: merge_raw(bench, "large", 20, leaner=3, smaller=12)),
    "fleet": Job(["fleet"], lambda bench: merge_raw(bench, "fleet", 20, leaner=12, smaller=35)),
    "wide": Job(["wide"], merge_wide),
    "yaml": Job(["app"], merge_yaml),
    "tiny": Job([], merge_tiny),
    "show": Job(["app"], show_memory),
    "query": Job(["large"], query),
    "inputs": Job(["fleet"], grow_inputs),
    "contexts": Job(["wide"], grow_contexts),
    "lookups": Job(["large"], look_up),
}
