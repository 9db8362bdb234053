"""Peak, live and held bytes in the views, and the views of profiles without access counts."""
import re
from pathlib import Path

import pytest
from dumps import ACCESSES, SETTLED, Dump
from sketches import cold, sketch
from support import mpdata, mpdata_json, run

FIGURES = "peak_bytes", "live_bytes", "held_bytes"
MAIN, TABLE, CACHE, SCRATCH = (f"app+{address:#x}" for address in (0x10, 0x20, 0x30, 0x40))


def recording(name, table=700, cache=100, flags=SETTLED):
    """Each of three functions leads by one figure. The program has no debug info or symbols."""
    dump = Dump(flags)
    module = dump.module("/gone/app")
    main, *callees = (dump.frame(module, address) for address in (0x10, 0x20, 0x30, 0x40))
    dump.context([callees[0], main], 1000, peak=table, held=30)
    dump.context([callees[1], main], 200, live=cache, peak=50, held=60)
    dump.context([callees[2], main], 90000, peak=0, held=80)
    Path("dump").write_bytes(bytes(dump))
    mpdata("merge", "dump", "-o", name)
    return name


@pytest.fixture
def recorded():
    return recording("p.mpd")


def figures(row):
    return [row[key] for key in FIGURES]


def words(*arguments, **options):
    return " ".join(mpdata(*arguments, **options).stdout.split())


@pytest.mark.parametrize("by, order", [("peak", [TABLE, CACHE, SCRATCH]),
                                       ("live", [CACHE, SCRATCH, TABLE]),
                                       ("held", [SCRATCH, CACHE, TABLE])])
def test_each_figure_orders_rows_and_callees(recorded, by, order):
    for group in "contexts", "sites", "functions":
        report = mpdata_json("top", recorded, "--by", by, "--group", group)
        assert [row["site"]["function"] for row in report["rows"]] == order
        assert (report["by"], figures(report["total"])) == (by, [750, 100, 170])
    [main] = mpdata_json("peek", recorded, MAIN, "--by", by)["functions"]
    assert [edge["function"] for edge in main["callees"]] == order
    assert (figures(main["own"]), figures(main["cumulative"])) == ([0, 0, 0], [750, 100, 170])
    listed = mpdata_json("list", recorded, "0x[234]0", "--by", by)["functions"]
    assert [function["function"] for function in listed] == order
    assert figures(listed[order.index(CACHE)]["lines"][0]["own"]) == [50, 100, 60]


def test_the_text_leads_with_the_figure_and_leaves_out_rows_without_it(recorded):
    text = words("top", recorded, "--by", "peak")
    assert text.startswith("750 B in use at the peak") and "700 B 93.3%" in text
    assert CACHE in text and SCRATCH not in text and "-n lists more" not in text
    assert "6.7% of the profile's 750 B" in words("top", recorded, "--by=peak", "--focus", CACHE)
    assert "700 B 93.3%" in words("peek", recorded, MAIN, "--by", "peak")
    listing = words("list", recorded, TABLE, "--by", "peak")
    assert "700 B in use at the peak" in listing and "/gone/app OWN PEAK" in listing
    assert "no debug info" in listing and "not found" not in listing


def test_exports_carry_the_figures(recorded):
    assert mpdata("export", recorded, "--format=folded", "--by=live").stdout == (
        f"{MAIN};{CACHE} 100\n")
    mpdata("export", recorded, "--by=peak", "-o", "p.pb.gz")
    for options, total in ([], 750), (["-inuse_space"], 100), (["-sample_index=held_space"], 170):
        table = run("go", "tool", "pprof", "-top", "-unit=B", *options, "p.pb.gz").stdout
        assert f"of {total}B total" in table
    assert not re.search("cold|warm", run("go", "tool", "pprof", "-raw", "p.pb.gz").stdout)


def test_without_access_counts_nothing_has_a_class(recorded):
    counted = recording("counted.mpd", cache=300, flags=SETTLED | ACCESSES)
    assert "cold" in words("top", counted)
    for command in (["top", recorded], ["top", recorded, "--group=sites"], ["list", recorded, "."],
                    ["peek", recorded, "."], ["diff", counted, recorded]):
        assert not re.search("(?i)cold|warm|class|density", words(*command))
    report = mpdata_json("top", recorded)
    assert report["certainty"]["accesses"] == "unknown"
    assert {row[key] for row in report["rows"]
            for key in ("class", "density", "cold_bytes", "hot_bytes")} == {None}
    assert mpdata_json("peek", recorded, MAIN)["functions"][0]["own"]["cold_bytes"] is None
    change = mpdata_json("diff", counted, recorded)
    assert change["cold_overlap_percent"] is None and change["changed_class"]["row_count"] == 0


@pytest.mark.parametrize("command", ["top --cold", "top --warm", "top --never-accessed",
                                     "top --by=density", "diff p.mpd --min-overlap=0",
                                     "export --format=folded --value=cold-bytes"])
def test_a_question_about_accesses_is_refused_without_them(recorded, command):
    result = mpdata(*command.split(), recorded, status=1)
    assert "p.mpd was recorded without them" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("command", ["top {}", "list {} .", "peek {} .", "diff p.mpd {}",
                                     "diff {} p.mpd --max-growth=1000",
                                     "export {} --format=pprof -o out"])
def test_a_figure_that_is_unknown_or_only_a_part_is_refused(recorded, command):
    plain = sketch(Path("plain.yaml"), cold("f", 8))
    mpdata("merge", plain, recorded, "-o", "mixed.mpd")
    for path, cause in (plain, "has no peak bytes"), ("mixed.mpd", "has peak bytes from only some"):
        result = mpdata(*command.format(path).split(), "--by=peak", status=1)
        assert f"{path} {cause}" in result.stderr and result.stdout == ""
    assert figures(mpdata_json("top", "mixed.mpd")["total"]) == [None] * 3


def test_an_estimate_is_marked_as_one(small):
    report = mpdata_json("top", small.mpd, "--by=held")
    assert report["certainty"]["held_bytes"] == "estimated"
    assert figures(report["total"])[:2] == [None, None] and report["total"]["held_bytes"] > 0
    for command in ["top", small.mpd], ["list", small.mpd, "main"], ["peek", small.mpd, "main"]:
        assert "(estimated)" in words(*command, "--by=held")
    assert "Held bytes est." in words("diff", small.mpd, small.mpd)
    assert "estimate" in mpdata("export", small.mpd, "--by=held", "-o", "p.pb.gz").stderr
    assert "held_space is an estimate" in run("go", "tool", "pprof", "-top", "p.pb.gz").stdout


@pytest.mark.parametrize("limit", [0, 1])
def test_diff_compares_the_chosen_figure(recorded, limit):
    later = recording("later.mpd", table=600, cache=400)
    for by, name, sides, same in ("peak", TABLE, [700, 600], 1), ("live", CACHE, [100, 400], 0):
        report = mpdata_json("diff", recorded, later, "--by", by, "-n", limit)
        [row] = report["changed_bytes"]["rows"]
        assert row["site"]["function"] == name and report["unchanged_count"] == same
        assert [row[side][f"{by}_bytes"] for side in ("old", "new")] == sides


@pytest.mark.unsanitized
def test_a_line_that_moved_and_began_to_leak_is_not_new():
    for name, body in ("old", "kept = malloc(64); free(kept);"), ("new", "\nkept = malloc(64);"):
        Path("p.c").write_text(f"#include <stdlib.h>\nvoid *kept;\nint main(void) {{\n{body}\n}}")
        run("cc", "-g", "-Wl,--build-id", "p.c", "-o", name)
        mpdata("record", "-o", f"{name}.mpd", f"./{name}")
    text = words("diff", "old.mpd", "new.mpd", "--by=live")
    assert "Appeared: 0 contexts" in text and "0 B 64 B +64 B main" in text


def test_the_gate_judges_the_chosen_figure_and_lists_what_grew(recorded):
    later = recording("later.mpd", table=775, cache=90)
    mpdata("diff", recorded, later, "--by=live", "--max-growth=0")
    mpdata("diff", recorded, later, "--by=peak", "--max-growth=10")
    result = mpdata("diff", recorded, later, "--by=peak", "--max-growth=9.9", status=3)
    assert "peak bytes grew from 750 B to 825 B (+10.0%)" in result.stderr
    assert f"700 B 775 B +75 B {TABLE}" in " ".join(result.stdout.split("Grew: 1 line")[1].split())
    gate = mpdata_json("diff", recorded, later, "--by=peak", "--max-growth=5", status=3)["growth"]
    assert (gate["old"], gate["new"], gate["percent"], gate["passed"]) == (750, 825, 10, False)
    [row] = gate["rows"]
    assert (row["function"], row["old"], row["new"]) == (TABLE, 700, 775)


def test_any_growth_from_nothing_fails_the_gate(recorded):
    tidy = recording("tidy.mpd", cache=0)
    mpdata("diff", tidy, tidy, "--by=live", "--max-growth=0")
    assert "from nothing" in mpdata("diff", tidy, recorded, "--by=live", "--max-growth=1e9",
                                    status=3).stderr


def test_an_estimate_is_not_judged_against_a_measurement(recorded, small):
    assert "are an estimate" in mpdata("diff", small.mpd, recorded, "--by=held", "--max-growth=5",
                                       status=1).stderr


def test_the_gate_says_what_is_estimated_and_what_grew_outside_of_any_line(small):
    mpdata("merge", small.mpd, small.mpd, "-o", "twice.mpd")
    result = mpdata("diff", small.mpd, "twice.mpd", "--by=held", "--max-growth=5", status=3)
    assert "show estimated held bytes" in result.stdout and "estimated held" in result.stderr
    rows = mpdata_json("top", small.mpd, "-n=0")["unattributed"]
    count = sum(row["allocations"] for row in rows)
    assert f"has no lines, grew from {count} to {2 * count}." in words(
        "diff", small.mpd, "twice.mpd", "--by=count", "--max-growth=5", status=3)


def test_the_site_of_a_stripped_program_is_the_innermost_frame_with_a_name():
    Path("step.c").write_text("void step(void) {}\nvoid insert(void) {}\n")
    Path("third_party").mkdir()
    library = Path("third_party/libstep.so").resolve()
    run("cc", "-shared", "-fPIC", "-s", "-Wl,--build-id=none", "step.c", "-o", library)
    symbols = {name: int(address, 16) + 1 for address, _, name in map(
        str.split, run("nm", "-D", "--defined-only", library).stdout.splitlines())}
    dump = Dump()
    program, module = dump.module("/gone/app"), dump.module(library)
    addresses = [1, symbols["insert"], 2, symbols["step"]]
    dump.context([*(dump.frame(module, address) for address in addresses),
                  dump.frame(program, 0x20), dump.frame(program, 0x10)], 100)
    Path("dump").write_bytes(bytes(dump))
    assert words("top", "dump").endswith("insert in libstep.so via libstep.so+0x1, from step")
    assert words("top", "dump", "--group=sites").endswith("insert libstep.so")
    assert words("top", "dump", "--hide=libstep").endswith(
        f"{TABLE} in app via step (+3), from {MAIN}")
    assert "insert libstep.so libstep.so+0x2 step libstep.so" in words("top", "dump", "--stacks")


def test_a_share_of_the_count_stands_beside_the_count():
    path = sketch(Path("p.yaml"), cold("make few", 900, count=1), cold("make many", 100, count=9))
    assert "COUNT SHARE COLD BYTES CALLED BY 9 90.0% 100 B 100 B many" in words(
        "peek", path, "make", "--by", "count")
    assert "1 allocation, cumulative" in words("peek", path, "few", "--by", "count")


@pytest.mark.unsanitized
def test_a_wrapper_is_suggested_by_the_figure_that_is_shown():
    Path("p.c").write_text("""#include <stdlib.h>
        void *my_alloc(int size) { return malloc(size); }
        void small(void) { my_alloc(10); }
        void large(void) { my_alloc(500); }
        int main(void) { small(); large(); free(malloc(1000000)); }""")
    run("cc", "-g", "-fno-builtin", "p.c", "-o", "prog")
    mpdata("record", "-o", "p.mpd", "./prog")
    assert "--hide '^my_alloc$'" in mpdata("top", "p.mpd", "--by", "live").stderr
    assert "--hide" not in mpdata("top", "p.mpd").stderr
    assert "only C++" in mpdata("top", "p.mpd", "--group", "types").stderr


def test_a_gate_on_a_part_that_is_absent_from_the_peak_warns(recorded):
    gate = ["diff", recorded, recorded, "--by", "peak", "--max-growth", 5, "--focus"]
    assert "cannot see it grow" in mpdata(*gate, SCRATCH).stderr
    assert "cannot see it grow" not in mpdata(*gate, TABLE).stderr


@pytest.mark.unsanitized
def test_a_large_share_of_unknown_types_is_explained():
    Path("p.cpp").write_text("""#include <vector>
        struct Large { char bytes[1 << 20]; } *volatile kept;
        int main() { kept = new Large; return std::vector<int>(5).size() != 5; }""")
    run("g++", "-g", "p.cpp", "-o", "prog")
    mpdata("record", "-o", "p.mpd", "./prog")
    assert "GCC records none for 'new T'" in mpdata("top", "p.mpd", "--group", "types").stderr
    assert mpdata("top", "p.mpd", "--group", "types", "--focus", "vector").stderr == ""
