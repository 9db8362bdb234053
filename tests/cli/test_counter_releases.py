"""Counters of every release and machine, in and out."""
import dataclasses
import itertools
import struct
from pathlib import Path

import pytest
from counter_files import Function, indexed_profile, raw_profile
from counter_support import counted, counts, dump, text
from support import mpdata, run

FUNCTIONS = [Function("main", 0x0102030405060708, [1, 2**40 + 3, 0], [(2, 7), (1, 300)]),
             Function("file.c;helper", 5, [300], bitmap=b"\x01\x80\x7f"),
             Function("other", 6, [7, 0x0807060504], [(0, 1)], b"\x02")]
NARROW = [0x0fedcba987654321 + (number << 20) for number in range(8)]
WIDE = 0x1fedcba987654321


def as_text(functions):
    def calls(function):
        return [1, 0, 1, len(function.calls),
                *(f"{functions[to].name}:{count}" for to, count in function.calls)]

    return dump(text("expected", *(
        (each.name, each.hash, each.counts,
         *[f"${len(each.bitmap)}", *each.bitmap] * bool(each.bitmap),
         *calls(each) * bool(each.calls)) for each in functions)))


def without(functions, **fields):
    return [dataclasses.replace(function, **fields) for function in functions]


@pytest.mark.parametrize("version", range(5, 12))
def test_raw_files_of_each_order_width_and_system(version):
    functions = FUNCTIONS if version >= 9 else without(FUNCTIONS, bitmap=b"")
    expected = as_text(functions)
    for order, width, system in itertools.product("<>", (4, 8), ("linux", "windows", "macos")):
        profile = raw_profile(functions, version, order, width, system=system,
                              build_id=b"\x0a" * 20)
        Path("raw").write_bytes(profile)
        assert mpdata("merge", "--text", "raw").stdout == expected, (order, width, system)
        if version == 10:
            assert dump("raw") == expected, (order, width, system)
    Path("raw").write_bytes(profile + bytes(16) + profile)
    assert counts("raw")["other"] == [14, 2 * 0x0807060504]


@pytest.mark.parametrize("version", [4, 12])
def test_an_unknown_raw_version_is_named(version):
    Path("raw").write_bytes(raw_profile(FUNCTIONS, version))
    assert f"version {version} is not" in mpdata("merge", "--text", "raw", status=1).stderr


@pytest.mark.parametrize("version", range(1, 7))
def test_old_indexed_files(version):
    Path("old").write_bytes(indexed_profile(FUNCTIONS, version))
    functions = without(FUNCTIONS, bitmap=b"", **({} if version >= 3 else {"calls": []}))
    assert mpdata("merge", "--text", "old").stdout == dump("old") == as_text(functions)
    Path("old").write_bytes(indexed_profile(FUNCTIONS, version, flags=0))
    assert "clang before 12" in mpdata("merge", "old", "-o", "out").stderr
    assert dump("out") == dump("old")


def container(path):
    return struct.unpack_from("<I", Path(path).read_bytes(), 8)[0]


@pytest.mark.parametrize("clang", [14, 16, 19, 22])
def test_for_clang_writes_the_container_of_that_release(clang):
    raw = counted("-fprofile-generate")
    mpdata("merge", raw, "--for-clang", clang, "-o", "ours")
    peer = f"llvm-profdata-{clang}"
    run(peer, "merge", "ours", "-o", "theirs")
    assert container("ours") == container("theirs") and dump("theirs") == dump(raw)


@pytest.mark.parametrize("clang", [0, 14, 16])
def test_binary_ids_are_not_left_out_in_silence(clang):
    Path("raw").write_bytes(raw_profile(without(FUNCTIONS, bitmap=b""), 8, build_id=b"\x0a" * 20))
    done = mpdata("merge", "raw", *["--for-clang", clang] * bool(clang), "-o", "out")
    assert ("binary ids are left out" in done.stderr) == (clang != 16)
    assert (b"\x0a" * 20 in Path("out").read_bytes()) == (clang == 16)


def test_clang_14_gets_no_heap_data_and_13_nothing(small):
    path = text("p", ("f", 1, [1]))
    for arguments, cause in ([small.mpd, "--for-clang=15"], "16"), (["--for-clang=13"], "14"):
        done = mpdata("merge", path, *arguments, "-o", "out.profdata", status=None)
        assert done.returncode and cause in done.stderr


@pytest.mark.parametrize("more, expected", [
    ([], 7), (["$1", 3], 11), ([1, 2, 1, 1, "_ZTV1A:3"], 12)])
def test_text_gets_the_oldest_container_that_holds_it(more, expected):
    assert mpdata("merge", "-q", text("p", ("f", 1, [1], *more)), "-o", "out").stderr == ""
    assert container("out") == expected and dump("out") == dump("p")


def front_end(name, *hashes):
    functions = [Function(f"{name}{number}", each, [1]) for number, each in enumerate(hashes)]
    Path(name).write_bytes(raw_profile(functions, 10, flags=0))
    return name


@pytest.mark.parametrize("inputs, clang, expected, warning", [
    ([[24]], 0, 12, ""),
    ([[WIDE, *NARROW]], 0, 12, ""),
    ([[WIDE]], 22, 12, ""),
    ([NARROW], 0, 13, ""),
    ([NARROW[:4], NARROW[4:]], 0, 13, ""),
    ([NARROW], 19, 12, "of clang 22 or later"),
    ([NARROW[:7]], 0, 12, "--for-clang"),
    ([NARROW[:1] * 9], 0, 12, "--for-clang"),
    ([NARROW[:1]], 19, 12, ""),
    ([NARROW[:1]], 22, 13, ""),
    ([[WIDE], NARROW], 0, 12, "--for-clang"),
    ([[WIDE], NARROW[:1]], 0, 12, "--for-clang"),
    ([[WIDE], NARROW[:1]], 19, 12, ""),
    ([[WIDE], NARROW], 22, 13, "functions of the former")])
def test_the_release_is_never_guessed_in_silence(inputs, clang, expected, warning):
    paths = [front_end(f"in{number}", *hashes) for number, hashes in enumerate(inputs)]
    release = [f"--for-clang={clang}"] * bool(clang)
    said = mpdata("merge", "-q", *paths, *release, "-o", "out").stderr
    assert container("out") == expected
    assert "warning" in said and warning in said if warning else said == ""


def long_function(branches):
    return "int work(int x) { " + "if (x > 1) x--; " * branches + """return x; }
int main(int count, char **words) { return work(count) != 1; }"""


@pytest.mark.parametrize("clang", [14, 19, 22])
def test_coverage_of_a_small_program_needs_no_option(clang):
    """With 32 branches, the hash of releases before 22 happens to look like that of 22."""
    Path("a.c").write_text(long_function(32))
    run(f"clang-{clang}", "-fprofile-instr-generate", "-fcoverage-mapping", "a.c", "-o", "a")
    run("./a", env={"LLVM_PROFILE_FILE": "raw"})
    mpdata("merge", "--sparse", "raw", "-o", "ours")
    run(f"llvm-profdata-{clang}", "merge", "--sparse", "raw", "-o", "theirs")
    ours, theirs = (run(f"llvm-cov-{clang}", "export", "a", f"-instr-profile={whose}").stdout
                    for whose in ("ours", "theirs"))
    assert ours == theirs and '"covered":2' in ours


def test_clang_22_takes_its_fresh_counts_beside_older_ones_once_it_is_named():
    Path("a.c").write_text(long_function(20))
    for clang in 19, 22:
        run(f"clang-{clang}", "-fprofile-instr-generate", "a.c", "-o", "a")
        run("./a", env={"LLVM_PROFILE_FILE": f"{clang}.raw"})
    inputs = ["19.raw", "--weighted-input=1000,22.raw", "-o", "out"]
    assert "--for-clang" in mpdata("merge", *inputs).stderr
    mpdata("merge", *inputs, "--for-clang=22")
    module = run("clang-22", "-fprofile-instr-use=out", "-S", "-emit-llvm", "a.c", "-o-").stdout
    assert '"function_entry_count", i64 1000}' in module


def test_a_wrapped_counter_costs_its_function_when_bad_inputs_are_skipped():
    Path("good").write_bytes(raw_profile(FUNCTIONS, 10))
    wrapped = dataclasses.replace(FUNCTIONS[1], counts=[2**64 - 7])
    Path("bad").write_bytes(raw_profile([FUNCTIONS[0], wrapped, FUNCTIONS[2]], 10))
    assert "of file.c;helper" in mpdata("merge", "good", "bad", "-o", "out", status=1).stderr
    for mode in "all", "warn":
        done = mpdata("merge", "good", "bad", f"--failure-mode={mode}", "--text")
        assert "warning: bad: file.c;helper" in done.stderr
        assert done.stdout == as_text([
            dataclasses.replace(each, counts=[count * times for count in each.counts],
                                calls=[(to, 2 * count) for to, count in each.calls])
            for each, times in zip(FUNCTIONS, (2, 1, 2))])
    assert str(2**64 - 7) in mpdata("show", "bad", "--all-functions", "--counts").stdout


def test_a_library_that_wrote_over_its_programs_profile_is_named_as_the_cause():
    Path("lib.c").write_text("int helper(int x) { return x & 1 ? x * 3 : x / 2; }")
    Path("prog.c").write_text("""int helper(int); int down(int x) { return x - 1; }
        int pick(int a, int b) { return a && b; } int main(void) { pick(1, down(helper(2))); }""")
    flags = ["-fprofile-instr-generate", "-fcoverage-mapping", "-fprofile-continuous"]
    run("clang-22", *flags, "-fPIC", "-shared", "lib.c", "-o", "lib.so", "-Wl,--build-id")
    run("clang-22", *flags, "prog.c", "./lib.so", "-Wl,--build-id", "-o", "prog")
    run("./prog", env={"LLVM_PROFILE_FILE": "run%c.profraw"})
    assert "add %m" in mpdata("merge", "run.profraw", "-o", "out", status=1).stderr
