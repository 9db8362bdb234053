"""PGO and coverage counters of real programs: the cost of merging them, and equality with LLVM."""
import os
import shutil
import sys
from pathlib import Path

from bench import PEER, Bench, require
from debian_sources import source_of
from measure import as_memory, as_time, output_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "oracle"))
from counter_kinds import KINDS, Words, compare, output  # noqa: E402

SCRIPT = """var all = [];
for (var i = 0; i < %d; i++) all.push(JSON.parse(JSON.stringify({n: i, text: "ab" + i * i})));
all.sort(function (a, b) { return a.text < b.text ? -1 : /b1/.test(b.text) ? 1 : 0; });"""


def duktape(bench: Bench) -> tuple[Words, Words]:
    """Its sources, and the options that they need."""
    source = source_of("duktape", bench.corpus / "sources")
    return ([source / "src/duktape.c", source / "examples/cmdline/duk_cmdline.c"],
            [f"-I{source}/src"])


def ninja(bench: Bench) -> tuple[Words, Words]:
    source = source_of("ninja-build", bench.corpus / "sources") / "src"
    others = ("test", "win32", "bench", ".in.", "browse")
    return sorted(path for path in source.glob("*.cc")
                  if not any(part in path.name for part in others)), []


def merge_many(bench: Bench) -> None:
    runs = bench.corpus / "duktape-runs"
    if not runs.exists():
        sources, options = duktape(bench)
        output_of(["clang-22", "-O2", "-fprofile-generate", *options, *sources, "-lm", "-o", "duk"])
        for number in range(2000):
            output("./duk", "-e", SCRIPT % (number % 97), profile=f"runs/{number}.profraw")
        shutil.move("runs", runs)
    cores = str(len(os.sched_getaffinity(0)))
    for count in 200, 2000:
        inputs = [runs / f"{number}.profraw" for number in range(count)]
        ours, peer, floor = bench.costs(
            15, bench.merge(Path("our.profdata"), *inputs),
            [PEER, "merge", "-j", cores, *inputs, "-o", "peer.profdata"], bench.reading(*inputs))
        require(len({output_of([PEER, "merge", "--text", f"{whose}.profdata"])
                     for whose in ("our", "peer")}) == 1, "both hold the same counters")
        name = f"counters: {count:,} raw files"
        bench.table.gain(f"{name}, time", as_time, ours.seconds, peer.seconds, floor.seconds)
        bench.table.gain(f"{name}, memory", as_memory, ours.memory, peer.memory)


def check_kinds(bench: Bench) -> None:
    """It adds no figure; a difference from LLVM ends the run."""
    Path("build.ninja").write_text("rule r\n  command = true $in\nbuild a: r b\nbuild b: r\n")
    programs = [(duktape(bench), [["-e", SCRIPT % size] for size in (1, 30, 500)]),
                (ninja(bench), [["-n"], ["-t", "graph"], ["-t", "query", "a"]])]
    for (sources, options), runs in programs:
        for clang in 16, 19, 22:
            for name, kind in KINDS.items():
                if clang >= kind.since:
                    print(f"{Path(sources[0]).parents[1].name}, clang {clang}, {name}",
                          file=sys.stderr)
                    compare(bench.build / "mpdata", clang, kind, sources, options, runs)
