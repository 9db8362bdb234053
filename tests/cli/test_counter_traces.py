"""Temporal traces, and the sample of them that a merge keeps."""
import collections
import random
import re
from pathlib import Path

import pytest
from counter_support import counted, dump, text
from support import PROFDATA, mpdata, run

TEMPORAL = ["-fprofile-generate", "-mllvm", "-pgo-temporal-instrumentation"]
NAMES = [f"f{number}" for number in range(9)]


def traced(path, traces, seen=0):
    """Each trace is a weight and names."""
    lines = [":ir", ":temporal_prof_traces", len(traces), seen or len(traces),
             *(line for weight, names in traces for line in (weight, ", ".join(names)))]
    return text(path, *((name, 1, [1]) for name in NAMES),
                flags="".join(f"{line}\n" for line in lines))


def traces_in(dumped):
    """How many were seen, and those that were kept."""
    kept = re.findall(r"# Weight:\n(\d+)\n(.*),\n", dumped)
    return (int(re.search(r"Stream Size:\n(\d+)", dumped)[1]),
            sorted((int(weight), names.split(",")) for weight, names in kept))


def merged(*arguments):
    mpdata("merge", *arguments, "-o", "out.profdata")
    dumped = dump("--temporal-profile-trace-reservoir-size=9999", "out.profdata")
    return traces_in(dumped)


@pytest.mark.parametrize("flags", [[], ["-mllvm", "-pgo-block-coverage"]], ids=["counts", "bytes"])
def test_a_raw_trace_takes_its_inputs_weight_and_a_merged_one_keeps_its_own(flags):
    raw = counted(*TEMPORAL, *flags)
    run(PROFDATA, "merge", f"--weighted-input=5,{raw}", "-o", "indexed")
    inputs = [f"--weighted-input=3,{raw}", "--weighted-input=7,indexed"]
    seen, kept = merged(*inputs)
    assert (seen, kept) == traces_in(dump(*inputs)) and [weight for weight, _ in kept] == [3, 5]
    assert kept[0][1][0] == "main" and len(kept[0][1]) == 3
    assert dump("out.profdata").split("\n\n")[1:] == dump(*inputs).split("\n\n")[1:]


@pytest.mark.parametrize("length", [0, 2, 100])
def test_traces_are_cut_as_llvm_cuts_them(length):
    arguments = [traced("a", [(1, NAMES), (2, NAMES[:1])], seen=7), traced("b", [(4, NAMES[::-1])]),
                 f"--temporal-profile-max-trace-length={length}"]
    assert merged(*arguments) == traces_in(dump(*arguments, "-j", "1"))
    assert traces_in(mpdata("merge", "--text", *arguments).stdout) == merged(*arguments)


@pytest.mark.threads
def test_the_sample_depends_on_neither_order_nor_threads():
    dice = random.Random(1)
    given = [[(1, dice.sample(NAMES, dice.randint(1, 2))) for _ in range(5)] for _ in range(12)]
    inputs = [traced(f"in{number}", traces) for number, traces in enumerate(given)]
    results = set()
    for threads in 1, 2, 5:
        dice.shuffle(inputs)
        seen, kept = merged(*inputs, "--temporal-profile-trace-reservoir-size=20", f"-j{threads}")
        results.add(Path("out.profdata").read_bytes())
    assert len(results) == 1 and (seen, len(kept)) == (60, 20)
    assert collections.Counter(map(str, kept)) <= collections.Counter(map(str, sum(given, [])))


def share_of_first(*inputs):
    _, kept = merged(*inputs, "--temporal-profile-trace-reservoir-size=400")
    assert len(kept) == 400
    return sum(names == NAMES[:1] for _, names in kept) / 400


def test_equal_traces_and_earlier_samples_are_kept_in_proportion():
    first, second = [(1, NAMES[:1])], [(1, NAMES[1:2])]
    assert 0.18 < share_of_first(traced("a", first * 1000 + second * 3000)) < 0.32
    assert 0.84 < share_of_first(traced("a", first * 400, seen=3600),
                                 traced("b", second * 400)) < 0.96


def test_what_an_output_cannot_hold_of_the_traces_is_reported():
    path = traced("p", [(1, ["f0", "gone", "f1"])])
    done = mpdata("merge", "--text", path)
    assert "lose 1 call" in done.stderr and "\nf0,,f1,\n" in done.stdout
    assert "temporal traces" in mpdata("merge", path, "--for-clang=16", "-o", "out").stderr
    assert "temporal" not in dump("out")


@pytest.mark.parametrize("lines, cause", [
    ("", "number of traces"), ("2\n2\n1\nf\n", "weight"), ("1\n1\n1\n", "functions of a trace")])
def test_cut_traces_are_refused(lines, cause):
    done = mpdata("merge", "--text", "-", input=f":temporal_prof_traces\n{lines}", status=1)
    assert cause in done.stderr and "line " in done.stderr
