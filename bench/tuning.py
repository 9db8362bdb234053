"""What --tune adds to a merge into LLVM's format."""
import os
import subprocess
from pathlib import Path

from bench import OUR_LLVM, Bench, require
from measure import Command, Cost, as_memory, as_time

TUNED = Path("tuned.memprofdata")
ROUTES_IN_A_FILE = 15  # each adds 50,000 contexts
MOST_MEMORY = 512 * 2**20


def compare(bench: Bench, name: str, repeats: int, inputs: Command) -> Cost:
    tuned, plain, floor = bench.costs(repeats, bench.merge(TUNED, *inputs, "--tune"),
                                      bench.merge(OUR_LLVM, *inputs), bench.reading(*inputs))
    require(bench.summary(TUNED, "cold_bytes") > 0, f"{name} has cold bytes")
    require(bench.summary(TUNED, "total_bytes") == bench.summary(OUR_LLVM, "total_bytes"),
            "tuning keeps every byte")
    row = f"tune: {name}, against no tuning"
    bench.table.multiple(f"{row}, time", as_time, tuned.seconds, plain.seconds, floor.seconds)
    bench.table.multiple(f"{row}, memory", as_memory, tuned.memory, plain.memory, floor.memory)
    return tuned


def tune_large(bench: Bench) -> None:
    compare(bench, "large", 7, bench.raw("large"))


def tune_many_contexts(bench: Bench) -> None:
    """All contexts of `wide` start at one inlined call, which is the hardest case for tuning. Its
    runs are so short that only fitted thresholds find anything cold."""
    program = bench.corpus / "wide" / "prog"
    for first in 0, ROUTES_IN_A_FILE:
        subprocess.run([program, str(ROUTES_IN_A_FILE), str(first)], check=True,
                       env={**os.environ, "MEMPROF_OPTIONS": "log_path=raw"})
    inputs: Command = [*Path().glob("raw.*"), "--profiled-binary", program, "--thresholds", "auto"]
    tuned = compare(bench, "two raw files, 1.5 M contexts", 1, inputs)
    bench.table.multiple("tune: that memory, against its target", as_memory, tuned.memory,
                         MOST_MEMORY)
