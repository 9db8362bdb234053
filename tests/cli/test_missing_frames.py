"""Libraries are found, code without debug info shows in every view, and advice can be followed."""
import gzip
import shutil
import struct
from pathlib import Path

import pytest
from programs import FLAGS, compile_with, folded, profile, rows, source
from spec_reader import File
from support import merged, mpdata, mpdata_json, record, run

LIBRARY = "void load() { kept = new char[1000]; }"
USER = "void load();\nint main() { load(); delete[] (char *)(kept = new char[300000]); }"


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """prog needs libouter.so, by its run path, which needs libdict.so, by LD_LIBRARY_PATH."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("linked"))
        for folder in "far", "near":
            Path(folder).mkdir()
        compile_with("-shared", "-fPIC", source("l.cpp", LIBRARY), "-o", "far/libdict.so")
        compile_with("-shared", "-fPIC", source("o.cpp", "void load(); void outer() { load(); }"),
                     "-Lfar", "-ldict", "-o", "near/libouter.so")
        patch.setenv("LD_LIBRARY_PATH", str(Path("far").resolve()))
        raw, *_ = profile(source("p.cpp", USER.replace("load", "outer")), "-Lnear", "-louter",
                          "-Wl,-rpath,$ORIGIN/near")
        return Path.cwd(), [Path(raw).resolve(), "--profiled-binary", Path("prog").resolve()]


def test_libraries_are_found_through_the_dynamic_section(linked, monkeypatch):
    top, inputs = linked
    monkeypatch.setenv("LD_LIBRARY_PATH", f"/nowhere:{top / 'far'}")
    assert folded(*inputs) == {"main;outer;load": 1000, "main": 300000}
    assert merged(*inputs) == merged(*inputs, "--binary-dir", top, "--no-library-search")
    assert "left out" not in mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert folded(*inputs, "--no-library-search") == {
        "main;[no debug info: load in libdict.so]": 1000, "main": 300000}


def test_llvms_format_gets_only_the_binaries_that_were_given(linked):
    report = mpdata("merge", *linked[1], "-o", "p.profdata").stderr
    assert "libouter.so has debug info but was not given" in report
    assert [len(row["stack"]) for row in rows("p.profdata").values()] == [1, 1]


def test_a_library_that_is_absent_or_rebuilt_is_named_however_little_it_allocates(linked,
                                                                                  monkeypatch):
    inputs = linked[1]
    report = mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert "(perhaps libdict.so) was not found" in report and "--binary-dir" in report
    run("clang++-22", *FLAGS, "-shared", "-fPIC", source("l.cpp", "\n" + LIBRARY), "-olibdict.so")
    monkeypatch.setenv("LD_LIBRARY_PATH", ".")
    assert "another build of ./libdict.so" in mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert rows("p.mpd")[1000]["site"]["function"] == "outer"


def test_libtools_folder_is_searched(linked):
    top, (raw, _, program) = linked
    shutil.copy(program, "prog")
    shutil.copytree(top / "far", ".libs")
    shutil.copy(top / "near/libouter.so", ".libs")
    assert "main;outer;load" in folded(raw, "--profiled-binary", "prog")


def test_an_object_file_without_debug_info_shows_in_every_view():
    compile_with("-g0", "-c", source("bare.cpp", """void inner(); void run();
        void leaf() { kept = new char[10]; }
        void middle() { inner(); }
        int main() { run(); }"""))
    inputs = profile("bare.o", source("p.cpp", """#include <cstdio>
        #include <cstring>
        #include <thread>
        void leaf(), middle();
        void inner() { kept = new char[200]; }
        void run() { leaf(); middle(); kept = strdup("abc"); kept = fopen("p.cpp", "r");
                     std::thread([] { kept = new char[3000]; }).join(); }"""))
    report = mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert "a part of prog has no debug info" in report and "defines leaf with -g" in report
    leaf, middle, main = (f"[no debug info: {name} in prog]" for name in ("leaf", "middle", "main"))
    stacks = folded("p.mpd")
    assert stacks[f"{main};run;{leaf}"] == 10 and stacks[f"{main};run;{middle};inner"] == 200
    stored = File(Path("p.mpd").read_bytes()).missing
    assert {symbol for *_, symbol in stored} == {"_Z4leafv", "_Z6middlev", "main"}
    Path("twice.mpd").write_bytes(merged("p.mpd", *inputs))
    assert folded("twice.mpd") == {stack: 2 * size for stack, size in stacks.items()}

    assert rows("p.mpd")[200]["missing_frames"] == [
        {"depth": 1, "module": "prog", "linkage_name": "_Z6middlev"},
        {"depth": 2, "module": "prog", "linkage_name": "main"}]
    for view in ["top", "p.mpd"], ["diff", "p.mpd", "twice.mpd", "-n", 0]:
        assert "frames missing at middle in prog" in mpdata(*view).stdout
    assert f"{middle}\n           run p.cpp" in mpdata("top", "p.mpd", "--stacks").stdout
    assert f"200 B comes through {middle}" in mpdata("list", "p.mpd", "^run$").stdout
    [inner] = mpdata_json("peek", "p.mpd", "^inner$")["functions"]
    assert [caller["function"] for caller in inner["callers"]] == [middle]
    mpdata("export", "p.mpd", "-o", "p.pb.gz")
    assert middle.encode() in gzip.decompress(Path("p.pb.gz").read_bytes())


def test_a_site_above_missing_frames_is_marked_as_a_caller():
    compile_with("-g0", "-c", source("bare.cpp", "void *xmalloc(int); void bare() { xmalloc(7); }"))
    inputs = profile("bare.o", source("p.cpp", """void bare();
        void *xmalloc(int size) { return kept = new char[size]; }
        int main() { bare(); }"""))
    row = rows(*inputs, "--group", "functions")[7]
    assert (row["site"]["function"], row["through"]["linkage_name"]) == ("main", "_Z4barev")


@pytest.mark.parametrize("helper, is_reported", [("__of_a_runtime", False), ("of_the_user", True)])
def test_an_unknown_address_beyond_a_runtime_is_taken_for_a_stray_word(helper, is_reported):
    compile_with("-g0", "-c",
                 source("bare.cpp", f'extern "C" void {helper}() {{ kept = new int; }}'))
    inputs = profile("bare.o", source("p.cpp", f"""extern "C" void {helper}();
        CALL void inner() {{ {helper}(); }}
        CALL void outer() {{ inner(); }}
        int main() {{ outer(); }}"""))
    raw = bytearray(inputs[0].read_bytes())
    [at] = struct.unpack_from("<Q", raw, 40)
    at += 8
    while at < len(raw):  # the stack is the allocator, the helper, inner, outer and main
        _, depth = struct.unpack_from("<2Q", raw, at)
        if depth > 4:
            struct.pack_into("<Q", raw, at + 16 + 3 * 8, 0x1234)
        at += 16 + 8 * depth
    inputs[0].write_bytes(raw)
    [stack] = folded(*inputs)
    assert stack.startswith("main;[no debug info: unloaded code];inner" if is_reported else
                            "main;inner")


STREAM = """#include <sstream>
int main() { std::ostringstream s; for (int i = 0; i < 400000; i++) s << "0123456789"; }"""
STRING = """#include <string>
int main() { std::string s; for (int i = 0; i < 400000; i++) s += "0123456789"; kept = &s[0]; }"""


@pytest.mark.parametrize("program, standard, helps", [(STREAM, 20, False), (STRING, 17, True)],
                         ids=["followed", "needed"])
def test_flags_for_strings_are_advised_only_if_they_help(program, standard, helps):
    inputs = profile(f"-std=c++{standard}", source("p.cpp", program))
    report = mpdata("merge", *inputs, "-o", "p.mpd").stderr
    assert "allocated in libstdc++.so.6" in report and "fast_unwind_on_malloc=0" in report
    assert ("-std=c++20" in report) == helps and "-fno-omit-frame-pointer" not in report


def test_the_slow_unwinder_is_not_advised_once_it_is_used():
    compile_with("-g0", "-c", source("bare.cpp",
                                     "int main() { delete[] (char *)(kept = new char[1 << 22]); }"))
    compile_with("bare.o", source("p.cpp", "void *early = new char[8];"), "-o", "prog")
    raw = record(Path("prog").resolve(), "raw", options="fast_unwind_on_malloc=0")
    report = mpdata("merge", raw, "--profiled-binary", "prog", "-o", "p.mpd").stderr
    assert "build that code with -g" in report and "fast_unwind" not in report
    assert "-gmlt" not in report, "a file that has only initializers is no sign of that"
