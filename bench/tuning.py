"""What --tune adds to a merge into LLVM's format."""
from pathlib import Path

from bench import OUR_LLVM, Bench, require
from measure import as_memory, as_time

TUNED = Path("tuned.memprofdata")


def require_tuned(bench: Bench) -> None:
    require(bench.summary(TUNED, "cold_bytes") > 0, "the tuned profile has cold bytes")
    require(bench.summary(TUNED, "total_bytes") == bench.summary(OUR_LLVM, "total_bytes"),
            "tuning keeps every byte")


def tune_large(bench: Bench) -> None:
    inputs = bench.raw("large")
    tuned, plain, floor = bench.costs(7, bench.merge(TUNED, *inputs, "--tune"),
                                      bench.merge(OUR_LLVM, *inputs), bench.reading(*inputs))
    require_tuned(bench)
    row = "tune: large, against no tuning"
    bench.table.multiple(f"{row}, time", as_time, tuned.seconds, plain.seconds, floor.seconds,
                         target=3)
    bench.table.multiple(f"{row}, memory", as_memory, tuned.memory, plain.memory, floor.memory,
                         target=2)
