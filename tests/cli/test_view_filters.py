"""Filters by file, line and type, and the rows of template instances."""
import contextlib
from pathlib import Path

import pytest
from programs import folded, profile, source
from support import merged, mpdata, mpdata_json

HEADER = """struct Small { char bytes[10]; };
struct Large { char bytes[200]; };
template <class T> CALL void retain() {
    kept = new T;
}
void left(), right();"""
LEFT = """#include "shared.h"
CALL static void run() {
    kept = new char[1000];
}
CALL static void twin() { kept = new char[3]; }
void left() {
    run(); twin();
    retain<Small>();
}"""
RIGHT = """#include "shared.h"
CALL static void run() {
    retain<Large>();
    kept = new char[70000]; kept = new Small;
}
CALL static void twin() { kept = new char[4]; }
void right() { run(); twin(); }"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Each file has a static `run` and `twin`. The two `twin` give the very same frame."""
    with contextlib.chdir(tmp_path_factory.mktemp("filters")):
        source("shared.h", HEADER)
        sources = [source("src/left.cpp", LEFT), source("src/right.cpp", RIGHT),
                   source("main.cpp", '#include "shared.h"\nint main() { left(); right(); }')]
        Path("p.mpd").write_bytes(merged(*profile("-I.", *sources)))
        return Path("p.mpd").resolve()


@pytest.mark.parametrize("options, size", [
    ("--focus left.cpp", 1010),
    ("--focus right.cpp", 70210),
    ("--focus left.cpp:3", 1000),
    ("--focus src/right.cpp:3", 200),
    ("--focus right.cpp:4", 70010),
    ("--focus right.cpp:4:36", 10),
    ("--focus shared.h:4", 210),
    ("--focus ght.cpp:3", 0),
    ("--focus right.cpp:40", 0),
    ("--ignore right.cpp:4 --ignore left.cpp:8", 1200),
    ("--type Small", 20),
    ("--type ^L --type Small --ignore left.cpp", 210),
])
def test_filters_keep_these_bytes(program, options, size):
    assert sum(folded(program, "--ignore=twin", *options.split()).values()) == size


def test_a_frame_that_two_files_share_draws_a_warning(program):
    for option, doubt in ("--focus", "4 B lower"), ("--ignore", "4 B higher"):
        message = mpdata("top", program, option, "left.cpp").stderr
        assert "places of 'twin'" in message and f"the total would be {doubt}" in message
    assert mpdata("top", program, "--focus=left.cpp:3").stderr == ""
    assert mpdata("top", program, "--focus=left.cpp", "--ignore=twin").stderr == ""


def test_a_type_leads_to_its_lines(program):
    report = mpdata_json("top", program, "--type=Small", "--group=sites")
    assert {Path(row["site"]["file"]).name for row in report["rows"]} == {"shared.h", "right.cpp"}
    assert report["unattributed_bytes"] == 0


@pytest.mark.parametrize("options", ["--group=sites", "--group=functions",
                                     "--group=sites --cumulative"])
def test_instances_of_a_template_share_a_row_only_in_the_text(program, options):
    def lines(*more):
        text = mpdata("top", program, "-n=0", *options.split(), *more).stdout
        return [line.split()[0] for line in text.splitlines() if "retain" in line]

    assert lines() == ["210"] and lines("--full-names") == ["200", "10"]
    rows = mpdata_json("top", program, "-n=0", *options.split())["rows"]
    assert [row["bytes"] for row in rows if row["site"]["function"] == "retain"] == [200, 10]


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The template has moved down, and its line too. One instance is new, and one is gone."""
    with contextlib.chdir(tmp_path_factory.mktemp("edited")):
        source("shared.h", "struct Huge { char bytes[5000]; };\n"
               + HEADER.replace("retain() {", "retain() {\n"))
        main = source("main.cpp", '#include "shared.h"\n'
                      "int main() { retain<Large>(); retain<Huge>(); }")
        Path("p.mpd").write_bytes(merged(*profile("-I.", main)))
        return Path("p.mpd").resolve()


@pytest.mark.parametrize("group", ["sites", "functions"])
def test_a_comparison_gives_the_instances_of_a_template_one_row(program, edited, group):
    def rows(*arguments):
        text = mpdata("diff", *arguments, "--group", group, "--focus=retain").stdout
        return [line.split()[:4] for line in text.splitlines()
                if " retain" in line and "moved in" not in line]

    assert rows(program, edited) == [["210", "B", "5.08", "KiB"]]
    assert rows(edited, program) == [["5.08", "KiB", "210", "B"]]
    assert rows(program, edited, "--full-names")[0][:3] == ["-", "4.88", "KiB"]
    report = mpdata_json("diff", program, edited, "--group", group, "--focus=retain")
    assert report["appeared"]["rows"][0]["new"]["bytes"] == 5000


def test_an_instance_that_is_gone_counts_at_the_line_that_it_moved_to(program, edited):
    gate = mpdata_json("diff", program, edited, "--max-growth=0", "--focus=retain", status=3)
    assert [(row["old"], row["new"], row["line"]) for row in gate["growth"]["rows"]] == [
        (210, 5200, 6)]


def test_the_growth_gate_lists_each_line_once(program):
    mpdata("merge", program, program, "-o", "twice.mpd")
    text = mpdata("diff", program, "twice.mpd", "--max-growth=0", "--focus=right.cpp:4",
                  "--focus=retain", status=3).stdout
    assert [line.split()[-2:] for line in text.split("Grew: ")[1].splitlines()[2:]] == [
        ["run", "right.cpp:4"], ["retain", "shared.h:4"]]
