"""What `mpdata audit` and the plug-in say of a build is what a run of it shows."""
import bz2
import gzip
import lzma
import os
import re
import shutil
from pathlib import Path

import pytest
import zstandard
from hint_support import (COROUTINE, DIRECT, MAIN, THREE_SITES, UNTOUCHED, Hinted, flags, tally_of,
                          write)
from support import EXAMPLE, mpdata, mpdata_json, record, run

AUDIT = ["audit", "p.mpd", "compile.log", "link.log"]


def causes(report):
    return [(loss["cause"], loss["bytes"], loss["site"]["function"]) for loss in report["losses"]]


def forecast():
    return mpdata_json("audit", "p.mpd", "--forecast")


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


def test_what_code_without_debug_info_allocates_is_other_code():
    Path("other.cpp").write_text("void *pointer; void fill() { pointer = new char[7000]; }")
    run("clang++-22", "-O2", "-fno-omit-frame-pointer", "-c", "other.cpp")
    build = Hinted(write("void fill(); int main() { fill(); kept = new char[3000]; }"), "other.o")
    assert causes(build.audit()) == causes(forecast()) == [("other_code", 7000, "main")]
    assert build.arrived == forecast()["totals"]["cold_bytes_hinted"] == 3000


def test_a_stack_that_busy_data_continues_is_shadowed():
    build = Hinted(write("""#include <pthread.h>
        CALL void *work(void *size) { return kept = new char[(size_t)size]; }
        int main() {
            pthread_t thread;
            pthread_create(&thread, nullptr, work, (void *)7000);
            pthread_join(thread, nullptr);
            use((char *)work((void *)64));
        }"""))
    assert build.arrived == 0
    for report in build.audit(), forecast():
        assert ("shadowed", 7000, "_Z4workPv") in causes(report)


def test_an_indirect_call_is_the_cause_if_the_profile_names_no_targets():
    build = Hinted(write("""
        template <int N> CALL char *make(int size) { return new char[size]; }
        char *(*volatile pointers[])(int) = {make<0>, make<1>};
        int turn;
        CALL char *ask(int size) { return (char *)(kept = pointers[turn++ % 2](size)); }
        #define MAKE ask""" + MAIN))
    assert build.arrived == 100000
    mpdata("merge", "p.mpd", "--tune", "--for-clang", 20, "-o", "p.memprofdata")
    build.rebuild("p.cpp")
    losses = build.audit()["losses"]
    assert build.arrived == 0
    assert [(loss["cause"], loss["bytes"], loss["obstacle"]["function"]) for loss in losses] == [
        ("indirect", 50000, "_Z3aski")] * 2


def test_calls_that_the_optimiser_merged_have_no_line():
    source = DIRECT + """
        volatile bool is_small;
        CALL char *choose(int size) {
            char *block;
            if (is_small)
                block = make(1);
            else
                block = make(size);
            kept = block;
            return block;
        }
        #undef MAKE
        #define MAKE choose""" + MAIN
    build = Hinted(write(source))
    [loss] = build.audit()["losses"]
    assert (build.arrived, loss["cause"], loss["bytes"]) == (0, "no_line", 100000)
    assert loss["obstacle"]["function"] == "_Z6choosei"
    assert forecast()["totals"]["cold_bytes_unconfirmed"] == 100000
    cured = source.replace("CALL char *make", "[[clang::nomerge]] CALL char *make")
    assert Hinted(write(cured)).arrived == 100000


def test_a_coroutine_is_lost_without_tuning():
    build = Hinted(write(COROUTINE), options=["-O2", "-std=c++20"], merge=[])
    assert build.arrived == 0
    assert causes(build.audit())[0][:2] == ("coroutine", 100000)


def test_a_caller_that_is_compiled_without_the_profile_is_unexplained():
    Path("callers.cpp").write_text("""#define CALL [[gnu::noinline]]
        char *make(int); void use(char *); extern void *volatile kept;
        #define MAKE make""" + MAIN)
    build = Hinted(write(DIRECT), "callers.cpp")
    run("clang++-22", "-O2", "-c", "callers.cpp")
    build.rebuild("p.cpp", "callers.o")
    assert (build.arrived, causes(build.audit())) == (0, [("unexplained", 100000, "_Z4makei")])


def test_the_cure_for_a_caller_in_another_binary_is_given():
    Path("callers.cpp").write_text("""#define CALL [[gnu::noinline]]
        char *make(int); void use(char *); extern void *volatile kept;
        #define MAKE make""" + MAIN)
    assert Hinted(write(DIRECT), "callers.cpp").arrived == 100000
    options = ["-O2", *flags("compile", "p.memprofdata", "--audit"), *flags("link", "--audit")]
    log = run("clang++-22", *options, "-fPIC", "-shared", "p.cpp", "-o", "libp.so").stderr
    log += run("clang++-22", *options, "callers.cpp", "./libp.so", "-o", "hinted").stderr
    assert tally_of("./hinted") == 0
    [loss] = mpdata_json("audit", "p.mpd", "-", input=log)["losses"]
    assert loss["bytes"] == 100000 and "in another binary, link statically" in loss["cure"]


@pytest.mark.unsanitized
def test_recorded_bytes_without_debug_info_are_not_left_out():
    run("clang++-22", "-O2", *flags("instrument", "--record"), write(DIRECT + MAIN), "-o", "prog")
    mpdata("record", "-o", "p.mpd", "./prog")
    totals = forecast()["totals"]
    assert totals["unattributed_bytes"] > 70000  # libstdc++'s reserve for exceptions
    assert totals["bytes"] + totals["unattributed_bytes"] == sum(
        row["bytes"] for row in mpdata_json("top", "p.mpd", "-n", 0)["rows"])


@pytest.mark.parametrize("attribute, call, cause", [
    ("[[clang::no_builtin]]", "new char[7000]", "no_builtin"),
    ("", "::operator new(7000)", "by name")])
def test_one_call_that_drops_its_hint_does_not_condemn_the_file(attribute, call, cause):
    build = Hinted(write(f"""{attribute} CALL void fill() {{ kept = {call}; }}
        int main() {{ fill(); kept = new char[3000]; }}"""))
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 3000
    assert causes(build.audit()) == [("dropped", 7000, "_Z4fillv")]
    assert "no hint can arrive" not in Path("compile.log").read_text()
    assert re.search(f'dropped .*"p.cpp", line 9.*{cause}', Path("link.log").read_text())
    assert mpdata(*AUDIT, "--min-hinted", 30).stderr == ""
    assert "only 30.0%" in mpdata(*AUDIT, "--min-hinted", 31, status=3).stderr


def test_one_file_cannot_claim_the_hints_of_another_that_shares_an_inline_function():
    shared = "#include <vector>\n"
    Path("other.cpp").write_text(shared + "std::vector<char> t; void fill() { t.reserve(7000); }")
    build = Hinted(write(shared + """void fill(); std::vector<char> own;
        int main() { fill(); own.reserve(3000); kept = own.data(); }"""), "other.cpp")
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 10000
    run("clang++-22", "-O2", "-c", "other.cpp")
    build.rebuild("p.cpp", "other.o")
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 3000
    assert causes(build.audit()) == [("dropped", 7000, "_Z4fillv")]


def test_a_hint_is_borne_out_though_its_call_is_merged_or_its_caller_has_changed():
    Path("other.cpp").write_text("""char *make(int size) { return new char[size]; }
        char *make_other(int size) { return new char[size]; }""")
    source = """char *make(int), *make_other(int);
        volatile bool is_first = true;
        CALL void choose() { kept = is_first ? make(7000) : make_other(500); }
        int main() { choose(); is_first = false; choose(); kept = make(3000); }"""
    build = Hinted(write(source), "other.cpp")
    build.rebuild(write(source.replace("kept = make", "\n\nkept = make")), "other.cpp")
    code = run("llvm-objdump-22", "--disassemble-symbols=_Z6choosev", "hinted").stdout
    assert code.count("call") == 1
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 10500


def test_a_hint_is_borne_out_though_its_call_is_merged_with_a_busy_one():
    Path("other.cpp").write_text("""char *make(int size) { return new char[size]; }
        char *make_busy(int size) { return new char[size]; }""")
    build = Hinted(write("""char *make(int), *make_busy(int);
        volatile int wanted = 7000;
        volatile bool is_idle = true;
        CALL void choose() { int size = wanted; kept = is_idle ? make(size) : make_busy(size); }
        int main() { choose(); is_idle = false; wanted = 64; choose(); use((char *)kept); }"""),
                   "other.cpp", compiling=["-flto"], linking=["-flto"])
    code = run("llvm-objdump-22", "--disassemble-symbols=_Z6choosev", "hinted").stdout
    assert code.count("call") == 1
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 7000


def test_the_hints_of_global_initialisers_are_borne_out():
    build = Hinted(write("""void *volatile first = new char[7000];
        void *volatile second = new char[3000];
        int main() {}"""))
    assert build.arrived == build.audit()["totals"]["cold_bytes_hinted"] == 10000


def test_a_claim_for_code_that_the_link_discards_is_dropped():
    source = """char *make(int size) { return new char[size]; }
        int main() { kept = make(3000); }"""
    build = Hinted(write(source))
    build.rebuild(write(source.replace("kept = make", "\n\nkept = make")))
    assert (build.arrived, causes(build.audit())) == (0, [("dropped", 3000, "_Z4makei")])


def test_merge_says_what_share_can_be_hinted():
    source = write("""int main() { kept = malloc(7000);
        kept = new char[3000]; }""")
    run("clang++-22", "-O2", *flags("instrument"), source, "-o", "profiled")
    merge = ["merge", record(Path("profiled").resolve(), "raw"), "--profiled-binary", "profiled",
             "--thresholds", "auto", *UNTOUCHED]
    for name in "p.mpd", "p.memprofdata":
        assert re.search(r"warning: at most 30.0% of the cold bytes \(2.93 KiB\) can be hinted; "
                         "70.0% come from malloc", mpdata(*merge, "-o", name).stderr)
    assert causes(forecast()) == [("not_new", 7000, "main")]
    mpdata("audit", "p.mpd", "--forecast", "--min-hinted", 30)
    mpdata("audit", "p.mpd", "--forecast", "--min-hinted", 31, status=3)
    mpdata(*AUDIT, "--forecast", status=2)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory, before = tmp_path_factory.mktemp("hinted"), Path.cwd()
    os.chdir(directory)
    Hinted(write(THREE_SITES))
    os.chdir(before)
    return directory


@pytest.fixture
def logs(built):
    shutil.copytree(built, ".", dirs_exist_ok=True)
    return Path("compile.log").read_text() + Path("link.log").read_text()


@pytest.mark.parametrize("compiling, linking", [
    (["-fno-builtin"], []), (["-O0"], []), (["-fno-lto"], []),
    ([], ["-Wl,-mllvm,-supports-hot-cold-new=0"]), ([], ["-Wl,-mllvm,-optimize-hot-cold-new=0"]),
    ([], None)])
def test_the_gate_fails_whichever_step_loses_the_hints(logs, compiling, linking):
    link = [*flags("link", "--audit"), *linking] if linking is not None else ["-fuse-ld=lld"]
    log = run("clang++-22", "-O2", *flags("compile", "p.memprofdata", "--audit"), *compiling,
              "-c", "p.cpp").stderr
    log += run("clang++-22", "-O2", "p.o", *link, "-o", "hinted").stderr
    assert tally_of("./hinted") == 0
    mpdata("audit", "p.mpd", "-", "--min-hinted", 1, input=log, status=3)
    mpdata(*AUDIT, "--min-hinted", 1)
    assert "0.0% of the cold bytes arrived" in mpdata(*AUDIT, "--min-hinted", 1, "--run-report",
                                                      "tally", status=3).stderr


def test_a_warm_thinlto_cache_hides_no_hint_from_the_audit(logs):
    link = ["clang++-22", "-O2", "p.o", "-Wl,--thinlto-cache-dir=cache", *flags("link", "--audit")]
    run(*link)
    mpdata("audit", "p.mpd", "compile.log", "-", "--min-hinted", 100, input=run(*link).stderr)


def test_a_log_without_a_link_passes_the_gate_only_with_a_tally(logs):
    audit = ["audit", "p.mpd", "compile.log", "--min-hinted", 5]
    assert "no link in the log" in mpdata(*audit, status=3).stderr
    mpdata(*audit, "--run-report", "tally")


@pytest.mark.parametrize("tally, status", [
    ("hint 1: 94770 bytes", 0), ("hint 1: 94769 bytes\nhint 128: 99999 bytes", 3),
    ("hint 1: 50000 bytes\nhint 1: 50000 bytes", 0),
    ("hint 1: 105300 bytes\nin ordinary memory: 20000 bytes", 3)])
def test_the_gate_holds_the_tally_to_the_same_share(logs, tally, status):
    mpdata(*AUDIT, "--min-hinted", 90, "--run-report", "-", input=tally, status=status)


@pytest.mark.parametrize("option", ["-O0", "-fno-lto", "-ffreestanding"])
def test_a_file_that_has_no_hint_to_lose_gets_no_warning(logs, option):
    Path("other.c").write_text("int twice(int number) { return 2 * number; }")
    assert run("clang-22", "-O2", *flags("compile", "p.memprofdata", "--audit"), option, "-c",
               "other.c").stderr == ""


def test_a_hopeless_file_fails_the_gate_only_if_its_share_is_unknown(logs):
    warning = "mpdata plug-in: no hint can arrive from this file: -fno-builtin\n"
    mpdata("audit", "p.mpd", "-", "--min-hinted", 100, input=logs + warning)
    claims = re.sub("mpdata plug-in.*", "", logs)
    assert "has not checked" in mpdata("audit", "p.mpd", "-", "--min-hinted", 100,
                                       input=claims).stderr
    mpdata("audit", "p.mpd", "-", "--min-hinted", 1, input=claims + warning, status=3)


def noise():
    """Several chunks even when packed, in a line that is longer than any is kept."""
    return os.urandom(200000).hex().encode()


@pytest.mark.parametrize("save", [
    lambda data: gzip.compress(noise() + data),
    lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
    lambda data: zstandard.compress(noise() + b"\n" * 999999 + data),
    lambda data: zstandard.compress(data[:99]) + zstandard.compress(data[99:]),
    lambda data: data.replace(b"\n", b"\r"),
    lambda data: data.replace(b"\n", b"\x1b[0m \n"),
    lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    lambda data: data.decode().encode("utf-16-be"),
    lambda data: data.decode().encode("utf-32"),
    lambda data: gzip.compress(data[:99] + data[99:].decode().encode("utf-16-le"))])
def test_a_packed_or_wide_log_is_read(logs, save):
    Path("log").write_bytes(save(logs.encode()))
    assert Hinted.audit("log") == Hinted.audit()
    mpdata("audit", "p.mpd", "-", "--min-hinted", 100, input=Path("log").read_bytes(), text=False)


@pytest.mark.parametrize("save, cause", [
    (lzma.compress, "compressed with xz"), (bz2.compress, "compressed with bzip2"),
    (lambda data: gzip.compress(data)[:-20], "gzip data is cut short"),
    (lambda data: gzip.compress(data)[:-8] + bytes(8), "gzip data is damaged"),
    (lambda data: zstandard.compress(data)[:-9], "cut short"),
    (lambda data: zstandard.compress(data) + b"more text", "zstd data cannot be unpacked")])
def test_a_log_that_cannot_be_read_is_refused_with_its_cause(logs, save, cause):
    Path("log").write_bytes(save(logs.encode()))
    assert re.search(f"log: .*{cause}", mpdata("audit", "p.mpd", "log", status=1).stderr)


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


@pytest.mark.parametrize("option", ["-O0", "-fno-lto", "-fno-builtin"])
def test_an_option_that_defeats_hints_is_named_in_the_log_and_the_audit(logs, option):
    done = run("clang++-22", "-O2", "-Werror", *flags("compile", "p.memprofdata", "--audit"),
               option,
               "-c", "p.cpp")
    assert option[:2] in done.stderr.split("no hint can arrive")[1].splitlines()[0]
    audit = mpdata("audit", "p.mpd", "-", input=done.stderr)
    assert "from 1 file" in audit.stderr
    assert option != "-O0" or ("final code" in audit.stdout and "may have" not in audit.stdout)


def test_a_tally_tells_when_cold_blocks_were_not_kept_apart(logs):
    run("./hinted", env={"MPDATA_ALLOC": "report=tally", "LD_PRELOAD": "libc.so.6"})
    assert "in ordinary memory: 105300" in mpdata("audit", "p.mpd", "link.log", "--run-report",
                                                  "tally").stderr


def test_a_changed_source_is_unmatched(logs):
    Path("p.cpp").write_text(Path("p.cpp").read_text().replace("\nkept = new", "\n\nkept = new"))
    Path("compile.log").write_text(
        run("clang++-22", "-O2", *flags("compile", "p.memprofdata", "--audit"),
            "-c", "p.cpp").stderr)
    assert causes(Hinted.audit()) == [("unmatched", 300, "main")]
