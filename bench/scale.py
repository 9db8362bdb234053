"""Jobs at sizes that llvm-profdata does not reach, so mpdata is compared with itself."""
import os
import random
import subprocess
from pathlib import Path

from bench import OUR_LLVM, OUR_MPD, Bench, require
from measure import Command, Cost, as_memory, as_time, output_of
from tuning import TUNED, require_tuned

CHANGED_CALLS = 50_000
ROUTES_IN_A_RUN = 100
CONTEXTS_IN_A_ROUTE = 50_000
MIB = 2**20


def run_routes(bench: Bench, routes: int, first: int) -> Path:
    """Each route through `wide` adds 50,000 contexts. LLVM's runtime writes at most 2 GiB."""
    subprocess.run([bench.corpus / "wide" / "prog", str(routes), str(first)], check=True,
                   env={**os.environ, "MEMPROF_OPTIONS": f"log_path=raw-{first}"})
    return next(Path().glob(f"raw-{first}.*"))


def profile_routes(bench: Bench, routes: int) -> Path:
    program, profile = bench.corpus / "wide" / "prog", Path(f"routes-{routes}.mpd")
    for first in range(0, routes, ROUTES_IN_A_RUN):
        raw = run_routes(bench, min(routes - first, ROUTES_IN_A_RUN), first)
        output_of(bench.merge(Path(f"part-{routes}-{first}.mpd"), raw,
                              "--profiled-binary", program))
        raw.unlink()
    output_of(bench.merge(profile, *Path().glob(f"part-{routes}-*.mpd")))
    return profile


def merge_two_raw(bench: Bench, routes: int, with_llvm: bool) -> None:
    raws = [run_routes(bench, routes, first) for first in (0, routes)]
    inputs: Command = [*raws, "--profiled-binary", bench.corpus / "wide" / "prog"]
    jobs: dict[str, tuple[Command, int]] = {".mpd": (bench.merge(OUR_MPD, *inputs), 256 * MIB)}
    if with_llvm:
        # The runs are so short that only fitted thresholds find anything cold.
        jobs["LLVM V4"] = bench.merge(OUR_LLVM, *inputs), 512 * MIB
        jobs["LLVM V4 with --tune"] = bench.merge(TUNED, *inputs, "--tune",
                                                  "--thresholds", "auto"), 512 * MIB
    *costs, floor = bench.costs(1, *(command for command, _ in jobs.values()),
                                bench.reading(*inputs))
    contexts = bench.summary(OUR_MPD, "contexts")
    require(contexts == 2 * routes * CONTEXTS_IN_A_ROUTE, "the merge holds the contexts of both")
    if with_llvm:
        bench.require_same_data(OUR_MPD, OUR_LLVM)
        require_tuned(bench)
    for (output, (_, budget)), cost in zip(jobs.items(), costs):
        row = f"flat: two raw files, {contexts / 1e6:g} M contexts, to {output}"
        bench.table.multiple(f"{row}, memory against its budget", as_memory, cost.memory, budget,
                             floor.memory, target=1)
        bench.table.multiple(f"{row}, time against reading", as_time, cost.seconds, floor.seconds,
                             floor.seconds)
    for raw in raws:
        raw.unlink()


def stay_flat(bench: Bench) -> None:
    merge_two_raw(bench, 15, with_llvm=True)
    merge_two_raw(bench, 150, with_llvm=False)


def stream_routes(bench: Bench, routes: int) -> tuple[int, dict[str, tuple[Cost, Cost]]]:
    """The number of contexts, and each command's cost and floor."""
    old, new = profile_routes(bench, routes), Path("new.mpd")
    added = profile_routes(bench, 1)
    output_of(bench.merge(new, old, added))
    commands: dict[str, Command] = {"merge": bench.merge(OUR_MPD, old, new),
                                    "verify": bench.mpdata("verify", old),
                                    "diff": bench.mpdata("diff", old, new)}
    costs = {}
    for name, command in commands.items():
        inputs = [old] if name == "verify" else [old, new]
        cost, floor = bench.costs(1, command, bench.reading(*inputs))
        costs[name] = cost, floor
    require(bench.summary(OUR_MPD, "total_bytes") ==
            bench.summary(old, "total_bytes") + bench.summary(new, "total_bytes"),
            "the merge holds the bytes of both")
    require(bench.report("diff", old, new)["changed_bytes"]["row_count"] ==
            bench.summary(added, "contexts"), "diff finds the contexts that were added to")
    return bench.summary(old, "contexts"), costs


def stream(bench: Bench) -> None:
    (few, base), (many, tenfold) = (stream_routes(bench, routes) for routes in (30, 300))
    for name, (cost, floor) in tenfold.items():
        row = f"streaming: {name}, {many / 1e6:g} M contexts against {few / 1e6:g} M"
        bench.table.multiple(f"{row}, time", as_time, cost.seconds, base[name][0].seconds,
                             floor.seconds)
        bench.table.multiple(f"{row}, memory", as_memory, cost.memory, base[name][0].memory)


def frame(function: str, line: int, flag: str = "") -> str:
    return f"{{Function: {function}, LineOffset: {line}, Column: 1{flag}}}"


def write_stale_function(old_callees: list[str], new_callees: list[str]) -> None:
    flag = ", IsInlineFrame: false"
    with open("stale.yaml", "w", encoding="ascii") as profile:
        profile.write("HeapProfileRecords:\n")
        for line, callee in enumerate(old_callees):
            profile.write(f"- {{GUID: {callee}, AllocSites: [{{MemInfoBlock: {{AllocCount: 1}}, "
                          f"Callstack: [{frame(callee, 1, flag)}, {frame('f', line, flag)}]}}]}}\n")
    with open("calls.yaml", "w", encoding="ascii") as module:
        module.write("Functions:\n- Name: f\n  Calls:\n")
        for line, callee in enumerate(new_callees):
            module.write(f"  - {{Callee: {callee}, Frames: [{frame('f', line)}]}}\n")


def salvage(bench: Bench) -> None:
    rng = random.Random(1)
    # A few callees in a new order are the hardest case, as each can pair with thousands.
    for name, callees in ("of as many functions", CHANGED_CALLS), ("of 20 functions", 20):
        write_stale_function(*([f"g{rng.randrange(callees)}" for _ in range(CHANGED_CALLS)]
                               for _ in range(2)))
        output_of(bench.merge(OUR_MPD, "stale.yaml"))
        plain: Command = ["match", OUR_MPD, "calls.yaml"]
        salvaging: Command = [*plain, "--salvage-stale-profile"]
        cost, base, floor = bench.costs(3, bench.mpdata(*salvaging), bench.mpdata(*plain),
                                        bench.reading(*plain))
        require(bench.report(*salvaging)["totals"]["locations_moved"] > 0, "salvage moves calls")
        bench.table.multiple(f"salvage: {CHANGED_CALLS:,} changed calls {name}, against no salvage",
                             as_time, cost.seconds, base.seconds, floor.seconds)
