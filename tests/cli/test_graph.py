"""`list` and `peek`, against pprof on our export."""
import re
import shutil
from pathlib import Path

import pytest
from programs import profile, source
from support import merged, mpdata, mpdata_json, run

PROGRAM = """#include <vector>
inline void grab(int n) { kept = new char[n]; }
CALL void walk(int depth) {
    grab(10);
    if (depth) walk(depth - 1);
    kept = new char[100];
}
CALL void fill() { std::vector<int> all(250); kept = all.data(); walk(1); }
int main() {
    walk(3); grab(7);
    fill();
}"""


@pytest.fixture
def exported():
    Path("p.mpd").write_bytes(merged(*profile(source("src/p.cpp", PROGRAM))))
    mpdata("export", "p.mpd", "-o", "p.pb.gz")


def pprof(option):
    return run("go", "tool", "pprof", "-sample_index=alloc_space", "-unit=B", "-nodefraction=0",
               "-edgefraction=0", option, "p.pb.gz").stdout


@pytest.mark.parametrize("name", ["main", "walk", "grab", "fill"])
def test_list_and_peek_equal_pprof(exported, name):
    [listed] = mpdata_json("list", "p.mpd", f"^{name}$")["functions"]
    lines = re.findall(r"(?m)^ +(\d+|\.)B? +(\d+)B +(\d+):", pprof(f"-list=^{name}$"))
    assert lines and {line["line"]: (line["own"]["bytes"], line["cumulative"]["bytes"])
                      for line in listed["lines"] if line["cumulative"]["bytes"]} == {
        int(number): (int(own.replace(".", "0")), int(both)) for own, both, number in lines}

    [peeked] = mpdata_json("peek", "p.mpd", f"^{name}$")["functions"]
    halves = re.split(rf"(?m)^.*% +\| {name}\b.*$", pprof(f"-peek=^{name}$"))
    for key, text in zip(["callers", "callees"], halves, strict=True):
        edges = re.findall(r"(\d+)B +\S+% \|   (\S+)", text)
        assert {edge["function"]: edge["bytes"] for edge in peeked[key]} == {
            other: int(size) for size, other in edges}


def test_list_finds_a_moved_tree_or_gives_the_figures_alone(exported):
    before = mpdata("list", "p.mpd", "walk").stdout
    shutil.move("src", "moved")
    bare = mpdata("list", "p.mpd", "walk").stdout
    assert "600 B" in bare and "walk(depth - 1)" not in bare
    for option in ["--source-dir", "moved"], ["--path-map", f"{Path.cwd()}/src=moved"]:
        text = mpdata("list", "p.mpd", "walk", *option).stdout
        assert "600 B" in text and text.count("\n") == before.count("\n")
    assert "nothing" in mpdata("list", "p.mpd", "nothing", status=1).stderr
