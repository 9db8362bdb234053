"""Called as llvm-profdata, mpdata takes LLVM's defaults; under its own name, it keeps its own."""
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import (CORPUS, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, MPDATA, PROFDATA, Profiled, mpdata,
                     mpdata_json, run)

COUNTERS = ":ir\nf\n1\n2\n30\n10\n"
SAMPLES = "f:9:1\n 1: 9\n"
LLVM_MAGIC = b"\xfflprofi\x81"


@pytest.fixture(autouse=True)
def some_counters(in_empty_directory):
    Path("one").write_text(COUNTERS)


def linked(*arguments, name="llvm-profdata", **options):
    link = Path(name).absolute()
    if not link.exists():
        link.symlink_to(MPDATA)
    return run(link, *arguments, **options)


def dump(*names):
    return run(PROFDATA, "merge", "--text", *names).stdout


def raw_counters(clang=22, flags=("-fprofile-generate",)):
    Path("p.c").write_text("int main(int n, char **words) { return n > 5; }")
    run(f"clang-{clang}", *flags, "p.c", "-o", "prog")
    run("./prog", env={"LLVM_PROFILE_FILE": "run.profraw"})
    return "run.profraw"


@pytest.mark.parametrize("name", ["out", "out.mpd", "out.yaml", "out.proftext"])
@pytest.mark.parametrize("source", ["one", EXAMPLE])
def test_any_output_gets_llvms_format_in_silence(source, name):
    assert linked("merge", source, "-o", name).stderr == ""
    assert Path(name).read_bytes().startswith(LLVM_MAGIC)
    assert linked("merge", source, text=False).stdout == Path(name).read_bytes()


def test_its_own_name_keeps_its_own_defaults():
    assert "merged 1 input" in mpdata("merge", EXAMPLE, "-o", "out").stderr
    assert not Path("out").read_bytes().startswith(LLVM_MAGIC)
    Path("empty").touch()
    mpdata("merge", "one", "empty", "-o", "x", status=1)
    mpdata("merge", "one", status=2)
    assert "Top 10 " in mpdata("show", "one", "--topn=010").stdout
    assert mpdata("merge", "one", "--text", "--binary").stdout == dump("one")


def test_counters_come_before_heap_data():
    linked("merge", "one", EXAMPLE, "-o", "both")
    assert linked("show", "both").stdout == run(PROFDATA, "show", "one").stdout
    assert "Edge profile overlap: 100.000%" in linked("overlap", "both", "one").stdout
    done = linked("merge", "--text", "both")
    assert done.stdout == dump("one") and "heap data is left out" in done.stderr
    assert "HeapProfileRecords" in linked("merge", "--text", EXAMPLE).stdout
    assert "--memory" in linked("show", EXAMPLE).stderr
    assert "heap profile" in mpdata("show", "both").stdout
    assert mpdata("overlap", "both", "both").stdout.startswith("Cold overlap")
    assert "Edge profile" in mpdata("overlap", "both", "one", "--instr").stdout


def test_empty_files_are_skipped_with_a_warning():
    Path("killed.profraw").touch()
    assert "warning: skipped killed" in linked("merge", "killed.profraw", "one", "-o", "x").stderr
    assert dump("x") == dump("one")
    linked("merge", "killed.profraw", "-o", "x")
    assert "Total functions: 0" in run(PROFDATA, "show", "x").stdout


def test_only_a_file_of_no_bytes_is_too_empty_to_show():
    Path("comments").write_text("# nothing\n")
    assert linked("show", "comments").stdout == run(PROFDATA, "show", "comments").stdout
    Path("empty").touch()
    run(PROFDATA, "show", "empty", status=1)
    linked("show", "empty", status=1)


def test_heap_data_gets_llvms_default_version_unless_that_loses_data(small):
    def version(*arguments, **options):
        assert linked("merge", *arguments, "-o", "out", **options).stderr == ""
        return mpdata_json("show", "out")["format_version"]

    assert version(*small.input) == version("out") == version(*small.input, "one") == 3
    assert version(*small.input, name="llvm-profdata-22") == version("out") == version(EXAMPLE) == 4


@pytest.mark.parametrize("release, flag", [(16, "-fprofile-use"), (19, "-fmemory-profile-use")])
def test_an_older_clang_reads_its_own_heap_data(tmp_path, release, flag):
    linked("merge", *Profiled(tmp_path, "-no-pie", clang=release).input, "-o", "out")
    module = run(f"clang++-{release}", *FRAME_FLAGS, *DEBUG_FLAGS, f"{flag}=out", "-S",
                 "-emit-llvm", CORPUS / "small.cpp", "-o", "-").stdout
    assert '"memprof"=' in module


@pytest.mark.parametrize("release", [14, 16, 19, 22])
def test_the_name_says_which_release_reads_the_output(release):
    name = f"llvm-profdata-{release}"
    linked("merge", raw_counters(), "-o", "out", name=name)
    run(name, "merge", "one", "-o", "theirs")
    assert Path("out").read_bytes()[:12] == Path("theirs").read_bytes()[:12]
    assert "Total functions: 1" in run(name, "show", "out").stdout
    assert f"LLVM version {release}." in linked("--version", name=name).stdout
    linked("merge", "one", "--for-clang=14", "-o", "out", name=name)
    assert Path("out").read_bytes()[8] == 7


def test_releases_beyond_the_known_ones():
    assert linked("merge", "one", "-o", "out", name="llvm-profdata-31").stderr == ""
    assert "clang 11" in linked("merge", "one", "-o", "out", name="llvm-profdata-11").stderr


def test_bad_usage_has_llvms_status():
    for words in [], ["merge"], ["merge", "--no-such-option"], ["overlap", "one"]:
        run(PROFDATA, *words, status=1)
        linked(*words, status=1)


def test_options_may_be_spelled_in_llvms_ways():
    shutil.copy("one", "two words")
    shutil.copy("one", "-dash")
    Path("inner").write_text("'two words' two\\ words\r\n-weighted-input \"2,one\"\n")
    Path("outer").write_text("merge -output=out -sparse=True\n@inner -num-threads 0x1\n")
    run(PROFDATA, "@outer", "--", "-dash")
    Path("out").rename("theirs")
    linked("@outer", "--", "-dash")
    assert dump("out") == dump("theirs") == dump("--weighted-input=5,one")


def test_a_directory_is_read_as_llvm_reads_it():
    Path("runs").mkdir()
    shutil.copy("one", "runs/.hidden")
    shutil.copy("one", "runs/total")
    linked("merge", "runs", "-o", "runs/total")
    assert dump("runs/total") == dump("one", "one")


def test_counters_are_converted_in_place_but_never_just_replaced():
    raw = raw_counters()
    expected = dump(raw)
    mpdata("merge", raw, "-o", raw, status=1)
    linked("merge", "one", "-o", raw, status=1)
    for options in [], ["--text"], []:
        linked("merge", raw, *options, "-o", raw)
        assert dump(raw) == expected


@pytest.mark.parametrize("output", [[], ["-o", "/dev/stdout"]])
def test_samples_are_not_appended_to_their_input(output):
    Path("samples").write_text(SAMPLES)
    run("sh", "-c", '"$@" >> samples', "sh", MPDATA, "merge", "samples", "--text", *output,
        status=1)
    assert Path("samples").read_text() == SAMPLES
    mpdata("merge", "samples", "samples", "--text", "-o", "samples")
    assert Path("samples").read_text() == "f:18:2\n 1: 18\n"


@pytest.mark.parametrize("tool", [mpdata, linked])
def test_a_stray_sample_profile_does_not_cost_the_other_inputs(tool):
    Path("stray").write_text(SAMPLES)
    skipping = "merge", "--text", "--failure-mode=all"
    done = tool(*skipping, "stray", "one")
    assert done.stdout == dump("one") and "--sample takes those" in done.stderr
    assert tool(*skipping, "stray", "one", "--sample").stdout == SAMPLES
    assert tool(*skipping, "missing", "stray").stdout == SAMPLES


@pytest.mark.parametrize("words", ["merge --text traced", "merge --text samples", "order traced",
                                   "show --text --all-functions traced"])
def test_names_are_escaped_only_on_a_terminal(words):
    name = "f\033[2J"
    Path("traced").write_text(f":ir\n:temporal_prof_traces\n1\n1\n1\n{name}\n{name}\n1\n1\n3\n")
    Path("samples").write_text(f"{name}:9:1\n 1: 9\n")
    exact = mpdata(*words.split()).stdout
    assert name in exact
    ours, theirs = pty.openpty()
    subprocess.run([MPDATA, *words.split(), "-q"], stdout=theirs, check=True)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert shown.decode() == exact.replace("\033", "\\x1b").replace("\n", "\r\n") + "END"


@pytest.mark.parametrize("option", ["-f", "-r", "--profiled-binary", "--debug-info",
                                    "--supplement-instr-with-sample"])
def test_an_empty_file_name_is_no_option(option):
    done = linked("merge", "--text", option, "", "one")
    assert (done.stdout, done.stderr) == (dump(option, "", "one"), "")


def test_only_its_own_name_has_comments_in_a_file_of_arguments():
    shutil.copy("one", "#1")
    Path("words").write_text("one #1")
    assert linked("merge", "--text", "@words").stdout == dump("@words") == dump("one", "one")
    assert mpdata("merge", "--text", "@words").stdout == dump("one")


def test_the_first_number_of_the_version_is_llvms():
    for words in ["--version"], ["merge", "--version"], ["show", "-version"]:
        assert re.search(r"\d+", linked(*words, name="llvm-profdata-19").stdout)[0] == "19"
    mpdata("merge", EXAMPLE, "--version", "3", "-o", "out")
    assert mpdata_json("show", "out")["format_version"] == 3


def test_options_without_effect_are_not_silent():
    for option in "--tune", "--thresholds=auto", "--memprof-random-hotness":
        assert "no effect on counters" in linked("merge", "one", option, "-o", "out").stderr
    assert "absent: cannot open" in linked("merge", "one", "--binary-file=absent", status=1).stderr
    assert "no effect without --memory" in mpdata("show", EXAMPLE, "--show-format=yaml").stderr
    done = linked("show", EXAMPLE, "--memory", "--topn=1")
    assert done.stdout == linked("show", EXAMPLE, "--memory").stdout and "--topn" in done.stderr


def test_a_pipe_of_samples_is_told_by_its_content():
    assert mpdata("merge", "-", "--text", input=SAMPLES).stdout == SAMPLES
    assert "Function: f" in mpdata("show", input=SAMPLES).stdout
    script = '"$0" merge --text <(printf "$1") <(printf "$1")'
    assert run("bash", "-c", script, MPDATA, SAMPLES).stdout == "f:18:2\n 1: 18\n"
    assert mpdata("merge", "-", "--text", input=COUNTERS).stdout == dump("one")


def test_a_remapping_file_reads_alike_however_it_was_saved():
    for text in "f g\n", "\ufefff g", "# note\r\n\r\nf\tg \r\n":
        Path("names").write_bytes(text.encode())
        assert "\ng\n" in mpdata("merge", "one", "-r", "names", "--text").stdout
    Path("names").write_text("f g\nf h\n")
    done = mpdata("merge", "one", "-r", "names", "--text")
    assert "\ng\n" in done.stdout and "several new names" in done.stderr
    Path("names").write_text("f g\nalone\n")
    assert "names: line 2" in mpdata("merge", "one", "-r", "names", "--text", status=1).stderr
    assert "regular expression" in mpdata("merge", "one", "--function=(", "--text", status=2).stderr


def test_under_its_own_name_an_overlap_is_of_one_kind_and_has_a_gate():
    Path("cs").write_text(f":csir\nf\n1\n1\n40\nf\n{2**60 + 1}\n1\n20\n")
    assert "overlap: 100.000%" in mpdata("overlap", "cs", "cs").stdout
    done = linked("overlap", "cs", "cs")
    assert "overlap: 150.000%" in done.stdout and "alone gives 100.000%" in done.stderr
    Path("two").write_text(":ir\nf\n1\n2\n10\n30\n")
    mpdata("overlap", "one", "two", "--min-overlap=50")
    assert "50.000%" in mpdata("overlap", "one", "two", "--min-overlap=51", status=3).stdout
    mpdata("overlap", "one", "two", "--format=json", status=2)
    assert "no counters" in mpdata("overlap", "one", EXAMPLE, status=1).stderr


def test_json_has_cutoffs_and_traces():
    Path("traced").write_text(":ir\n:temporal_prof_traces\n1\n4\n3\nf\nf\n1\n2\n30\n10\n")
    pgo = mpdata_json("show", "traced", "--temporal-profile-traces",
                      "--detailed-summary-cutoffs=900000")["pgo"]
    assert pgo["cutoffs"] == [{"cutoff": 900000, "min_count": 10, "blocks": 2}]
    assert (pgo["traces_seen"], pgo["traces"]) == (4, [{"weight": 3, "functions": ["f"]}])
    mpdata("show", "one", "--detailed-summary-cutoffs=1000001", status=2)


def test_the_version_names_each_kind_of_profile():
    reads, writes = mpdata("--version").stdout.split("writes:")
    assert all(kind in part for kind in (".mpd", "counters", "samples") for part in (reads, writes))
    oldest, newest = map(int, re.search(r"counters: LLVM indexed (\d+)-(\d+)", writes).groups())
    written = [mpdata("merge", "one", "--format=llvm", f"--for-clang={release}",
                      text=False).stdout[8] for release in range(14, 30)]
    assert (min(written), max(written)) == (oldest, newest)


@pytest.mark.unsanitized
def test_the_installed_links_serve_a_script(installed):
    raw = raw_counters(flags=["-fprofile-instr-generate", "-fcoverage-mapping"])
    script = (f"llvm-profdata --version && llvm-profdata-22 merge -sparse {raw} -o p.profdata && "
              "llvm-cov-22 report prog -instr-profile=p.profdata")
    done = run("sh", "-c", script,
               env={"PATH": f"{installed}/libexec/mpdata/bin:{os.environ['PATH']}"})
    assert "\nmpdata " in done.stdout and "100.00%" in done.stdout
