"""PGO and coverage counters, against llvm-profdata, llvm-cov and clang."""
import itertools
import random
from pathlib import Path

import pytest
from counter_kinds import KINDS, compare
from counter_support import PROGRAM, counted, counts, dump, text
from support import (CORPUS, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, MPDATA, PROFDATA, mpdata,
                     mpdata_json, need, run, summary)


@pytest.mark.parametrize("clang, kind", [(clang, name) for clang in (14, 16, 19, 22)
                                         for name, kind in KINDS.items() if clang >= kind.since])
def test_each_kind_equals_llvms(clang, kind):
    need(f"clang-{clang}")
    Path("p.cpp").write_text(PROGRAM)
    compare(MPDATA, clang, KINDS[kind], ["p.cpp"], [], [["1"], ["40"], ["333"]])


def test_one_merge_serves_both_options_of_clang(small):
    source = CORPUS / "small.cpp"
    run("clang++-22", *FRAME_FLAGS, "-fprofile-generate", source, "-o", "counted")
    run("./counted", env={"LLVM_PROFILE_FILE": "run.profraw"})
    Path("run.proftext").write_text(dump("run.profraw"))
    for tuning in [], ["--tune"]:
        mpdata("merge", "run.profraw", "run.proftext", *small.input, *tuning, "-o", "both.profdata")
        assert dump("both.profdata") == dump("run.profraw", "run.proftext")
        module = run("clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, "-Werror",
                     "-fprofile-use=both.profdata",
                     "-fmemory-profile-use=both.profdata", "-S", "-emit-llvm", "-o-", source).stdout
        assert '"function_entry_count", i64 2}' in module and '"memprof"="cold"' in module
    mpdata("merge", "both.profdata", "both.profdata", "-o", "both.profdata")
    assert summary("both.profdata")["cold_bytes"] == 2 * 1376256
    assert dump("both.profdata") == dump("--weighted-input=4,run.profraw")
    assert "Instrumentation level: IR" in mpdata("show", "--instr", "both.profdata").stdout
    assert "version: 12" in mpdata("show", "--instr", "--profile-version", "both.profdata").stdout
    assert {"summary", "pgo"} <= mpdata_json("show", "--counts", "both.profdata").keys()


def test_a_file_holds_the_profiles_of_a_program_and_its_library():
    Path("library.c").write_text("int twice(int n) { return n ? 2 * n : 0; }")
    Path("main.c").write_text("int twice(int); int main() { return twice(0); }")
    run("clang-22", "-fprofile-instr-generate", "-shared", "-fPIC", "library.c", "-o", "l.so")
    run("clang-22", "-fprofile-instr-generate", "main.c", Path("l.so").resolve(), "-o", "prog")
    run("./prog", env={"LLVM_PROFILE_FILE": "run.profraw"})
    assert counts("run.profraw") == {"main": [1], "twice": [1, 0]}


@pytest.mark.threads
def test_order_grouping_and_threads_change_no_byte():
    dice = random.Random(1)

    def record():
        sizes = [f"{size}:{dice.randrange(1, 4)}" for size in dice.sample(range(6), 3)]
        return (f"f{dice.randrange(5)}", dice.randrange(2),
                [dice.randrange(9) for _ in range(dice.choice([2, 2, 3]))], 1, 1, 1, 3, *sizes)

    inputs = [text(f"{number}.proftext", *(record() for _ in range(9))) for number in range(6)]

    def merged(*arguments):
        return mpdata("merge", *arguments, "--format=llvm", text=False).stdout

    expected = merged(*inputs, "-j1")
    for threads in 2, 3, 5:
        dice.shuffle(inputs)
        Path("part").write_bytes(merged(*inputs[:threads]))
        assert merged(*inputs, f"-j{threads}") == merged(*inputs[threads:], "part") == expected


def test_weights_lists_directories_sparse_and_failure_modes():
    Path("runs").mkdir()
    one = text("runs/a", ("f", 1, [1, 2]), ("idle", 1, [0]))
    Path("list").write_text(f"3,{one}\n")
    assert counts("runs", "-f", "list", f"--weighted-input=10,{one}") == {
        "f": [14, 28], "idle": [0]}
    assert counts("runs", "--sparse") == {"f": [1, 2]}
    Path("runs/b").write_text(":ir\nf\n1\n2\n100\n100\ng\n1\n2\n5\n")
    assert "runs/b: line" in mpdata("merge", "runs", "-o", "out.profdata", status=1).stderr
    assert counts("runs", "--failure-mode=all")["f"] == [1, 2]


def test_mismatches_and_overflow_are_treated_as_llvm_treats_them():
    first = text("a", ("f", 1, [1, 2]), ("g", 1, [2**63]))
    second = text("b", ("f", 1, [7]), ("f", 2, [5]), ("g", 1, [2**63]))
    messages = mpdata("merge", first, second, "-o", "out.profdata").stderr
    assert "b: f: counter mismatch" in messages and "g: counter overflow" in messages
    assert dump("out.profdata") == dump(first, second, "-j", "1")
    front_end = text("c", ("f", 1, [1]), flags=":fe\n")
    assert "cannot be merged" in mpdata("merge", first, front_end, "-o", "x", status=1).stderr


def test_a_count_above_the_cap_stays_until_it_is_added_to():
    high, idle = text("a", ("f", 1, [1, 2**64 - 1])), text("b", ("f", 1, [0, 0]))
    run(PROFDATA, "merge", idle, "-o", idle)
    for inputs in [high], [high, idle], [idle, high]:
        assert mpdata("merge", "--text", "-j1", *inputs).stdout == dump(*inputs)


def test_unknown_targets_pair_up_by_count_where_llvm_goes_by_order():
    inputs = [text(f"{a}", ("f", 1, [9], 1, 0, 1, 3, f"** External Symbol **:{a}", "f:1",
                            f"** External Symbol **:{b}")) for a, b in ((1, 20), (300, 4))]
    for order in inputs, inputs[::-1]:
        assert mpdata("merge", "--text", *order).stdout == dump("-j", "1", *inputs)
    assert "**:320" in dump("-j", "1", *inputs) and "**:301" in dump("-j", "1", *inputs[::-1])


def test_the_name_of_the_output_picks_its_format(small):
    raw = counted("-fprofile-generate")
    mpdata("merge", raw, "-o", "plain")
    mpdata("merge", raw, "-o", "out.proftext")
    assert dump("plain") == Path("out.proftext").read_text() == dump(raw)
    assert mpdata("merge", "--text", raw).stdout == dump(raw)
    mpdata("merge", "plain", raw, "-o", "plain")
    assert dump("plain") == dump(raw, raw)
    for inputs, name in ([raw], "x.mpd"), ([raw, small.mpd], "x.mpd"), ([raw, small.mpd], "x"):
        assert ".profdata" in mpdata("merge", *inputs, "-o", name, status=1).stderr
        assert not Path(name).exists()
    mpdata("merge", raw, small.mpd, "-o", "both.profdata")
    assert "PGO counters are left out" in mpdata("merge", "both.profdata", "-o", "x.mpd").stderr
    assert "heap data is left out" in mpdata("merge", "both.profdata", "-o", "x.proftext").stderr
    assert "HeapProfileRecords" in mpdata("merge", "--text", "both.profdata").stdout
    assert "no PGO counters" in mpdata("merge", small.mpd, "-o", "y.proftext", status=1).stderr


def test_a_text_file_reads_alike_however_it_was_saved():
    clean = dump(counted("-fprofile-generate"))
    for start, line_end in itertools.product(["", "\ufeff", "\n"], ["\n", "\r\n"]):
        Path("saved").write_bytes((start + clean.rstrip()).replace("\n", line_end).encode())
        assert mpdata("merge", "--text", "saved").stdout == clean


@pytest.mark.parametrize("name", [
    b"1:", b"a: b.c:f", b"{f", b"[f", b"---f", b"\xef\xbb\xbff", b"\x28\xb5\x2f\xfd",
    b"P*M\x18", b"\xfflprofi\x81", b"long name " * 500], ids=lambda name: ascii(name[:10]))
def test_written_text_reads_back_whichever_name_comes_first(name):
    Path("in").write_bytes(b":fe\n" + name + b"\n7\n1\n5\n")
    mpdata("merge", "in", "-o", "out.proftext")
    assert mpdata("merge", "--text", "out.proftext", "in", text=False).stdout == (
        b":fe\n" + name + b"\n# Func Hash:\n7\n# Num Counters:\n1\n# Counter Values:\n10\n\n")


@pytest.mark.parametrize("size", [1023, 1024, 4090, 4095, 20000])
def test_coverage_text_may_open_with_a_long_name(size):
    name = "_Z".ljust(size, "x")
    Path("llvms").write_text(dump(text("in", (name, 7, [5]), flags="")))
    mpdata("merge", "llvms", "llvms", "-o", "out")
    assert dump("out") == dump("llvms", "llvms")


def test_a_cut_raw_file_is_refused_with_its_position():
    data = Path(counted("-fprofile-generate")).read_bytes()
    for size in range(8, len(data), 24):
        Path("cut").write_bytes(data[:size])
        assert "cut: byte " in mpdata("merge", "cut", "-o", "out", status=1).stderr


def test_names_stay_text():
    path = text("p", ("a\x1b[2Jb", 1, [1]))
    assert "\x1b" not in mpdata("show", path, "--all-functions", "--topn=1").stdout


@pytest.mark.parametrize("start", [
    "# a comment\n" * 3000 + ":ir\nf", "\r\n" * 5000 + "f", "#" * 70000 + "\nname: with a colon",
    "{f", "long name " * 9000], ids=lambda start: ascii(start[:8]))
def test_text_is_known_however_far_in_its_data_starts(start):
    data = f"{start}\n7\n1\n5\n".encode()
    Path("plain").write_bytes(data)
    run("zstd", "plain", "-o", "packed")
    for path in "plain", "packed", "-":
        written = mpdata("merge", "--text", path, input=data, text=False).stdout
        assert written.removeprefix(b":fe\n").decode() == dump("plain")


def test_yaml_after_long_comments_is_still_yaml():
    commented = "# a comment\n" * 3000 + EXAMPLE.read_text()
    assert mpdata("merge", "--text", "-", input=commented).stdout == mpdata(
        "merge", "--text", EXAMPLE).stdout


def random_profile(dice, seed, flags):
    """Profiles of one seed agree on the shape of each function, as runs of one build do."""
    names = [f"f{number}" for number in range(12)]

    def values(kind):
        subjects = dice.sample(range(8) if kind == 1 else names, dice.randrange(4))
        return [len(subjects), *(f"{each}:{dice.randrange(1, 10**6)}" for each in subjects)]

    def record(name, digest):
        shape = random.Random(f"{seed} {name} {digest}")
        runs = dice.random() < 0.7
        numbers = [runs * dice.randrange(10**dice.randrange(12))
                   for _ in range(shape.randint(1, 5))]
        bitmap = [runs * dice.randrange(256) for _ in range(shape.choice([0, 0, 1, 9]))]
        kinds = sorted(shape.sample(range(3), shape.randrange(4)))
        lines = [f"${len(bitmap)}", *bitmap] * bool(bitmap) + [len(kinds)] * bool(kinds)
        for kind in kinds:
            sites = shape.randint(1, 3)
            lines += [kind, sites, *(line for _ in range(sites) for line in values(kind))]
        return name, digest, numbers, *lines

    versions = list(itertools.product(names, [1, 2, 2**60 + 1 if "cs" in flags else 3]))
    return [record(*version) for version in dice.sample(versions, 14)]


@pytest.mark.parametrize("seed", range(12))
def test_random_profiles_merge_as_llvms_do(seed):
    dice = random.Random(seed)
    flags = [":fe\n", ":ir\n", ":csir\n", ":ir\n:entry_first\n"][seed % 4]
    options = ["--keep-vtable-symbols", *["--sparse"] * (seed % 3 == 0)]
    ours, theirs = [], []
    for number in range(4):
        path = text(f"in{number}", *random_profile(dice, seed, flags), flags=flags)
        run(PROFDATA, "merge", "--keep-vtable-symbols", path, "-o", f"{path}.indexed")
        weight = dice.choice([1, 1, 3, 10])
        ours.append(f"--weighted-input={weight},{path}{'.indexed' * (number % 2)}")
        # LLVM forgets the weight of a value that is new to its site, and when it adds up text, it
        # gives a function without a bitmap that of the one before.
        theirs += [f"{path}.indexed"] * weight
    mpdata("merge", *options, *ours, "-o", "ours")
    run(PROFDATA, "merge", *options, *theirs, "-j", "1", "-o", "theirs")
    assert dump("--keep-vtable-symbols", "ours") == dump("--keep-vtable-symbols", "theirs")
    for view in ["--detailed-summary"], ["--detailed-summary", "--showcs"]:
        assert run(PROFDATA, "show", *view, "ours").stdout == run(
            PROFDATA, "show", *view, "theirs").stdout


def test_many_records_are_sorted_and_added_whatever_their_names_share():
    """Enough for the sort by pieces of names, and for files that repeat the first one's layout."""
    dice = random.Random(2)
    names = ["".join(dice.choices(["a" * 16, "a" * 8, "b", "\u00e9"], k=dice.randint(1, 7)))
             for _ in range(1500)]
    versions = sorted({*((name, 1) for name in names), *(("a" * 32, n) for n in range(99))})
    # llvm-profdata knows a text profile only by an ASCII start.
    versions = [("an_ascii_start", 1), *dice.sample(versions, len(versions))]
    for number in range(3):
        path = text(f"{number}.text", *(
            (name, digest, [dice.choice([0, 0, 5, 2**63]), *[dice.randrange(2)] * (len(name) % 3)])
            for name, digest in versions))
        run(PROFDATA, "merge", path, "-o", f"{number}.indexed")
    inputs = ["0.indexed", "--weighted-input=3,1.indexed", "2.indexed"]
    done = mpdata("merge", "--text", "-j1", *inputs)
    assert done.stdout == dump(*inputs) and "counter overflow in" in done.stderr


def test_a_file_so_large_that_room_is_made_for_it_at_once():
    records = [(f"{number:0100}f" + "g" * 3000 * (number % 100 == 0), 1, [number] * 12)
               for number in range(25000)]
    run(PROFDATA, "merge", text("large", *records), "-o", "indexed")
    mpdata("merge", "indexed", "indexed", "-j2", "-o", "out")
    is_same = dump("out") == dump("--weighted-input=2,indexed")
    assert is_same


def test_a_known_function_is_still_checked_in_a_later_file():
    run(PROFDATA, "merge", text("p", ("function", 1, [1, 2])), "-o", "good")
    Path("bad").write_bytes(Path("good").read_bytes().replace(b"function", b"funktion"))
    assert "bad: byte" in mpdata("merge", "-j1", "good", "bad", "-o", "out", status=1).stderr
    run(PROFDATA, "merge", text("p", ("function", 1, [2**64 - 1, 0])), "-o", "pseudo")
    assert counts("-j1", "good", "pseudo", "good") == {"function": [2, 4]}
