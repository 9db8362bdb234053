"""Raw counters whose functions only the program's debug info or unloaded sections tell."""
import shutil
from pathlib import Path

import pytest
import yaml
from counter_support import PROGRAM, counted, counts, dump
from support import PROFDATA, mpdata, run

IR = ["-fprofile-generate", "-mllvm", "-disable-vp"]
COVERAGE = ["-fprofile-instr-generate", "-fcoverage-mapping"]
BY = {"binary-file": ["-mllvm", "-profile-correlate=binary"],
      "debug-info": ["-g", "-mllvm", "-profile-correlate=debug-info"]}


def merged(*arguments, **options):
    return mpdata("merge", "--text", *arguments, **options)


@pytest.mark.parametrize("way, flags", [
    ("binary-file", IR), ("binary-file", COVERAGE), ("binary-file", [*COVERAGE, "-fcoverage-mcdc"]),
    ("binary-file", [*IR, "-mllvm", "-pgo-block-coverage"]),
    ("binary-file", [*COVERAGE, "-ffunction-sections", "-fuse-ld=lld", "-Wl,--gc-sections"]),
    ("debug-info", IR), ("debug-info", COVERAGE), ("debug-info", [*IR, "-O2", "-gdwarf-4"]),
    ("debug-info", [*IR, "-gsplit-dwarf"]),
    ("debug-info", [*IR, "-gz", "-fuse-ld=lld", "-Wl,--gc-sections"]),
    ("debug-info", [*IR, "-mllvm", "-pgo-function-entry-coverage"]),
    ("debug-info", [*IR, "-mllvm", "-pgo-temporal-instrumentation"])],
    ids=lambda each: each if isinstance(each, str) else each[-1])
def test_the_counters_are_those_of_a_build_that_needs_no_correlation(way, flags):
    expected = dump(counted(*flags, name="whole"))
    done = merged(counted(*flags, *BY[way]), f"--{way}=prog")
    assert done.stdout == expected and "no function" not in done.stderr


@pytest.mark.parametrize("clang", [14, 16, 19])
def test_older_releases_correlate_as_their_own_tool_does(clang):
    raw = counted(*IR, "-g", "-mllvm", "-debug-info-correlate", clang=clang)
    run(f"llvm-profdata-{clang}", "merge", raw, "--debug-info=prog", "-o", "theirs")
    assert merged(raw, "--debug-info=prog").stdout == dump("theirs")


@pytest.mark.parametrize("way", BY)
def test_programs_and_libraries_are_found_by_build_id(way):
    """Both have the same inline function, and each directory also has a stripped copy."""
    shared = "inline int both(int n) { return n ? 1 : 2; }"
    Path("a.cpp").write_text(shared + "int a(int n) { return both(n); }")
    Path("b.cpp").write_text(shared + "int b(int n) { return both(n); }")
    Path("main.cpp").write_text("int a(int), b(int); int main() { return a(0) + b(1) - 3; }")
    Path("files/deep").mkdir(parents=True)
    flags = [*IR, *BY[way], "-Wl,--build-id"]
    run("clang++-22", *flags, "-shared", "-fPIC", "a.cpp", "b.cpp", "-o", "files/deep/l.so")
    run("clang++-22", *flags, "main.cpp", Path("files/deep/l.so").resolve(), "-o", "files/prog")
    run("llvm-strip-22", "files/prog", "-o", "files/a-stripped")
    run("files/a-stripped", env={"LLVM_PROFILE_FILE": "raw"})
    expected = {"main": [2], "_Z1ai": [2], "_Z1bi": [2], "_Z4bothi": [4, 2]}
    assert counts("raw", "raw", "--binary-dir=files") == expected
    assert counts("raw", "raw", "--profiled-binary=files/prog",
                  "--profiled-binary=files/deep/l.so") == expected
    assert "build id" in merged("raw", f"--{way}=files/prog", status=1).stderr


@pytest.mark.parametrize("version", [4, 5])
def test_probes_are_those_that_llvm_lists(version):
    Path("sub").mkdir()
    Path("sub/more.cpp").write_text("static int one() { return 1; }\nint more() { return one(); }")
    counted(*IR, *BY["debug-info"], f"-gdwarf-{version}", "sub/more.cpp")
    show = ["show", "--debug-info=prog", "--show-format=yaml"]
    assert yaml.safe_load(mpdata(*show).stdout) == yaml.safe_load(run(PROFDATA, *show).stdout)
    run("llvm-strip-22", "prog")
    assert "do not strip" in mpdata(*show, status=1).stderr


@pytest.mark.parametrize("way", BY)
def test_a_program_may_need_correlation_for_only_some_of_its_files(way):
    Path("more.cpp").write_text("int more(int n) { return n; }")
    run("clang++-22", *COVERAGE, *BY[way], "-c", "more.cpp")
    found = counts(counted(*COVERAGE, "more.o"), f"--{way}=prog")
    assert found["_Z4morei"] == [0] and found["main"][0] == 1


@pytest.mark.parametrize("runs", [False, True])
def test_counts_that_need_a_program_are_not_lost_in_silence(runs):
    Path("more.cpp").write_text("int more(int n) { return n; }" + "int first = more(1);" * runs)
    run("clang++-22", *COVERAGE, *BY["binary-file"], "-c", "more.cpp")
    raw = counted(*COVERAGE, "more.o")
    assert ("belong to no function" in merged(raw).stderr) == runs
    assert "warning" not in merged(raw, "--binary-file=prog").stderr


def test_the_first_input_does_not_decide_how_a_program_is_read_for_the_others():
    raw = counted(*IR, *BY["binary-file"])
    data = Path(raw).read_bytes()
    Path("narrow").write_bytes(data[:1] + b"R" + data[2:])  # the magic of 32 bits
    first, second = (merged(*inputs, "--binary-file=prog", "--failure-mode=all", "-j1", status=None)
                     for inputs in ([raw, "narrow"], ["narrow", raw]))
    assert (first.returncode, first.stdout) == (second.returncode, second.stdout)


def test_a_stripped_program_leads_to_its_debug_file():
    raw = counted(*IR, *BY["debug-info"])
    expected = dump(raw, "--debug-info=prog")
    run("objcopy", "--only-keep-debug", "prog", "prog.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", "prog")
    for path in "prog", "prog.debug":
        assert merged(raw, f"--debug-info={path}").stdout == expected


@pytest.mark.parametrize("way", BY)
def test_the_wrong_program_or_none_is_refused(way):
    raw = counted(*IR, *BY[way])
    assert "--profiled-binary" in merged(raw, status=1).stderr
    run("llvm-strip-22", "prog", "-o", "stripped")
    assert "before it was stripped" in merged(raw, f"--{way}=stripped", status=1).stderr
    Path("other.cpp").write_text(PROGRAM + "int more() { return 1; }")
    for build_id, cause in ("sha1", "which other is not"), ("none", "do not fit other"):
        run("clang++-22", *IR, *BY[way], "other.cpp", f"-Wl,--build-id={build_id}", "-o", "other")
        assert cause in merged(raw, f"--{way}=other", status=1).stderr
    shutil.copy("p.cpp", "no-elf")
    assert "not an ELF" in merged(raw, f"--{way}=no-elf", "--failure-mode=warn", status=1).stderr


def test_what_debug_info_cannot_tell_gets_a_warning():
    raw = counted(*COVERAGE, "-fcoverage-mcdc", *BY["debug-info"])
    assert "MC/DC bitmaps are left out" in merged(raw, "--debug-info=prog").stderr
    Path("bare.cpp").write_text("int bare(int n) { return n; }")
    run("clang++-22", *IR, *BY["debug-info"][1:], "-c", "bare.cpp")
    raw = counted(*IR, *BY["debug-info"], "bare.o")
    assert "1 counter " in merged(raw, "--debug-info=prog").stderr
