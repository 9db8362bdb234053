"""What the options of merge do to sample profiles, against llvm-profdata."""
import hashlib
import os
import random
import subprocess
from pathlib import Path

import pytest
from sample_sketches import KINDS, NAMES, sample_text
from support import MPDATA, PROFDATA, mpdata, run

SEEDS = range(3)
FLAT, NEST = "--convert-sample-profile-layout=flat", "--convert-sample-profile-layout=nest"
TRIM, MERGE = "--sample-trim-cold-context", "--sample-merge-cold-context"


def saved(text, name="in"):
    Path(name).write_text(text)
    return name


def dump(name, kind="--sample"):
    return run(PROFDATA, "merge", kind, "--text", name, "-o", "-").stdout


def same(*arguments, kind="--sample"):
    """The text of the file that both tools write, which stays in `ours` and `theirs`."""
    run(PROFDATA, "merge", kind, *arguments, "-o", "theirs")
    mpdata("merge", *arguments, "-o", "ours")
    expected = dump("theirs", kind)
    assert dump("ours", kind) == expected
    return expected


def sections(name):
    lines = run(PROFDATA, "show", "--sample", "--show-sec-info-only", name).stdout.splitlines()
    return [(line.split()[0], line.split()[-1]) for line in lines if "Flags" in line]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_flat_layout(kind, seed):
    text = same(saved(sample_text(seed, kind)), FLAT)
    assert "[" not in text and "\n  " not in text


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["contexts", "context-probes"])
@pytest.mark.parametrize("options", [[], ["--generate-merged-base-profiles"]])
def test_nested_layout(kind, seed, options):
    text = same(saved(sample_text(seed, kind)), NEST, *options)
    assert "[" not in text and "\n  " in text
    assert sections("ours") == sections("theirs")


def test_attributes_follow_a_context():
    name = saved("[a]:50:1\n 1: 9 f:4\n[a:1 @ f]:9:4\n 1: 9\n !Attributes: 2\n"
                 "[b:1 @ g]:8:4\n 1: 8\n !Attributes: 1\n")
    assert "  !Attributes: 2" in same(name, NEST, "--text")
    assert mpdata("merge", name, "--gen-cs-nested-profile", "--text").stdout == dump("theirs")
    for options in [NEST], [FLAT], [MERGE, "--profile-summary-cold-count=9"]:
        same(name, *options)
        same(name, *options, "--text")


@pytest.mark.parametrize("layout, text", [
    (NEST, "[a:1 @ f]:9:1\n 1: 9\n !Attributes: 3\n[b:1 @ f]:8:1\n 1: 8\n !Attributes: 1\n"),
    (FLAT, "f:17:1\n 1: 9\n 2: f:8\n  1: 8\n  !Attributes: 1\n !Attributes: 3\n")])
def test_a_sum_keeps_the_attributes_that_all_parts_have(layout, text):
    assert mpdata("merge", saved(text), layout, "--text").stdout.endswith(" !Attributes: 1\n")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [
    [TRIM, "--profile-summary-cold-count=100000"],
    [MERGE, "--profile-summary-cutoff-cold=850000"],
    [TRIM, MERGE, "--sample-frame-depth-for-cold-context=2", "--profile-summary-cutoff-cold=990000",
     NEST],
    [TRIM, MERGE]])
def test_cold_contexts(seed, options):
    same(saved(sample_text(seed, KINDS[2 + seed % 2])), *options)


def test_a_context_at_the_threshold_is_not_cold():
    name = saved("[a:1 @ f]:10:1\n 1: 10\n[b:1 @ f]:9:1\n 1: 9\n")
    assert same(name, TRIM, "--profile-summary-cold-count=10") == "[a:1 @ f]:10:1\n 1: 10\n"


def test_a_profile_without_contexts_can_only_be_trimmed():
    name = saved("f:10:1\n 1: 10\ng:9:1\n 1: 9\n")
    assert same(name, TRIM, "--profile-summary-cold-count=10") == "f:10:1\n 1: 10\n"
    assert same(name, NEST) == dump(name)
    merged = mpdata("merge", name, MERGE, "--profile-summary-cold-count=10", "--text")
    assert merged.stdout == dump(name)


def test_a_chain_of_contexts_too_deep_to_nest_is_refused():
    name = saved("".join(f"[{'f:1 @ ' * depth}f]:1:1\n 1: 1\n" for depth in range(1030)))
    assert "1024" in mpdata("merge", name, NEST, "-o", "out", status=1).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("kind", ["plain", "contexts"])
@pytest.mark.parametrize("options", [["--function=^_Z|s"], ["--no-function=a"],
                                     ["--function=s", "--no-function=h$", FLAT]])
def test_functions_are_chosen(kind, options):
    name = saved(sample_text(0, kind))
    assert same(name, *options) not in ("", dump(name))


def test_a_choice_of_functions_says_what_it_kept():
    saved("f:9:1\n 1: 9\ng:9:1\n 1: 9\n")
    for name, label, kept in ("f", "note", 1), ("h", "warning", 0):
        said = mpdata("merge", "in", f"--function={name}", "-o", "out").stderr
        assert f"{label}: the choice of functions keeps {kept} of 2 records" in said


def test_a_hashed_function_is_chosen_by_its_whole_name():
    name = saved("f:9:1\n 1: 9\ng:8:1\n 1: 8\n")
    run(PROFDATA, "merge", "--sample", name, "--use-md5", "-o", "h")
    assert same("h", "--function=f", "--text").endswith(":9:1\n 1: 9\n")
    assert same("h", "--no-function=f", "--text").endswith(":8:1\n 1: 8\n")


@pytest.mark.parametrize("options", [
    ["--compress-all-sections"], ["--use-md5"], ["--gen-partial-profile"], ["--split-layout"],
    ["--profile-isfs", "--fs-discriminator-pass=Pass1"], ["--extbinary-write-vtable-type-prof"]])
def test_options_reach_the_file(options):
    same(saved(sample_text(0) + "v:1:1\n 1: 1\n 1: vtables _ZTV1A:5\n"), *options)
    assert sections("ours") == sections("theirs")


def test_weights_and_new_names():
    names = saved("# old new\nmain start\nscan parse\n", "names")
    saved(sample_text(1), "other")
    assert "start" in same(saved(sample_text(0)), "--weighted-input=3,other",
                           f"--remapping-file={names}", "--binary")


def test_symbols_are_added_kept_and_dropped():
    def symbols(*arguments):
        mpdata("merge", *arguments, "-o", "out")
        shown = run(PROFDATA, "show", "--sample", "--show-prof-sym-list", "out").stdout
        return shown.split("========\n")[-1].split()
    Path("list").write_bytes(b"\xef\xbb\xbfzz\r\n\r\n aa ")
    assert symbols(saved("f:9:1\n 1: 9\n"), "--prof-sym-list=list") == ["aa", "zz"]
    assert symbols("out", FLAT, "--function=f") == ["aa", "zz"]
    saved("b", "list")
    assert symbols("out", "--drop-profile-symbol-list", "--prof-sym-list=list") == ["b"]


@pytest.mark.parametrize("encoding", ["--text", "--extbinary"])
def test_a_size_limit_keeps_no_fewer_functions_than_llvm(encoding):
    arguments = [saved(sample_text(0, "contexts")), encoding, "--output-size-limit=1500"]
    run(PROFDATA, "merge", "--sample", *arguments, "-o", "theirs")
    mpdata("merge", *arguments, "-o", "ours")
    assert Path("ours").stat().st_size <= 1500
    assert dump("ours").startswith(dump("theirs")) and dump("in").startswith(dump("ours"))


@pytest.mark.parametrize("options, status, message", [
    (["--gcc"], 1, "only read"),
    ([MERGE, "--sample-frame-depth-for-cold-context=0"], 2, "at least 1"),
    (["--profile-summary-cutoff-cold=1000000"], 2, "below 1000000"),
    (["--supplement-instr-with-sample=in"], 2, "PGO counters"),
    (["--for-clang=19", "--extbinary-write-vtable-type-prof"], 2, "clang 19 cannot read"),
    (["--prof-sym-list=missing"], 1, "missing: cannot open"),
    (["--text", "--use-md5"], 0, "--use-md5 has no effect")])
def test_options_that_cannot_work_say_so(options, status, message):
    done = mpdata("merge", saved(sample_text(0)), *options, "-o", "out", status=status)
    assert message in done.stderr and Path("out").exists() == (status == 0)


def test_split_text_is_read_by_the_release_that_it_is_for():
    text = "f:9:1\n 1: 9\n"
    for release, mark in (22, " !Flat\n"), (19, ""):
        done = mpdata("merge", saved(text), "--text", "--split-layout", f"--for-clang={release}",
                      "-o", "out")
        assert Path("out").read_text() == text + mark and "yaml" not in done.stderr
        run(f"llvm-profdata-{release}", "show", "--sample", "out")


@pytest.mark.parametrize("name, shown", [("é", "é:9:1"), ("f\x1b[2J", "f\\x1b[2J:9:1")])
def test_text_sends_no_control_characters_to_a_terminal(name, shown):
    screen, terminal = os.openpty()
    done = subprocess.run([MPDATA, "merge", saved(f"{name}:9:1\n"), "--text", "-o", "-"],
                          stdout=terminal, stderr=subprocess.PIPE, check=False)
    os.write(terminal, b"end")
    seen = b""
    while not seen.endswith(b"end"):
        seen += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert done.returncode == 0 and b"\x1b" not in seen
    assert shown.encode() in seen


def test_a_skipped_input_is_not_replaced():
    damaged = "f:9:1\n 1: nine\n"
    done = mpdata("merge", saved(sample_text(0)), saved(damaged, "total"), "--failure-mode=all",
                  "-o", "total", status=1)
    assert "left as it is" in done.stderr and Path("total").read_text() == damaged


def counter_text(functions):
    return ":ir\n" + "".join(f"{word}\n" for name, counts in functions.items()
                             for word in (name, 7, len(counts), *counts, ""))


def supplemented(counters, samples, *options):
    return same(saved(counters), f"--supplement-instr-with-sample={saved(samples, 'samples')}",
                "--text", *options, kind="--instr")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("options", [
    [], ["--suppl-min-size-threshold=3", "--zero-counter-threshold=0.4",
         "--instr-prof-cold-threshold=30"]])
def test_counters_are_supplemented(seed, options):
    rng = random.Random(seed)
    functions = {"busy": [10 ** 9, 10 ** 8, 50000]}
    for name in rng.sample(NAMES, 7):
        zeros = rng.choice([0, 0.5, 0.8, 1])
        functions[rng.choice(["", "dir/a.cpp;"]) + name] = [
            0 if rng.random() < zeros else rng.randint(1, 32) for _ in range(rng.randint(2, 20))]
    text = counter_text(functions)
    assert supplemented(text, sample_text(seed, KINDS[seed % 3]), *options) != dump("in", "--instr")


def test_static_functions_are_found_with_or_without_a_unique_suffix():
    suffix = f".__uniq.{int(hashlib.md5(b'a.c').hexdigest(), 16)}"
    for counted, sampled in ("", ""), (suffix, ""), ("", suffix), (suffix, suffix):
        assert str(2 ** 64 - 1) in supplemented(
            counter_text({f"a.c;f{counted}": [0] * 10}), f"f{sampled}:9:1\n 1: 9\n")
    twins = counter_text({"a.c;f": [0] * 10, "b.c;f": [0] * 10})
    assert str(2 ** 64 - 1) not in supplemented(twins, "f:9:1\n 1: 9\n")
    assert "several files" in mpdata("merge", "in", "--supplement-instr-with-sample=samples",
                                     "--text").stderr


def test_values_are_scaled_and_sparse_comes_last():
    counters = counter_text({"busy": [10 ** 9, 10 ** 5], "idle": [0] * 10, "missed": [0] * 10})
    counters += "f\n7\n10\n" + "3\n" * 10 + "1\n1\n1\n2\n8:2\n16:1\n"
    text = supplemented(counters, "f:9:1\n 1: 9\nmissed:9:1\n 1: 9\n", "--sparse")
    assert "8:2000000000" in text and "missed" in text and "idle" not in text
