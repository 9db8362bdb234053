"""mpdata order, against llvm-profdata's and with a real linker."""
import random
import re
from pathlib import Path

import pytest
from support import PROFDATA, mpdata, run
from trace_sketches import (faults_and_area, names_of_order, of_call_graph, of_features, of_noise,
                            save_traces)

FILE = Path("traces.proftext")


def ordered(traces, *options):
    return names_of_order(mpdata("order", save_traces(FILE, traces), *options).stdout)


# 9000 functions are more than one region of swaps holds.
@pytest.mark.parametrize("functions, count", [(300, 3), (300, 20), (1500, 8), (9000, 5)])
@pytest.mark.parametrize("make", [of_features, of_call_graph, of_noise])
def test_no_more_faults_than_llvms(make, functions, count):
    traces = make(random.Random(functions + count), functions, count)
    ours = ordered(traces)
    theirs = names_of_order(run(PROFDATA, "order", FILE).stdout)
    assert sorted(ours) == sorted(theirs)
    for our_figure, their_figure in zip(faults_and_area(ours, traces),
                                        faults_and_area(theirs, traces)):
        assert our_figure <= their_figure


def test_traces_that_are_left_out_gain_too_and_give_the_area():
    traces = of_features(random.Random(1), 2000, 40)
    arguments = ["order", save_traces(FILE, traces), "--num-test-traces=10"]
    areas = []
    for text in mpdata(*arguments).stdout, run(PROFDATA, *arguments).stdout:
        order = names_of_order(text)
        areas.append(faults_and_area(order, traces[30:])[1])
        assert set(order) == {name for trace in traces[:30] for name in trace}
        assert text.splitlines()[:2] == [f"# Ordered {len(order)} functions",
                                         f"# Total area under the page fault curve: {areas[-1]:e}"]
    assert areas[0] < areas[1]
    assert "has 40" in mpdata("order", FILE, "--num-test-traces=40", status=1).stderr


@pytest.mark.parametrize("length", [1, 2, 5, 32, 33, 1000])
def test_runs_that_agree_give_their_own_order(length):
    trace = [f"f{number}" for number in random.Random(length).sample(range(length), length)]
    assert ordered([trace]) == ordered([trace, trace + trace[:1], trace]) == trace


def test_very_many_traces_are_ordered_in_small_regions():
    traces = [[f"a{number % 7000}", f"b{number % 7000}"] for number in range(21000)]
    order = ordered(traces)
    assert len(set(order)) == 14000
    assert faults_and_area(order, traces)[0] == len(traces)


def test_a_profile_without_traces_or_names_gets_a_warning():
    FILE.write_text(":ir\nf\n1\n1\n1\n")
    done = mpdata("order", FILE)
    assert "# Ordered 0 functions" in done.stdout and "no temporal traces" in done.stderr
    mpdata("merge", save_traces(FILE, [["a", "b"]]), "--no-function=b", "-o", "part")
    done = mpdata("order", "part")
    assert names_of_order(done.stdout) == ["a"] and "1 traced function" in done.stderr


def test_lld_lays_a_program_out_in_the_order():
    Path("p.c").write_text("int late(int n) { return n; } int never(int n) { return -n; }\n"
                           "static int early(int n) { return late(n); }\n"
                           "int main(int n, char **) { return n > 5 ? never(n) : early(0); }\n")
    compiler = ["clang-22", "-std=c23", "-ffunction-sections", "p.c"]
    run(*compiler, "-fprofile-generate", "-mllvm", "-pgo-temporal-instrumentation", "-o", "traced")
    run("./traced", env={"LLVM_PROFILE_FILE": "run.profraw"})
    mpdata("merge", "run.profraw", "-o", "p.profdata")
    mpdata("order", "p.profdata", "-o", "p.order")
    assert Path("p.order").read_text().splitlines()[2:] == ["main", "# p.c", "early", "late"]
    assert run(PROFDATA, "order", "p.profdata").stdout.splitlines()[2:] == [
        "main", "# p.c", "early", "late"]
    run(*compiler, "-fuse-ld=lld", "-Wl,--symbol-ordering-file=p.order,--fatal-warnings", "-o", "p")
    assert re.findall(r"(?m) (main|early|late|never)$", run("nm", "-n", "p").stdout) == [
        "main", "early", "late", "never"]
