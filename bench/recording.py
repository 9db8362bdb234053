"""What `mpdata record` costs, and whether real programs and their test suites survive it."""
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

from bench import Bench, require
from debian_sources import source_of
from measure import Command, Cost, as_memory, as_time, output_of

HERE = Path(__file__).resolve().parent

PYTHON = """
import collections, json, re
records = [{"id": i, "name": f"user {i}", "tags": [str(i * j) for j in range(5)]}
           for i in range(60000)]
for _ in range(3):
    text = json.dumps(records)
    records = sorted(json.loads(text), key=lambda record: record["tags"][3])
    collections.Counter(re.findall(r"\\w+", text))
"""

# The worst case: a recursive parser allocates from some 370,000 different stacks.
PARSER = """
import ast, json, pathlib
files = sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))[:60]
trees = [ast.parse(path.read_bytes()) for path in files]
for tree in trees:
    json.loads(json.dumps([ast.dump(node) for node in tree.body]))
"""

SQL = """
create table t(id integer primary key, name text, score real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)
    insert into t select i, printf('name %d', i * 7919 % 50021), i * 31 % 1000 from n;
create index by_name on t(name);
select count(*), max(length(g)) from (select group_concat(upper(name)) g from t group by score);
select count(*) from t a join t b on a.name = b.name where replace(a.name, '1', '2') like '%22%';
"""

CXX = """
#include <map>
#include <regex>
#include <string>
bool f(const std::string &s) { return std::regex_search(s, std::regex("a+b")); }
"""

# The parts of Redis's suite that cover its data types, scripts, memory use and forks.
REDIS_UNITS = [
    *(f"unit/type/{name}" for name in ("string", "incr", "list", "set", "zset", "hash", "stream")),
    *(f"unit/{name}" for name in ("keyspace", "expire", "other", "multi", "scripting", "pubsub",
                                  "lazyfree", "dump", "info", "sort", "bitops", "shutdown")),
    "integration/rdb", "integration/aof", "integration/logging"]


def recorded(bench: Bench, *command: str | Path) -> Command:
    return bench.mpdata("record", "-o", "our.mpd", "--", *command)


def programs() -> dict[str, Command]:
    for name, text in [("script.py", PYTHON), ("parser.py", PARSER), ("script.sql", SQL),
                       ("unit.cpp", CXX)]:
        Path(name).write_text(text)
    output_of(["g++", "-E", "unit.cpp", "-o", "unit.ii"])
    compiler = output_of(["g++", "-print-prog-name=cc1plus"]).strip()
    output_of(["g++", "-O2", "-g", "-pthread", HERE / "threads.cpp", "-o", "threads"])
    return {"python3": ["/usr/bin/python3", "script.py"],
            "python3 parsing": ["/usr/bin/python3", "parser.py"],
            "sqlite3": ["sqlite3", ":memory:", ".read script.sql"],
            "cc1plus": [compiler, "-quiet", "-fpreprocessed", "unit.ii", "-o", "unit.s"],
            "8 threads": ["./threads"]}


def add_rows(bench: Bench, name: str, ours: Cost, theirs: Cost, cpu_target: float,
             memory_target: float = 0) -> None:
    bench.table.multiple(f"record: CPU, {name}", as_time, ours.cpu_seconds, theirs.cpu_seconds,
                         target=cpu_target)
    bench.table.multiple(f"record: memory, {name}", as_memory, ours.memory, theirs.memory,
                         target=memory_target)


def measure_cost(bench: Bench) -> None:
    """The costs of both profilers include naming the frames and writing the file."""
    os.environ["PYTHONMALLOC"] = "malloc"  # or most objects would come from Python's own pools
    for name, command in programs().items():
        plain, ours, heaptrack = bench.costs(5, command, recorded(bench, *command),
                                             ["heaptrack", "-o", "theirs", *command])
        require(bench.summary(Path("our.mpd"), "allocations") > 100000, f"{name} is recorded")
        add_rows(bench, f"{name}, against plain", ours, plain, 2.5, 1.5)
        add_rows(bench, f"{name}, against heaptrack", ours, heaptrack, 0.6)
    del os.environ["PYTHONMALLOC"]


def contexts_for_clang(bench: Bench, profile: str) -> dict[str, Any]:
    output_of(bench.merge(Path("for-clang.memprofdata"), profile))
    rows = bench.report("top", "for-clang.memprofdata", "-n", "0")["rows"]
    return {row["context_id"]: row for row in rows}


def compare_with_llvm(bench: Bench) -> None:
    """The corpus's app, with the same objects for both runtimes."""
    objects = [bench.corpus / "obj" / f"{source.stem}.o"
               for source in sorted((HERE / "corpus" / "app").glob("*.cpp"))]
    flags = shlex.split(output_of(bench.mpdata("flags", "instrument", "--record")))
    output_of(["clang++-22", "-fuse-ld=lld-22", "-no-pie", *objects, *flags, "-o", "app"])
    peer, arguments = bench.corpus / "app" / "prog", ["100", "40", "5"]
    run = shlex.join(["env", "MEMPROF_OPTIONS=log_path=raw:malloc_context_size=129", str(peer),
                      *arguments])
    merge = shlex.join(map(str, bench.merge(Path("peer.mpd"), "--profiled-binary", peer)))
    ours, theirs = bench.costs(9, recorded(bench, "./app", *arguments),
                               ["sh", "-c", f"rm -f raw.*; {run} && {merge} raw.*"])
    add_rows(bench, "app, against LLVM's runtime and merge", ours, theirs, 1, 1)
    our_rows, their_rows = (contexts_for_clang(bench, name) for name in ("our.mpd", "peer.mpd"))
    pairs = [(our_rows[name], row) for name, row in their_rows.items() if name in our_rows]
    require(all(our["bytes"] == their["bytes"] and our["allocations"] == their["allocations"]
                for our, their in pairs), "both runtimes count the same blocks")
    require(all(our["class"] == "cold" for our, their in pairs if their["class"] == "cold"),
            "what is cold for LLVM's runtime is cold for ours")
    total = sum(row["bytes"] for row in their_rows.values())
    bench.table.share("record: app, LLVM's bytes in the same context",
                      sum(our["bytes"] for our, _ in pairs), total)
    bench.table.share("record: app, LLVM's bytes in the same context and class",
                      sum(our["bytes"] for our, their in pairs if our["class"] == their["class"]),
                      total)


def run_link_matrix(bench: Bench) -> None:
    """The tests run a part of it."""
    tests = HERE.parent / "tests" / "cli" / "test_record_linking.py"
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests],
                          env={**os.environ, "MPDATA_BUILD": str(bench.build),
                               "MPDATA_WHOLE_MATRIX": "1"},
                          capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"the link matrix passes: {done.stdout[-2000:]}")
    passed = int(re.findall(r"(\d+) passed", done.stdout)[-1])
    bench.table.multiple("record: ways of linking that pass, of all", "{:.0f}".format, passed,
                         passed + sum(map(int, re.findall(r"(\d+) skipped in", done.stdout))))


def free_port() -> int:
    """Redis's suite takes ports from here upwards, and passes over those that are in use."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1]) % 10000 + 21000


def run_redis(bench: Bench) -> None:
    """Debian's Redis, which calls jemalloc's own functions, under Redis's test suite."""
    shutil.copytree(source_of("redis", bench.corpus / "sources") / "tests", "tests")
    Path("src").mkdir()
    for name in "server", "cli", "benchmark", "check-aof", "check-rdb":
        Path(f"src/redis-{name}").symlink_to(f"/usr/bin/redis-{name}")
    units = [word for unit in REDIS_UNITS for word in ("--single", unit)]
    suite = ["tclsh", "tests/test_helper.tcl", "--clients", "4", "--baseport", str(free_port()),
             "--portcount", "800", "--tags", "-slow", "--durable", *units]
    done = subprocess.run(bench.mpdata("record", "--every", "30", "-o", "our.mpd", *suite),
                          capture_output=True, text=True, check=False,
                          env={**os.environ, "TERM": "dumb"})
    passed, failed = done.stdout.count("[ok]"), re.findall(r"\[(?:err|exception)\].*", done.stdout)
    require(done.returncode == 0 and passed > 500 and not failed,
            f"Redis's suite passes: {failed} {done.stdout[-1000:]} {done.stderr}")
    require("dictExpand" in output_of(bench.mpdata("export", "--format", "folded", "our.1.mpd")),
            "a running Redis gives a snapshot")
    bench.table.multiple("record: Redis's tests that pass, of those run", "{:.0f}".format, passed,
                         passed + len(failed))
