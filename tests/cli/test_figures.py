"""Peak, live and held bytes: their estimate from raw profiles, their merging and their sections."""
import json
from pathlib import Path

import pytest
from dumps import Dump
from spec_reader import File, join_sections, split_sections
from support import EXAMPLE, ROOT, merged, mpdata, mpdata_json, with_keys_of

GOLDEN = ROOT / "tests" / "data" / "golden-figures.mpd"


def recording(count):
    """Context number N has N bytes at the peak, 2 N at the end and 3 N on average."""
    dump = Dump(series=[1, 2, 3])
    module = dump.module("/nowhere/libgone.so")
    for number in range(count):
        dump.context([dump.frame(module, number)], 9 * number + 1, live=2 * number, peak=number,
                     held=3 * number)
    Path("dump").write_bytes(bytes(dump))
    Path("recorded.mpd").write_bytes(merged("dump"))
    return "recorded.mpd"


def test_a_raw_profile_has_an_estimate_of_held_bytes_and_nothing_else(small):
    shown = mpdata_json("show", small.mpd, "--function", "reserveSpare")
    assert shown["certainty"] == {"peak_bytes": "unknown", "live_bytes": "unknown",
                                  "held_bytes": "estimated", "accesses": "measured"}
    [context] = shown["records"][0]["contexts"]
    assert context["peak_bytes"] is context["live_bytes"] is shown["summary"]["peak_bytes"] is None
    assert 0.99 * 2**20 < context["held_bytes"] <= 2**20  # it is live for nearly the whole run
    assert "(estimated)" in mpdata("show", small.mpd).stdout
    said = mpdata("merge", small.raw, *small.input, "-o", "a.mpd").stderr
    assert said.count("LLVM's runtime") == 1
    assert not mpdata("merge", "-q", *small.input, "-o", "a.mpd").stderr
    assert "LLVM's runtime" not in mpdata("merge", small.mpd, "-o", "a.mpd").stderr


def test_an_input_without_figures_adds_no_section():
    assert not [name for name, _, _ in split_sections(merged(EXAMPLE)) if "figure" in name]
    shown = mpdata_json("show", EXAMPLE)
    assert shown["summary"]["held_bytes"] is None and shown["certainty"]["held_bytes"] == "unknown"


def test_a_part_is_never_shown_as_the_whole(small):
    Path("plain.mpd").write_bytes(merged(EXAMPLE))
    for other, held in (small.mpd, "estimated"), (EXAMPLE, "partial"), ("plain.mpd", "partial"):
        assert "only a part" in mpdata("merge", "-q", recording(3), other, "-o", "a.mpd").stderr
        assert merged(other, "recorded.mpd") == Path("a.mpd").read_bytes()
        shown = mpdata_json("show", "a.mpd")
        assert shown["certainty"]["peak_bytes"] == "partial"
        assert shown["certainty"]["held_bytes"] == held
        assert shown["summary"]["peak_bytes"] is None
        assert (shown["summary"]["held_bytes"] is None) == (held == "partial")
        assert "only some of the merged inputs" in mpdata("show", "a.mpd").stdout


def test_the_figures_of_many_blocks_survive_a_streamed_merge():
    Path("sum.mpd").write_bytes(merged(recording(5000), "--weighted-input=2,recorded.mpd"))
    assert Path("sum.mpd").read_bytes() == merged("--weighted-input=3,dump")
    mpdata("verify", "sum.mpd")
    file = File(Path("sum.mpd").read_bytes())
    numbers = [counters["TotalSize"] // 27 for _, counters, _ in file.entries]
    assert sorted(numbers) == list(range(5000))
    assert file.figures == [(3 * number, 6 * number, 9 * number) for number in numbers]
    assert file.figure_totals == [*map(sum, zip(*file.figures)), 0]


@pytest.mark.parametrize("section, change, message", [
    ("figures", lambda data: data[:1] + b"\x7f" + data[2:], "totals are not those of the contexts"),
    ("figures", lambda data: data[:-1], "section 'figures'"),
    ("figure_rows", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "section 'figure_rows'"),
    ("figure_rows", lambda data: data + b"\0", "do not fill section 'figure_rows'")])
def test_verify_checks_the_figures(section, change, message):
    sections = [[name, flags, change(data) if name == section else data]
                for name, flags, data in split_sections(Path(recording(3)).read_bytes())]
    Path("changed.mpd").write_bytes(join_sections(sections))
    assert message in mpdata("verify", "changed.mpd", status=1).stderr


def test_the_golden_file_opens_whole():
    mpdata("verify", GOLDEN)
    expected = json.loads(GOLDEN.with_suffix(".json").read_text())
    assert with_keys_of(expected, mpdata_json("show", "--memory", GOLDEN)) == expected
    assert File(merged(GOLDEN)).series == File(GOLDEN.read_bytes()).series == (
        4, [10] * 65 + [900] * 67 + [300] * 119)
