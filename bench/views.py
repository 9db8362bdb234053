"""The memory of the views on a large profile, and how the time of `peek` grows."""
from pathlib import Path

from bench import Bench, require
from measure import Command, as_memory, as_time, output_of
from scale import frame, profile_routes

ROUTES = 30
MEMORY_TARGET = 256 * 2**20


def measure_memory(bench: Bench) -> None:
    profile = profile_routes(bench, ROUTES)
    contexts = bench.summary(profile, "contexts")
    commands: dict[str, Command] = {
        "list": ["list", profile, "^main$"],
        "peek": ["peek", profile, "^main$"],
        "export to pprof": ["export", profile, "-o", "out.pb.gz"],
        "export to folded stacks": ["export", profile, "-o", "out.folded"],
        "export to a page": ["export", profile, "-o", "out.html"],
        "export to a page that compares": ["export", profile, "--base", profile, "-o", "out.html"]}
    # `verify` unpacks every context once, which each view must do too.
    [once, floor] = bench.costs(1, bench.mpdata("verify", profile), bench.reading(profile))
    for name, command in commands.items():
        [cost] = bench.costs(1, bench.mpdata(*command))
        row = f"views: {name}, {contexts / 1e6:g} M contexts"
        bench.table.multiple(f"{row}, memory against the target", as_memory, cost.memory,
                             MEMORY_TARGET, floor.memory)
        bench.table.multiple(f"{row}, time against verify", as_time, cost.seconds, once.seconds,
                             floor.seconds)
    with open("out.folded", encoding="utf-8") as lines:
        folded = sum(int(line.rpartition(" ")[2]) for line in lines
                     if not line.startswith("[unattributed]"))
    require(folded == bench.summary(profile, "total_bytes"), "the folded stacks hold all bytes")


def profile_of_callers(bench: Bench, count: int) -> Path:
    """`main` calls this many functions, and each calls `allocate`."""
    profile = Path(f"callers-{count}.mpd")
    with open("callers.yaml", "w", encoding="ascii") as text:
        text.write("HeapProfileRecords:\n")
        for number in range(count):
            stack = ", ".join(frame(name, 1, ", IsInlineFrame: false")
                              for name in ("allocate", f"f{number}", "main"))
            text.write(f"- {{GUID: allocate, AllocSites: [{{Callstack: [{stack}], "
                       "MemInfoBlock: {AllocCount: 1, TotalSize: 100}}]}\n")
    output_of(bench.merge(profile, "callers.yaml"))
    return profile


def measure_peek(bench: Bench) -> None:
    few, many = 8_000, 32_000
    small, large = (profile_of_callers(bench, count) for count in (few, many))
    cost, base, floor = bench.costs(5, bench.mpdata("peek", large, "."),
                                    bench.mpdata("peek", small, "."), bench.reading(large))
    require(len(bench.report("peek", large, ".")["functions"]) == many + 2,
            "peek lists every function")
    bench.table.multiple(f"views: peek at all of {many:,} functions, against {few:,}", as_time,
                         cost.seconds, base.seconds, floor.seconds)


def measure(bench: Bench) -> None:
    measure_memory(bench)
    measure_peek(bench)
