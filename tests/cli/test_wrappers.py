"""A context is charged to the code that wanted the memory, and not to a wrapper of malloc."""
import re
import shutil
from pathlib import Path

import pytest
from sketches import cold, sketch
from support import mpdata, mpdata_json, record, run


def sites(*arguments):
    return {row["site"]["function"]: row["bytes"]
            for row in mpdata_json("top", *arguments, "--group", "functions", "-n", 0)["rows"]}


def test_known_wrappers_are_passed_over_and_lookalikes_are_not():
    wrappers = ["zmalloc", "ztrycalloc_usable_internal", "luaM_malloc_", "xmalloc", "_ZL7xmallocm",
                "xstrdup.__uniq.12", "sqlite3Malloc", "PyMem_Malloc", "g_malloc0_n"]
    ordinary = ["test_malloc", "allocate_table", "xmalloc_report", "zmalloc_get_rss", "x", "alloc",
                "luaM_", "realloc_rows", "_ZN4Pool7xmallocEm"]
    path = sketch(Path("p.yaml"), *(cold([name, "user"], 8) for name in wrappers + ordinary))
    assert sites(path) == {"user": 8 * len(wrappers), "Pool::xmalloc": 8,
                           **{name: 8 for name in ordinary[:-1]}}
    assert "user" not in sites(path, "--all-frames")


def test_rusts_runtime_is_known_by_its_names_where_there_is_no_file():
    runtime = ["_ZN9hashbrown3raw8RawTable7reserve17h0123456789abcdefE",
               "_RNvNtCs1234abcd_5alloc7raw_vec11finish_grow",
               "_ZN60_$LT$alloc..string..String$u20$as$u20$core..clone..Clone$GT$5clone"
               "17h0123456789abcdefE"]
    user = "_RNvCs1234abcd_3app5table"
    path = sketch(Path("p.yaml"), *(cold([name, user], 8) for name in runtime))
    assert list(sites(path).values()) == [24]


def suggestion(*contexts):
    path = sketch(Path("p.yaml"), *(cold(stack.split(), size) for stack, size in contexts))
    found = re.search(r"--hide '(.*)'", mpdata("top", path).stderr)
    return found and found[1]


@pytest.mark.parametrize("name", ["my_malloc", "checkedAllocOrDie", "get_mem", "AllocateMemory"])
def test_an_unknown_wrapper_is_suggested(name):
    pattern = suggestion((f"{name} parse", 800), (f"{name} print", 24))
    assert pattern == f"^{name}$"
    assert sites("p.yaml", "--hide", pattern) == {"parse": 800, "print": 24}
    assert "--hide" not in mpdata("top", "p.yaml", "--hide", pattern).stderr


def test_wrappers_of_wrappers_are_suggested_together():
    assert suggestion(("raw_alloc my_calloc parse", 800),
                      ("raw_alloc my_calloc print", 24)) == "^(raw_alloc|my_calloc)$"


@pytest.mark.parametrize("contexts", [
    [("node_alloc parse", 24), ("node_alloc print", 24)],
    [("test_malloc main", 800)],
    [("allocate_table parse", 800), ("allocate_table print", 24)],
    [("load_memory parse", 800), ("load_memory print", 24)],
    [("my_malloc parse", 8), ("my_malloc print", 24), ("load main", 8000)]])
def test_an_ordinary_function_is_not_suggested(contexts):
    assert suggestion(*contexts) is None


@pytest.mark.unsanitized
@pytest.mark.skipif(not shutil.which("rustc"), reason="rustc is not installed")
def test_a_rust_hash_map_is_charged_to_its_user():
    Path("a.rs").write_text("""
        #[inline(never)]
        fn table() -> std::collections::HashMap<u64, u64> { (0..100000).map(|i| (i, i)).collect() }
        fn main() { assert!(table().len() > 0); }""")
    run("rustc", "-Copt-level=1", "-g", "-Cforce-frame-pointers=yes", "-Clinker=clang-22",
        "-Clink-arg=-fmemory-profile", "-Clink-arg=-Wl,--build-id",
        "-Cpasses=function(memprof) memprof-module", "a.rs")
    raw = record(Path("a").resolve(), "raw")
    assert "left out" not in mpdata("merge", raw, "--profiled-binary", "a", "-o", "a.mpd").stderr
    assert sites("a.mpd")["a::table"] > 100000 * 16
