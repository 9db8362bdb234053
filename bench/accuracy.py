"""The peak and live bytes of `mpdata record`, against those of valgrind's DHAT."""
import sys
from pathlib import Path

from bench import Bench, require
from measure import Command, as_size

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "oracle"))
from dhat import by_dhat, by_recorder  # noqa: E402

QUERY = """
CREATE TABLE t(a INTEGER PRIMARY KEY, b TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO t SELECT i, printf('%x-%d', i * 7919 % 10007, i) FROM n;
CREATE INDEX by_b ON t(b);
SELECT substr(b, 1, 2), count(*) FROM t GROUP BY 1;
"""

# Valgrind runs one thread at a time, so the threads meet to make the peak the same in any order.
THREADS = """
import threading
meeting = threading.Barrier(8)
def work():
    blocks = [bytes(600 + number % 900) for number in range(4000)]
    meeting.wait()
for _ in range(8):
    threading.Thread(target=work).start()
"""


def single_threaded(bench: Bench) -> dict[str, Command]:
    """DHAT is a hundred times slower than a plain run, so the workloads are small."""
    Path("build.ninja").write_text("rule cc\n  command = cc $in -o $out\n" + "".join(
        f"build {number}.o: cc | {number // 2}.o\n" for number in range(1, 3000))
        + "build 0.o: cc\n")
    return {"sqlite3": ["sqlite3", ":memory:", QUERY],
            "ninja": ["ninja", "-t", "commands"],
            "objdump": ["objdump", "--disassemble", "--line-numbers", bench.build / "bench_read"]}


def against_dhat(bench: Bench) -> None:
    mpdata = bench.build / "mpdata"
    for name, command in single_threaded(bench).items():
        ours, theirs = by_recorder(mpdata, command), by_dhat(mpdata, command)
        bench.table.multiple(f"{name}: peak bytes, against DHAT", as_size, ours.peak, theirs.peak)
        bench.table.multiple(f"{name}: live bytes, against DHAT", as_size, ours.live, theirs.live)
        bench.table.multiple(f"{name}: contexts with DHAT's figures", "{:,.0f}".format,
                             len(ours.contexts.items() & theirs.contexts.items()),
                             len(theirs.contexts))
        require(ours == theirs, f"each context of {name} has DHAT's peak and live bytes")

    command = ["/usr/bin/python3", "-S", "-c", THREADS]
    ours, theirs = by_recorder(mpdata, command), by_dhat(mpdata, command)
    bench.table.multiple("python3, 8 threads: peak bytes, against DHAT", as_size, ours.peak,
                         theirs.peak)
    require(abs(ours.peak - theirs.peak) <= theirs.peak / 100, "the peak of threads is within 1%")
