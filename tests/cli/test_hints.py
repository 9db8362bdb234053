"""From a profile to hints that arrive: flags, --tune and the plug-in, with the real clang."""
import os
import shutil
from pathlib import Path

import pytest
from hint_support import (COROUTINE, DIRECT, MAIN, THREE_SITES, UNTOUCHED, Hinted, flags,
                          tally_of, write)
from support import BUILD, EXAMPLE, ROOT, mpdata, mpdata_json, need, record, run, summary

THROUGH = {
    "direct": DIRECT,
    "virtual": """
        struct Maker { virtual char *make(int) = 0; };
        struct Plain : Maker { CALL char *make(int size) override { return new char[size]; } };
        struct Other : Maker { CALL char *make(int) override { return nullptr; } } other;
        Plain plain;
        Maker *volatile maker = &plain;
        CALL char *ask(int size) { char *block = maker->make(size); kept = block; return block; }
        #define MAKE ask""",
    "pointer": DIRECT + """
        char *(*volatile pointer)(int) = make;
        #undef MAKE
        #define MAKE pointer""",
    "local": """
        namespace { CALL char *make(int size) { return new char[size]; } }
        char *(*volatile pointer)(int) = make;
        #define MAKE pointer""",
    "many targets": """
        template <int N> CALL static char *make(int size) { return new char[size]; }
        char *(*volatile pointers[])(int) = {make<0>, make<1>, make<2>, make<3>, make<4>};
        CALL char *ask(int size) {
            static int turn;
            char *block = pointers[turn++ % 5](size);
            kept = block;
            return block;
        }
        #define MAKE ask""",
    "inlined where it may unwind": DIRECT + """
        struct Guard { ~Guard() { kept = this; } };
        inline char *wrap(int size) { char *block = make(size); kept = block; return block; }
        CALL char *ask(int size) { Guard guard; return wrap(size); }
        #undef MAKE
        #define MAKE ask""",
}


@pytest.mark.parametrize("level", ["-O1", "-O2"])
@pytest.mark.parametrize("call", THROUGH)
def test_cold_bytes_arrive_and_the_audit_says_so(call, level):
    build = Hinted(write(THROUGH[call] + MAIN), options=[level])
    totals = build.audit()["totals"]
    assert build.arrived == totals["cold_bytes"] == totals["cold_bytes_hinted"] == 100000
    assert totals["cold_bytes_unconfirmed"] == totals["not_cold_bytes_hinted_cold"] == 0


@pytest.mark.parametrize("attribute", ["", "CALL"], ids=["large", "noinline"])
@pytest.mark.parametrize("namespace", ["namespace", "inline namespace v1"], ids=["local", "global"])
def test_a_virtual_call_into_another_file(namespace, attribute):
    base = "struct Maker { virtual char *make(int) = 0; }; Maker *maker();\n"
    Path("other.cpp").write_text(f"""#define CALL [[gnu::noinline]]
        {base} extern void *volatile kept;
        {namespace} {{ struct Plain : Maker {{ {attribute} char *make(int size) override {{
            {"kept = this;" * 300} return new char[size]; }} }} plain; }}
        Maker *volatile chosen = &plain;
        Maker *maker() {{ return chosen; }}""")
    build = Hinted(write(base + "#define MAKE maker()->make" + MAIN), "other.cpp")
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 100000


def write_local_target():
    """The source of a virtual call, and that of its target, which has internal linkage."""
    base = "struct Maker { virtual char *make(int) = 0; }; Maker *maker();\n"
    os.makedirs("src", exist_ok=True)
    Path("src/other.cpp").write_text(base + """namespace {
        struct Plain : Maker { char *make(int size) override { return new char[size]; } } plain; }
        Maker *volatile chosen = &plain;
        Maker *maker() { return chosen; }""")
    return write(base + "#define MAKE maker()->make" + MAIN), "src/other.cpp"


@pytest.mark.parametrize("start, option", [
    ("./", "-O2"), (".//src/../", "-g"), ("{}/", "-ffile-prefix-map={}=."),
    ("{}/", "-fdebug-prefix-map={}=/usr/src/p"), ("", "-ffile-compilation-dir=.")])
def test_a_local_target_is_found_however_its_file_is_spelled(start, option):
    sources = [start.format(Path.cwd()) + name for name in write_local_target()]
    build = Hinted(*sources, options=["-O2", option.format(Path.cwd())])
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 100000


def test_a_target_in_the_same_file_is_found_after_the_source_has_moved():
    build = Hinted(write(THROUGH["local"] + MAIN))
    os.mkdir("moved")
    build.rebuild(shutil.move("p.cpp", "moved"))
    assert build.arrived == 100000


UNWINDING = """struct Guard { ~Guard() { kept = this; } };
    CALL char *make(int size) { Guard guard; return new char[size]; }
    #define MAKE make""" + MAIN.replace("busy();", "busy(); kept = new char[5000];")


@pytest.mark.parametrize("compiling, linking", [
    (["-flto"], ["-flto"]), ([], ["-O0"]), (["-ffat-lto-objects"], ["-ffat-lto-objects"])])
def test_hints_arrive_through_other_kinds_of_link(compiling, linking):
    build = Hinted(write(UNWINDING), compiling=compiling, linking=linking)
    assert build.arrived == 105000
    assert "no hint can" not in Path("compile.log").read_text()
    assert mpdata("audit", "p.mpd", "compile.log", "link.log", "--min-hinted", 100).stderr == ""


def test_hints_arrive_in_distributed_thinlto():
    caller, target = write_local_target()
    Path(target).write_text(Path(target).read_text().replace(
        "return new", "struct Guard { ~Guard() { asm volatile(\"\"); } } guard; return new"))
    Hinted(caller, target)
    link = ["clang++-22", "-O2", *flags("link", "--audit"), "-o", "distributed"]
    log = run(*link, "p.o", "other.o", "-Wl,--thinlto-index-only").stderr
    for name in "p", "other":
        log += run("clang++-22", "-O2", *flags("compile", "p.memprofdata", "--audit"), "-fno-lto",
                   "-x", "ir", "-c", f"{name}.o", f"-fthinlto-index={name}.o.thinlto.bc", "-o",
                   f"{name}.native.o").stderr
    run(*link, "p.native.o", "other.native.o")
    assert tally_of("./distributed") == 100000
    mpdata("audit", "p.mpd", "compile.log", "-", "--min-hinted", 100, input=log)


def test_a_link_by_the_c_driver_keeps_the_caller_of_new():
    Path("main.c").write_text("void make_rows(void); int main(void) { make_rows(); }")
    write('extern "C" CALL void make_rows() { kept = new char[7000]; }')
    run("clang-22", "-O2", *flags("instrument"), "main.c", "p.cpp", "-lstdc++", "-o", "mixed")
    mpdata("merge", record(Path("mixed").resolve(), "raw"), "--profiled-binary", "mixed",
           *UNTOUCHED, "-o", "p.mpd")
    assert mpdata_json("audit", "p.mpd", "--forecast")["totals"]["cold_bytes_hinted"] == 7000
    assert "make_rows" in mpdata("top", "p.mpd").stdout


def test_the_flags_serve_clang_19():
    assert Hinted(write(DIRECT + MAIN), clang=19).arrived == 100000


@pytest.mark.unsanitized
def test_the_plugin_serves_clang_19(monkeypatch):
    """A build has the plug-in of one release, so this makes the other, as one file for speed."""
    need("clang++-19")
    os.mkdir("bin")
    for path in *BUILD.glob("*mpdata-alloc*"), BUILD / "own-strings":
        Path("bin", path.name).symlink_to(path)
    monkeypatch.setattr("support.MPDATA", Path(shutil.copy(BUILD / "mpdata", "bin")).resolve())
    Path("plugin.cpp").write_text(
        "".join(f'#include "{path}"\n' for path in sorted(ROOT.glob("tools/plugin/*.cpp"))))
    run("clang++-19", *run("llvm-config-19", "--cxxflags").stdout.split(), f"-I{ROOT}", "-fno-rtti",
        "-fPIC", "-shared", "plugin.cpp", "-o", "bin/plugin-llvm-19.so")
    build = Hinted(write(UNWINDING), clang=19)
    assert build.arrived == 105000
    Path("bin/plugin-llvm-19.so").unlink()
    build.rebuild("p.cpp")
    assert build.arrived == 5000


def test_strings_are_hinted_in_cxx17():
    source = write("int main() { auto *text = new std::string; text->reserve(99999); "
                   "kept = text; }")
    assert Hinted(source, options=["-O2", "-std=c++17"]).arrived >= 100000


def test_a_new_that_may_unwind_is_hinted_and_still_unwinds():
    build = Hinted(write("""struct Guard { ~Guard() { kept = this; } };
        CALL void keep(size_t size) { Guard guard; kept = new char[size]; }
        int main() {
            keep(100000);
            kept = nullptr;
            try {
                keep(getenv("HUGE") ? -1UL / 2 : 1);
            } catch (const std::bad_alloc &) {
                return kept ? 42 : 1;
            }
        }"""))
    assert build.arrived == 100001
    run("./hinted", env={"HUGE": "1"}, status=42)


def test_a_coroutine_is_hinted():
    source = write(COROUTINE)
    build = Hinted(source, options=["-O2", "-std=c++20"])
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] >= 100000


@pytest.fixture
def logs():
    Hinted(write(THREE_SITES))


def test_the_flags_suit_assembly_and_keep_noinline_without_the_link_flags(logs):
    for name in "upper.S", "lower.s":
        Path(name).write_text("nop\n")
    compiler = ["clang++-22", "-O2", *flags("compile", "p.memprofdata"), "-c"]
    run(*compiler, "upper.S", "lower.s", "p.cpp")
    run("clang++-22", "-O2", "-fuse-ld=lld", "p.o", "-o", "plain")
    assert "_Z4makei" in run("nm", "plain").stdout


@pytest.mark.parametrize("action", [
    ["--analyze"], ["-fsyntax-only"], ["-E"], ["-x", "c++-header"], ["-c", "-fsanitize=undefined"]],
    ids=" ".join)
def test_the_compile_flags_suit_whatever_else_clang_does_with_a_source(action):
    mpdata("merge", EXAMPLE, "--tune", "-o", "p.memprofdata")
    Path("p.cpp").write_text("char *make(int size) { return new char[size]; }")
    assert run("clang++-22", "-O2", "-Werror", *flags("compile", "p.memprofdata"), *action,
               "p.cpp").stderr == ""


def test_match_takes_a_directory_of_thinlto_objects(logs):
    os.mkdir("objects")
    shutil.copy("p.o", "objects")
    totals = mpdata_json("match", "p.memprofdata", "objects")["totals"]
    assert (totals["cold_bytes_hinted"], totals["cold_bytes_needing_cloning"]) == (105300, 100000)


def test_thresholds_are_kept_or_their_loss_is_told(logs):
    assert summary("p.memprofdata", "--thresholds", "default")["cold_bytes"] == 105300
    assert "dropped" in mpdata("merge", "p.mpd", "-o", "q.mpd").stderr
    assert "otherwise" in mpdata("merge", "p.mpd", "--thresholds", "stored", "-o",
                                 "q.memprofdata").stderr
    assert "--thresholds auto" in mpdata("top", "--cold", "q.mpd").stderr
