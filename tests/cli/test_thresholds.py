"""`--thresholds auto`, on a quiet machine and on a busy one."""
from pathlib import Path

import pytest
from support import mpdata, summary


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


def cold_bytes(contexts, seconds):
    """Each context has its bytes, its share of the run and its accesses per byte."""
    def context(line, size, share, accesses):
        lifetime = seconds * share
        return (f"{{Callstack: [{{Function: f, LineOffset: {line}, Column: 1, IsInlineFrame: false"
                f"}}], MemInfoBlock: {{AllocCount: 1, TotalSize: {size}, TotalLifetime: "
                f"{int(lifetime * 1000)}, TotalAccessCount: {int(accesses * size)}, "
                f"TotalLifetimeAccessDensity: {int(accesses * 100 / lifetime)}}}}}")

    text = ",".join(context(line, *about) for line, about in enumerate(contexts))
    Path("p.yaml").write_text(f"HeapProfileRecords: [{{GUID: f, AllocSites: [{text}]}}]")
    mpdata("merge", "p.yaml", "--thresholds", "auto", "-o", "p.mpd")
    return summary("p.mpd")["cold_bytes"]


@pytest.mark.parametrize("slowdown", [1, 5, 12, 30])
@pytest.mark.parametrize("busy, others", [
    (1000, []), (90000, []), (1000, [(8, 1, 1e7)]), (1000, [(99999, 0.001, 50)])],
    ids=["few busy", "most busy", "with a hot counter", "with churn"])
def test_a_program_that_works_by_the_clock_has_the_same_cold_data_under_load(busy, others,
                                                                             slowdown):
    """The first pair is examples/sessions. Under load it fills its idle data all the same."""
    working = [(size, share, accesses / slowdown)
               for size, share, accesses in [(busy, 1, 160), *others]]
    assert cold_bytes([(7000, 1, 0.125), *working], seconds=3.4) == 7000


@pytest.mark.parametrize("seconds", [0.5, 1.1, 2, 3, 5, 7, 31, 200])
def test_a_program_that_does_fixed_work_has_the_same_cold_data_under_load(seconds):
    loaded_once, read_often, brief = (70000, 0.9, 6), (5000, 1, 35), (900000, 0.01, 9)
    loaded_late, idle_for_a_while = (300, 0.3, 0.1), (20, 0.05, 0.1)
    assert cold_bytes([loaded_once, read_often, brief, loaded_late], seconds) == 70300
    assert cold_bytes([loaded_once, read_often, brief, idle_for_a_while], max(2, seconds)) == 70000


def test_a_heap_that_is_idle_throughout_is_cold():
    assert cold_bytes([(7000, 1, 1), (500, 1, 3), (20, 1, 0)], seconds=10) == 7520
