"""Bytes without a frame, or with the wrong one, are counted and called what they are."""
import re
import struct
from pathlib import Path

import pytest
from programs import FLAGS, folded, profile, rows, source
from spec_reader import File
from support import merged, mpdata, mpdata_json, record, run, summary

GROWTH = """#include <string>
int main() { std::string text; for (int i = 0; i < 4000000; i++) text += "ab"; kept = new int; }"""


def bytes_in_raw_file(path):
    data = Path(path).read_bytes()
    start, stacks = struct.unpack_from("<2Q", data, 32)
    count, = struct.unpack_from("<Q", data, start)
    size = (stacks - start - 8) // count
    return sum(struct.unpack_from("<Q", data, start + 8 + i * size + 36)[0] for i in range(count))


def test_strings_that_grow_in_the_library_are_unattributed_in_every_view():
    inputs = profile("-std=c++17", source("p.cpp", GROWTH))
    [warning] = mpdata("merge", "-q", *inputs, "-o", "p.mpd").stderr.splitlines()
    assert "libstdc++.so.6" in warning and "-std=c++20" in warning
    shown = mpdata_json("show", "p.mpd")
    lost = shown["unattributed_bytes"]
    assert lost > 8000000
    assert lost + shown["summary"]["total_bytes"] == bytes_in_raw_file(inputs[0])
    assert sum(row[3] for row in File(Path("p.mpd").read_bytes()).unattributed) == lost
    assert re.search(r"_M_mutate in libstdc\+\+.so.6", mpdata("top", "p.mpd").stdout)
    lines = mpdata("export", "p.mpd", "--format", "folded").stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in lines if line.startswith("[unattributed]")) == lost
    Path("twice.mpd").write_bytes(merged("p.mpd", *inputs))
    assert mpdata_json("top", "twice.mpd")["unattributed_bytes"] == 2 * lost
    assert "libstdc++.so.6" in mpdata("diff", "p.mpd", "twice.mpd").stdout


def test_the_first_release_reads_a_file_with_unattributed_bytes(first_release):
    inputs = profile("-std=c++17", source("p.cpp", GROWTH))
    Path("twice.mpd").write_bytes(merged(inputs[0], *inputs))
    assert mpdata_json("show", "twice.mpd")["unattributed_bytes"] > 0
    for tool in mpdata, lambda *words: run(first_release / "mpdata", *words):
        tool("verify", "twice.mpd")
        tool("merge", "twice.mpd", "-o", f"{len(list(Path().iterdir()))}.memprofdata")
    assert len({path.read_bytes() for path in Path().glob("*.memprofdata")}) == 1


def test_a_usual_merge_prints_its_result_and_the_limits_of_llvms_runtime(small):
    note, result = mpdata("merge", *small.input, "-o", "p.mpd").stderr.splitlines()
    assert "note: LLVM's runtime" in note and "merged 1 input" in result


@pytest.mark.parametrize("body", ["", "kept = new char[64 << 20];"], ids=["idle", "live at exit"])
def test_a_run_in_which_only_libraries_allocate_is_good(body):
    inputs = profile(source("p.cpp", f"int main() {{ {body} }}"))
    assert "-g" not in mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert mpdata_json("show", "p.mpd")["unattributed_bytes"] == bytes_in_raw_file(inputs[0])


def plug_in():
    source("plug.cpp", 'extern "C" void plug() { kept = new char[500]; }')
    run("clang++-22", *FLAGS, "-shared", "-fPIC", "plug.cpp", "-o", "plug.so")
    return '#include <dlfcn.h>\n#define OPEN dlopen("./plug.so", RTLD_NOW)\n'


def test_bytes_of_an_unloaded_plug_in_came_through_other_code():
    inputs = profile(source("p.cpp", plug_in() + """int main() {
        void *plug = OPEN; ((void (*)())dlsym(plug, "plug"))(); dlclose(plug); }"""))
    assert "unloaded" in mpdata("merge", *inputs, "--binary-dir", ".", "-o", "p.mpd").stderr
    assert rows("p.mpd")[500]["through"] and "through" in mpdata("top", "p.mpd").stdout


def test_a_second_dump_gets_a_note_though_a_library_was_loaded_since():
    inputs = profile(source("p.cpp", plug_in() + """extern "C" int __memprof_profile_dump();
        CALL void early() { kept = new char[1000]; }
        int main() { early(); __memprof_profile_dump(); OPEN; }"""))
    assert "once for each dump" in mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert folded("p.mpd")["main;early"] == 2000


def test_blocks_inherited_through_fork_get_a_note():
    profile(source("p.cpp", """#include <sys/wait.h>
        #include <unistd.h>
        int main() { kept = new char[1000]; if (fork()) wait(nullptr); }"""))
    run("./prog", env={"MEMPROF_OPTIONS": "log_path=each"})
    done = mpdata("merge", *Path().glob("each.*"), "--profiled-binary", "prog", "-o", "p.mpd")
    assert "fork" in done.stderr and summary("p.mpd")["total_bytes"] == 2000


def test_a_stack_that_the_runtime_cut_is_marked():
    found = rows(*profile(source("p.cpp", """CALL void down(int n) {
        if (n) down(n - 1); else kept = new char[7];
        kept = 0; }
        int main() { down(50); kept = new char[9]; }""")))
    assert (found[7]["cut_short"], found[9]["cut_short"]) == (True, False)


def test_malloc_is_not_called_hinted():
    inputs = profile(source("p.cpp", """#include <cstdlib>
        int main() { kept = malloc(9000); kept = new char[80]; }"""))
    assert {size: row["allocator"] for size, row in rows(*inputs).items()} == {9000: "malloc",
                                                                               80: "_Znam"}
    totals = mpdata_json("match", *inputs, "--ave-lifetime-cold-threshold", "0")["totals"]
    assert (totals["cold_bytes_hinted"], totals["cold_bytes_lost"]["not_new"]) == (80, 9000)


def test_match_finds_a_coroutine_in_its_module():
    inputs = profile("-std=c++20", source("p.cpp", """#include <coroutine>
        struct Job : std::coroutine_handle<> { struct promise_type : std::suspend_always {
            Job get_return_object() {
                return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_always initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {} }; };
        CALL Job job() { kept = new char[5000]; co_return; }
        int main() { job().resume(); }"""))
    run("clang++-22", *FLAGS, "-std=c++20", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
        "p.cpp")
    lost = mpdata_json("match", *inputs, "p.ll", "--ave-lifetime-cold-threshold", "0",
                       "--min-matched", "95")["totals"]["cold_bytes_lost"]
    assert (lost["absent"], lost["coroutine"]) == (0, 5000)


@pytest.mark.parametrize("options", ["print_text=1", "print_text=1:print_terse=1"])
def test_the_runtimes_text_report_is_named(small, options):
    assert "print_text" in mpdata("show", record(small.prog, "text", options=options),
                                  status=1).stderr


def test_a_dump_that_the_runtime_cut_at_2_gib_says_so(small):
    with open("raw", "wb") as raw:
        raw.write(small.raw.read_bytes()[:16] + struct.pack("<Q", 2**32))
        raw.truncate(2**31 - 4096)
    assert "cannot write more than 2 GiB" in mpdata(
        "show", "raw", "--profiled-binary", small.prog, status=1).stderr
