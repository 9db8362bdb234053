"""PGO and coverage counters of real programs: the cost of merging them, and equality with LLVM."""
import os
import random
import shutil
import sys
from pathlib import Path

from bench import PEER, Bench, require
from debian_sources import source_of
from measure import as_memory, as_time, output_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "oracle"))
from counter_kinds import COVERAGE, KINDS, Words, compare, output  # noqa: E402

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


def measure_merge(bench: Bench, name: str, repeats: int, arguments: Words) -> None:
    cores = str(len(os.sched_getaffinity(0)))
    ours, peer, floor = bench.costs(
        repeats, bench.merge(Path("our.profdata"), *arguments),
        [PEER, "merge", "-j", cores, *arguments, "-o", "peer.profdata"], bench.reading(*arguments))
    require(len({output_of([PEER, "merge", "--text", f"{whose}.profdata"])
                 for whose in ("our", "peer")}) == 1, "both hold the same counters")
    bench.table.gain(f"{name}, time", as_time, ours.seconds, peer.seconds, floor.seconds)
    bench.table.gain(f"{name}, memory", as_memory, ours.memory, peer.memory)


def merge_many(bench: Bench) -> None:
    runs = bench.corpus / "duktape-runs"
    if not runs.exists():
        sources, options = duktape(bench)
        output_of(["clang-22", "-O2", "-fprofile-generate", *options, *sources, "-lm", "-o", "duk"])
        for number in range(2000):
            output("./duk", "-e", SCRIPT % (number % 97), profile=f"runs/{number}.profraw")
        shutil.move("runs", runs)
    for count in 200, 2000:
        measure_merge(bench, f"counters: {count:,} raw files", 15,
                      [runs / f"{number}.profraw" for number in range(count)])


def wide_source(part: int, functions: int) -> str:
    """Functions of one to six counters, with names as long as those of real C++."""
    dice = random.Random(part)
    bodies = ["", "if (n & 1) n += 3;", "for (int i = n & 3; i; i--) n ^= i;",
              "if (n & 2 && n & 4) n--;", "n = n & 8 ? n : -n;"]
    names = [f"handle_request_{dice.getrandbits(40):x}" for _ in range(functions)]
    return "\n".join([
        f"namespace service {{ namespace component_{part} {{ struct Context;",
        *(f"int {name}(const Context *, int n) {{ {' '.join(dice.sample(bodies, 2))} return n; }}"
          for name in names),
        f"int (*const all[])(const Context *, int) = {{{', '.join(names)}}};",
        f"void run(int seed) {{ for (int i = 0; i < {functions}; i++)",
        "for (int left = (i * 7 + seed) % 97; left < 9; left++) all[i](nullptr, seed + left); }",
        "}}"])


def wide_runs(bench: Bench) -> Path:
    """200 runs of a program of 100,000 functions. Like tests, each enters a small part of it."""
    runs = bench.corpus / "coverage-runs"
    if runs.exists():
        return runs
    parts = range(50)
    for part in parts:
        Path(f"part{part}.cpp").write_text(wide_source(part, 1999))
    Path("main.cpp").write_text("".join([
        "#include <cstdlib>\n",
        *(f"namespace service::component_{part} {{ void run(int); }}\n" for part in parts),
        "int main(int, char **words) { int seed = atoi(words[1]);\n",
        *(f"if (seed % 5 == {part % 7}) service::component_{part}::run(seed);\n"
          for part in parts),
        "}\n"]))
    output_of(["clang++-22", *COVERAGE.split(), "main.cpp", *(f"part{part}.cpp" for part in parts),
               "-o", "wide"])
    for number in range(200):
        output("./wide", str(number), profile=f"runs/{number}.profraw")
    for number in range(20):
        output_of([PEER, "merge", f"runs/{number}.profraw", "-o", f"runs/{number}.profdata"])
    shutil.move("runs", runs)
    return runs


def merge_coverage(bench: Bench) -> None:
    runs = wide_runs(bench)
    measure_merge(bench, "coverage: 200 raw files, --sparse", 3,
                  ["--sparse", *sorted(runs.glob("*.profraw"))])
    measure_merge(bench, "coverage: 20 indexed files", 5, sorted(runs.glob("*.profdata")))


def check_kinds(bench: Bench) -> None:
    """It adds no figure; a difference from LLVM ends the run."""
    Path("build.ninja").write_text("rule r\n  command = true $in\nbuild a: r b\nbuild b: r\n")
    programs = [(duktape(bench), [["-e", SCRIPT % size] for size in (1, 30, 500)]),
                (ninja(bench), [["-n"], ["-t", "graph"], ["-t", "query", "a"]])]
    for (sources, options), runs in programs:
        for clang in filter(lambda clang: shutil.which(f"clang-{clang}"), (14, 16, 19, 22)):
            for name, kind in KINDS.items():
                if clang >= kind.since:
                    print(f"{Path(sources[0]).parents[1].name}, clang {clang}, {name}",
                          file=sys.stderr)
                    compare(bench.build / "mpdata", clang, kind, sources, options, runs)
