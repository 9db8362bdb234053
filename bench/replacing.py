"""mpdata in llvm-profdata's place, for real programs: a project's own PGO build, and `order`."""
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from bench import PEER, Bench, require
from counters import duktape
from debian_sources import source_of
from measure import as_time, output_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "oracle"))
from trace_sketches import (Traces, faults_and_area, names_of_order, of_call_graph,  # noqa: E402
                            of_features, save_traces)

TRAINING_RUNS, TEST_RUNS = 40, 15
STATEMENTS = [
    'JSON.parse("[1,{}]")', "JSON.stringify({a: [1]})", '/a+(b|c)/.test("aab")', "[3, 1].sort()",
    "new Date(5).toISOString()", '"a,b".split(",")', "Math.pow(2, .5).toFixed(3)", "Duktape.gc()",
    "try { null.x } catch (e) { e.stack }", "new Uint8Array(9).subarray(1)", 'encodeURI("a b")',
    "new Proxy({}, {}).x", "for (var k in {a: 1});", '"abc".replace(/b/g, "$&")', 'eval("1+1")',
    "Object.keys([1])", "CBOR.decode(CBOR.encode([1]))", 'Symbol("a").toString()']


def build_zstd(bench: Bench) -> None:
    """It adds no figure; zstd's `make zstd-pgo` must work with our link first on PATH."""
    shutil.copytree(source_of("libzstd", bench.corpus / "sources"), "zstd", symlinks=True)
    links = Path("links").absolute()
    links.mkdir()
    (links / "llvm-profdata").symlink_to(bench.build / "mpdata")
    programs = Path("zstd/programs")
    subprocess.run(["make", "-C", programs, "zstd-pgo", "CC=clang-22"], stdout=sys.stderr,
                   env={**os.environ, "PATH": f"{links}:{os.environ['PATH']}"}, check=True)
    ours, raws = programs / "default.profdata", sorted(programs.glob("default*.profraw"))
    output_of([links / "llvm-profdata", "merge", *raws, "-o", "again.profdata"])
    require(ours.read_bytes() == Path("again.profdata").read_bytes(), "the build used the link")
    require(output_of([PEER, "merge", "--text", ours])
            == output_of([PEER, "merge", "--text", *raws]), "the counters are llvm-profdata's")
    output_of([programs / "zstd", "-q", programs / "zstd", "-o", "packed.zst"])
    output_of([programs / "zstd", "-qt", "packed.zst"])


def traces_of_duktape(bench: Bench) -> Traces:
    sources, options = duktape(bench)
    output_of(["clang-22", "-w", "-fprofile-generate", "-mllvm", "-pgo-temporal-instrumentation",
               *options, *sources, "-lm", "-o", "duk"])
    dice = random.Random(1)
    traces = []
    for _ in range(TRAINING_RUNS + TEST_RUNS):
        script = ";".join(dice.sample(STATEMENTS, dice.randint(1, 5)))
        output_of(["env", "LLVM_PROFILE_FILE=run.profraw", "./duk", "-e", script])
        lines = output_of([PEER, "show", "--temporal-profile-traces", "run.profraw"]).splitlines()
        traces.append([line.strip().split(";")[-1] for line in lines if line.startswith("    ")])
    return traces


def order(bench: Bench) -> None:
    runs = TRAINING_RUNS + TEST_RUNS
    for name, traces in (("duktape", traces_of_duktape(bench)),
                         ("generated parts", of_features(random.Random(1), 20000, runs)),
                         ("generated call graph", of_call_graph(random.Random(1), 20000, runs))):
        words = ["order", f"--num-test-traces={TEST_RUNS}", str(save_traces(Path("runs"), traces))]
        commands = bench.mpdata(*words), [PEER, *words]
        orders = [names_of_order(output_of(command)) for command in commands]
        for part, some in ("given", traces[:TRAINING_RUNS]), ("other", traces[TRAINING_RUNS:]):
            ours, theirs = (faults_and_area(each, some) for each in orders)
            for figure, our, their in zip(("faults", "area"), ours, theirs):
                bench.table.multiple(f"order, {name}: {figure} of the {part} runs",
                                     lambda count: f"{count:,.0f}", our, their)
        our_cost, their_cost = bench.costs(3, *commands)
        bench.table.multiple(f"order, {name}: time", as_time, our_cost.seconds, their_cost.seconds)
