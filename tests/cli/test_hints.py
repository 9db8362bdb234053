"""From a profile to hints that arrive: flags, thresholds, --tune and audit, with the real clang."""
import os
import re
import shutil
from pathlib import Path

import pytest
from hint_support import UNTOUCHED, Hinted, flags
from support import EXAMPLE, mpdata, mpdata_json, record, run, summary

PRELUDE = """#include <cstdlib>
#include <string>
#define CALL [[gnu::noinline]]
void *volatile kept;
CALL void use(char *block) {
    for (int i = 0; i < 100000; i++)
        *(volatile char *)block = 1;
}
"""
MAIN = """
CALL void busy() { for (int i = 0; i < 5; i++) { char *b = MAKE(64); use(b); delete[] b; } }
CALL void idle() { for (int i = 0; i < 100; i++) kept = MAKE(1000); }
int main() { busy(); idle(); }
"""
DIRECT = "CALL char *make(int size) { return new char[size]; }\n#define MAKE make\n"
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


def write(text, name="p.cpp"):
    Path(name).write_text(PRELUDE + text)
    return name


def causes(report):
    return [(loss["cause"], loss["bytes"], loss["site"]["function"]) for loss in report["losses"]]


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


def test_the_flags_serve_clang_19():
    assert Hinted(write(DIRECT + MAIN), clang=19).arrived == 100000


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
    source = write("""#include <coroutine>
        struct Task { struct promise_type {
            Task get_return_object() {
                return {std::coroutine_handle<promise_type>::from_promise(*this)};
            }
            std::suspend_always initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {} };
            std::coroutine_handle<> handle; };
        CALL Task work() { kept = new char[100000]; co_return; }
        int main() { work().handle.resume(); }""")
    build = Hinted(source, options=["-O2", "-std=c++20"])
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] >= 100000


def test_a_file_that_is_not_tuned_loses_to_thresholds():
    build = Hinted(write(DIRECT + MAIN), merge=[])
    assert build.arrived == 0
    assert causes(build.audit()) == [("thresholds", 100000, "_Z4makei")]


def test_losses_have_their_cause_and_the_users_line():
    build = Hinted(write(DIRECT + """CALL void by_malloc() { kept = malloc(7000); }
        int main() { by_malloc(); }"""))
    [loss] = build.audit()["losses"]
    assert (loss["cause"], loss["bytes"], loss["site"]["line"]) == ("not_new", 7000, 11)
    text = mpdata("audit", "p.mpd", "compile.log", "link.log").stdout
    assert re.search(r"not an operator new +by_malloc \(p.cpp:11:\d+\)", text)
    assert "clang hints no malloc" in text


def test_the_tally_lies_in_the_range_despite_recursion():
    build = Hinted(write(DIRECT + """#undef MAKE
        CALL char *descend(int size, int depth) {
            char *block = depth ? descend(size, depth - 1) : make(size);
            kept = block;
            return block;
        }
        #define MAKE(size) descend(size, 3)""" + MAIN))
    totals = build.audit()["totals"]
    assert totals["cold_bytes_unconfirmed"] + totals["cold_bytes_lost"]["recursion"] == 100000
    assert build.arrived <= totals["cold_bytes_hinted"] == totals["cold_bytes_unconfirmed"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """100,000 bytes that need cloning, and 5,000 and 300 that are hinted at once."""
    directory, before = tmp_path_factory.mktemp("hinted"), Path.cwd()
    os.chdir(directory)
    Hinted(write(DIRECT + MAIN.replace("busy();", "busy(); kept = new char[5000];\n"
                                       "kept = new char[300];")))
    os.chdir(before)
    return directory


@pytest.fixture
def logs(built):
    shutil.copytree(built, ".", dirs_exist_ok=True)
    return Path("compile.log").read_text() + Path("link.log").read_text()


def test_the_tally_and_the_gate(logs):
    audit = ["audit", "p.mpd", "compile.log", "link.log", "--run-report", "tally"]
    assert mpdata_json(*audit)["totals"]["cold_bytes_arrived"] == 105300
    assert mpdata(*audit, "--min-hinted", "100").stderr == ""
    assert "only 5.0%" in mpdata("audit", "p.mpd", "compile.log", "--min-hinted", "6",
                                 status=3).stderr
    assert "link.log:1: expected" in mpdata(*audit[:-1], "link.log", status=1).stderr
    assert "nothing: cannot open" in mpdata("audit", "p.mpd", "nothing", status=1).stderr
    mpdata(*audit, "-o", "link.log", status=1)


@pytest.mark.parametrize("given, lacking, lost", [("compile.log", "link", 100000),
                                                  ("link.log", "compile", 5300)])
def test_a_missing_step_is_named(logs, given, lacking, lost):
    assert f"no {lacking} reports" in mpdata("audit", "p.mpd", given).stderr
    assert Hinted.audit(given)["totals"]["cold_bytes_lost"]["no_report"] == lost


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: text * 2, lambda text: text.rstrip(),
    lambda text: "\ufeff" + re.sub("(?m)^", "12:00:01 \x1b[K[3/9] \0", text)])
def test_a_log_counts_however_it_was_kept(logs, change):
    Path("log").write_bytes(change(logs).encode())
    assert Hinted.audit("log")["totals"] == Hinted.audit()["totals"]


def test_reports_that_a_parallel_make_interleaved(logs):
    lines = sorted({line for line in logs.splitlines(True) if "single alloc type cold" in line})
    first, second = (re.split(r"(\d+|single|cold)", line) for line in lines)
    mixed = "".join(a + b for a, b in zip(first, second))
    Path("log").write_text(mixed + logs.replace(lines[0], "").replace(lines[1], ""))
    report = Hinted.audit("log")
    assert (report["reports"]["garbled"], report["totals"]["cold_bytes_hinted"]) == (2, 105300)
    Path("log").write_text(
        Path("log").read_text().replace("singlesingle", "indistinguishablesingle"))
    assert Hinted.audit("log")["totals"]["cold_bytes_lost"]["no_report"] == 5300


def test_a_log_of_another_profile_gets_a_warning(logs):
    assert "another one" in mpdata("audit", EXAMPLE, "compile.log", "link.log").stderr


@pytest.mark.parametrize("option", ["-O0", "-flto", "-fno-builtin"])
def test_an_option_that_defeats_hints_is_named_in_the_log_and_the_audit(logs, option):
    done = run("clang++-22", "-O2", "-Werror", *flags("compile", "p.memprofdata", "--audit"),
               option,
               "-c", "p.cpp")
    assert option[:2] in done.stderr.split("no hint can arrive")[1].splitlines()[0]
    assert "from 1 file" in mpdata("audit", "p.mpd", "-", input=done.stderr).stderr


def test_the_flags_suit_assembly_and_keep_noinline_without_the_link_flags(logs):
    for name in "upper.S", "lower.s":
        Path(name).write_text("nop\n")
    compiler = ["clang++-22", "-O2", *flags("compile", "p.memprofdata"), "-c"]
    run(*compiler, "upper.S", "lower.s", "p.cpp")
    run("clang++-22", "-O2", "-fuse-ld=lld", "p.o", "-o", "plain")
    assert "_Z4makei" in run("nm", "plain").stdout


def test_a_tally_tells_when_cold_blocks_were_not_kept_apart(logs):
    run("./hinted", env={"MPDATA_ALLOC": "report=tally", "LD_PRELOAD": "libstdc++.so.6"})
    assert "in ordinary memory: 105300" in mpdata("audit", "p.mpd", "link.log", "--run-report",
                                                  "tally").stderr


def test_a_changed_source_is_unmatched(logs):
    Path("p.cpp").write_text(Path("p.cpp").read_text().replace("\nkept = new", "\n\nkept = new"))
    Path("compile.log").write_text(
        run("clang++-22", "-O2", *flags("compile", "p.memprofdata", "--audit"),
            "-c", "p.cpp").stderr)
    assert causes(Hinted.audit()) == [("unmatched", 300, "main")]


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


def test_automatic_thresholds_fit_the_run_and_are_stored():
    def context(line, lifetime_ms, density):
        return (f"{{Callstack: [{{Function: f, LineOffset: {line}, Column: 1, "
                f"IsInlineFrame: false}}"
                f"], MemInfoBlock: {{AllocCount: 1, TotalSize: {10 ** line}, TotalLifetime: "
                f"{lifetime_ms}, TotalLifetimeAccessDensity: {density}}}}}")

    contexts = [context(1, 8000, 10), context(2, 1000, 10), context(3, 8000, 900),
                context(4, 2100, 10)]
    Path("p.yaml").write_text(
        f"HeapProfileRecords: [{{GUID: f, AllocSites: [{','.join(contexts)}]}}]")
    messages = mpdata("merge", "p.yaml", "--thresholds", "auto", "-o", "p.mpd").stderr
    assert "2 s or more, with under 5 accesses" in messages and "close to a threshold" in messages
    assert summary("p.mpd")["cold_bytes"] == 10010


@pytest.mark.parametrize("words, cause", [
    (["compile"], "name a step"), (["link", "--for-clang", "16"], "clang 17"),
    (["link", "--audit", "--for-clang", "19"], "clang 20"), (["link", "--fields"], "instrument")])
def test_flags_refuses_what_cannot_work(words, cause):
    done = mpdata("flags", *words, status=2)
    assert cause in done.stderr and done.stdout == ""


def test_flags_names_the_file_and_the_allocator(logs):
    assert "--tune" in mpdata("flags", "compile", "p.mpd", status=1).stderr
    assert "mpdata-alloc" not in mpdata("flags", "link", "--no-allocator").stdout
    Path("p.memprofdata").rename("it's $HOME.memprofdata")
    assert f"-fmemory-profile-use={Path.cwd()}/it's $HOME.memprofdata" in flags(
        "compile", "it's $HOME.memprofdata")


@pytest.mark.unsanitized
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_rebuilds_when_the_profile_changes(installed, generator):
    def hinted_bytes():
        run("cmake", "--build", "b", "--target", "hinted")
        run("b/hinted", env={"MPDATA_ALLOC": "report=tally"})
        return Path("tally").read_text().splitlines()[0]

    write(DIRECT, "library.cpp")
    Path("by_gcc.c").write_text("int unused;")
    Path("p.cpp").write_text("""char *make(int); void use(char *); extern void *volatile kept;
        #define CALL [[gnu::noinline]]
        #define MAKE make""" + MAIN)
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
        project(p C CXX)
        find_package(mpdata REQUIRED)
        foreach(name profiled hinted)
          add_library(${name}_library library.cpp)
          add_executable(${name} p.cpp by_gcc.c)
          target_link_libraries(${name} ${name}_library)
        endforeach()
        mpdata_instrument(profiled_library)
        mpdata_instrument(profiled)
        mpdata_optimize(hinted_library PROFILE p.mpd)
        mpdata_optimize(hinted PROFILE p.mpd)""")
    run("cmake", "-B", "b", "-G", generator, "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={installed}", env={"CC": "gcc", "CXX": "clang++-22"})
    run("cmake", "--build", "b", "--target", "profiled")
    merge = ["merge", record(Path("b/profiled").resolve(), "raw"), "--profiled-binary",
             "b/profiled"]
    mpdata(*merge, "-o", "p.mpd")
    assert hinted_bytes() == "hint 128: 100320 bytes"
    mpdata(*merge, *UNTOUCHED, "-o", "p.mpd")
    assert hinted_bytes() == "hint 1: 100000 bytes"
