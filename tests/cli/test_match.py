"""`mpdata match` on YAML, which needs no LLVM."""
import json
from pathlib import Path

import pytest
from support import mpdata, mpdata_json


def frame(function, offset=1):
    return {"Function": function, "LineOffset": offset, "Column": 1}


def context(functions, size, cold):
    return {"Callstack": [{**frame(name), "IsInlineFrame": False} for name in functions],
            "MemInfoBlock": {"AllocCount": 1, "TotalSize": size, "TotalLifetimeAccessDensity": 0,
                             "TotalLifetime": 300000 if cold else 1}}


def write(name, content):
    Path(name).write_text(json.dumps(content))
    return name


def profile_of(*contexts):
    records = [{"GUID": each["Callstack"][0]["Function"], "AllocSites": [each]}
               for each in contexts]
    return write("profile.yaml", {"HeapProfileRecords": records})


def allocator(name, offset=1):
    return {"Name": name, "Calls": [{"Callee": "_Znwm", "Frames": [frame(name, offset)]}]}


def module_of(*functions):
    return write("module.yaml", {"Functions": functions})


def test_the_sweep_shows_what_each_threshold_gains_and_costs():
    profile = profile_of(context("aw", 100, True), context("awx", 800, True),
                         context("awy", 60, False), context("am", 40, False))
    rows = {(row.pop("matching_cold_threshold"), row.pop("callsite_cold_threshold")):
            list(row.values()) for row in mpdata_json("match", profile, "--sweep")["sweep"]}
    assert len(rows) == 49
    assert rows[100, 100] == rows[95, 95] == [0, 800, 0, 2]
    assert rows[100, 90] == [100, 900, 60, 2]
    assert rows[90, 100] == [100, 900, 100, 0]
    table = mpdata("match", profile, "--sweep").stdout.splitlines()
    assert table[3].split() == ["100", "90", "900", "B", "100", "B", "60", "B", "2"]


def test_options_take_llvms_spelling():
    profile = profile_of(context("ax", 9, True), context("ay", 1, False))
    done = mpdata("match", profile, "-memprof-matching-cold-threshold=90",
                  "-memprof-report-hinted-sizes")
    assert "cold bytes dominate" in done.stdout
    assert "dominant alloc type cold: 9\n" in done.stderr
    found = mpdata_json("match", profile, "--ave-lifetime-cold-threshold", "301")
    assert found["allocations"][0]["hint"] == "notcold"


@pytest.mark.parametrize("cold", [True, False])
def test_the_gate_is_met_exactly(cold):
    match = ("match", profile_of(context("a", 75, cold), context("b", 25, cold)),
             module_of(allocator("a"), allocator("b", offset=2)))
    mpdata(*match, "--min-matched=75")
    assert "only 75.0%" in mpdata(*match, "--min-matched=75.1", "-o", "report", status=3).stderr
    assert "2 allocations" in Path("report").read_text()


@pytest.mark.parametrize("arguments, status, message", [
    (["--min-matched=50"], 2, "needs a MODULE"),
    (["module.yaml", "--min-matched=101"], 2, "from 0 to 100"),
    (["-", "-"], 2, "standard input"),
    (["missing.ll"], 1, "missing.ll: cannot open"),
    (["."], 1, "holds no LLVM IR"),
    (["/bin/sh"], 1, "--profiled-binary"),
    (["profile.yaml"], 1, "in a call-site list")])
def test_mistakes_are_explained(arguments, status, message):
    profile = profile_of(context("a", 1, True))
    assert message in mpdata("match", profile, *arguments, status=status).stderr


def test_names_stay_text():
    name = "evil\x1b[2J\n"
    match = "match", profile_of(context([name], 1, True)), module_of(allocator(name, offset=2))
    assert mpdata(*match).stdout.count("evil\\x1b[2J\\x0a (+") == 2
    assert mpdata_json(*match)["losses"][0]["function"] == name


def test_a_stack_filed_with_different_counters_counts_once():
    records = [{"GUID": owner, "AllocSites": [context("ab", size, True)]}
               for owner, size in (("a", 10), ("b", 20))]
    profile = write("profile.yaml", {"HeapProfileRecords": records})
    found = mpdata_json("match", profile, module_of(allocator("a")))
    assert found["allocations"][0]["matched_bytes"] == 10
    assert found["totals"]["cold_bytes_hinted"] == found["totals"]["cold_bytes"] == 20


def test_a_profile_without_contexts_matches_nothing():
    match = "match", write("profile.yaml", {"HeapProfileRecords": []}), module_of(allocator("a"))
    assert mpdata_json(*match, "--salvage-stale-profile")["allocations"][0]["reason"] == "no_record"
    assert mpdata_json(*match[:2])["allocations"] == []
    mpdata(*match, "--min-matched=1", status=3)


@pytest.mark.unsanitized
def test_the_deepest_stacks_need_no_deep_c_stack():
    depth = 1 << 20

    def site(last, lifetime):
        return ("- Callstack: [*a" + ",*a" * (depth - 2) + f",*{last}]\n"
                f"  MemInfoBlock: {{AllocCount: 1, TotalSize: 1, TotalLifetime: {lifetime}}}\n")

    frames = ",".join(f"&{name} {json.dumps({**frame(name), 'IsInlineFrame': False})}"
                      for name in "axy")
    sites = (site("x", 300000) + site("y", 1)).replace("\n", "\n  ")
    Path("deep.yaml").write_text("HeapProfileRecords:\n- GUID: a\n"
                                 f"  CallSites: [Frames: [{frames}]]\n  AllocSites:\n  {sites}")
    found = mpdata_json("match", "deep.yaml", module_of(allocator("a")), "--sweep", "--inline",
                        "--salvage-stale-profile", "--cloning-cold-threshold=50")
    assert [len(entry["stack"]) for entry in found["allocations"][0]["contexts"]] == [depth, depth]


@pytest.mark.unsanitized
def test_inlining_that_doubles_at_each_level_is_stopped():
    def doubler(level):
        call = {"Callee": f"f{level - 1}", "Frames": [frame(f"f{level}")]}
        return {"Name": f"f{level}", "AlwaysInline": True, "Calls": [call, call]}

    module = module_of(*map(doubler, range(60)))
    done = mpdata("match", profile_of(context("a", 1, True)), module, "--inline", status=1)
    assert "limit of 512 MiB" in done.stderr
