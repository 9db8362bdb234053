"""The .mpd format: its specification, its forward compatibility and its golden files."""
import json
import struct
from pathlib import Path

import pytest
from model import from_yaml, guid, our_yaml
from spec_reader import File, join_sections, split_sections
from support import BUILD, EXAMPLE, ROOT, merged, mpdata, mpdata_json, run, summary, with_keys_of

DATA = ROOT / "tests" / "data"


def many_contexts(count):
    frame = "{Function: %s, LineOffset: %d, Column: 1, IsInlineFrame: false}"
    return "HeapProfileRecords:\n" + "".join(
        f"- {{GUID: f{i % 7}, AllocSites: [{{MemInfoBlock: {{AllocCount: 1, TotalSize: {i}}}, "
        f"Callstack: [{frame % (f'f{i % 7}', 1)}, {frame % (f'{i:x>60}', i)}]}}]}}\n"
        for i in range(count))


def test_a_reader_written_from_the_spec_agrees(small):
    Path("many.yaml").write_text(many_contexts(3000))  # several blocks of entries and of strings
    inputs = [small.mpd, DATA / "everything.yaml", "many.yaml"]
    Path("all.mpd").write_bytes(merged(*inputs))
    file = File(Path("all.mpd").read_bytes())
    texts = [Path(path).read_text() for path in inputs[1:]]
    assert file.records == from_yaml(our_yaml(small.mpd), *texts)
    assert file.summary[:12] == list(summary("all.mpd").values())[:12]
    assert file.context_count == 58 + 3 + 3000 == len(file.entries) - 1
    assert file.functions[guid("_Z10makeBufferm")][::2] == ("_Z10makeBufferm", 29)
    assert file.build_ids == mpdata_json("show", "all.mpd")["build_ids"] != []
    assert [1, "table", "src/it's.c", 7] in file.facts and [2, 999] in file.facts
    mpdata("verify", "all.mpd")


def rewritten(change, **options):
    sections = split_sections(merged(EXAMPLE))
    change(sections)
    Path("changed.mpd").write_bytes(join_sections(sections, **options))
    return "changed.mpd"


def with_summary(cut, *more):
    def change(sections):
        fields = sections[0][2][8:][:8 * cut] + struct.pack(f"<{len(more)}Q", *more)
        sections[0][2] = struct.pack("<Q", len(fields) // 8) + fields
    return rewritten(change)


def test_more_summary_fields_are_skipped():
    path = with_summary(16, *range(100))
    assert summary(path) == summary(EXAMPLE) and merged(path) == merged(EXAMPLE)
    mpdata("verify", path)


@pytest.mark.parametrize("count", [0, 3, 6, 13])
def test_fewer_summary_fields_are_absent(count):
    path = with_summary(count)
    known = list(summary(EXAMPLE).values())[:count]
    assert list(summary(path).values()) == known + [None] * (16 - count)
    assert mpdata("show", "--summary", path).stdout.count(": absent") == 16 - count
    assert merged(path) == merged(EXAMPLE)
    assert mpdata("show", path).stdout.splitlines()[1:] == mpdata(
        "show", EXAMPLE).stdout.splitlines()[1:]
    mpdata("verify", path)


def test_every_unknown_optional_section_is_skipped_and_its_loss_reported():
    def add_two(sections):
        sections.insert(2, ["future", 0, b"anything"])
        sections.append(["later", 0, b"more"])
    path = rewritten(add_two)
    mpdata("verify", path)
    assert mpdata("show", "--memory", path).stdout == our_yaml(EXAMPLE)
    for output in "out.mpd", path:
        warnings = mpdata("merge", "-q", path, "-o", output).stderr.splitlines()
        assert len(warnings) == 2
        assert "'future' (8 bytes)" in warnings[0] and "'later' (4 bytes)" in warnings[1]
        assert Path(output).read_bytes() == merged(EXAMPLE)


def test_an_unknown_required_section_or_version_is_refused_by_name():
    path = rewritten(lambda sections: sections.append(["sixteen-letters!", 1, b""]))
    assert "'sixteen-letters!'" in mpdata("show", path, status=1).stderr
    path = rewritten(lambda sections: None, version=2)
    assert "version 2" in mpdata("show", path, status=1).stderr


@pytest.mark.parametrize("golden", sorted(DATA.glob("golden-v*.mpd")), ids=lambda path: path.name)
def test_golden_files_open_whole(golden):
    mpdata("verify", golden)
    expected = json.loads(golden.with_suffix(".json").read_text())
    shown = mpdata_json("show", "--memory", golden)
    assert with_keys_of(expected, shown) == expected
    assert from_yaml((DATA / "everything.yaml").read_text()).items() <= from_yaml(
        our_yaml(golden)).items()


def test_this_version_has_a_golden_file():
    Path("new.mpd").write_bytes(merged(EXAMPLE))
    assert (DATA / f"golden-v{mpdata_json('show', 'new.mpd')['format_version']}.mpd").exists()


def test_the_example_looks_up_a_function(small):
    assert len((ROOT / "examples" / "lookup.c").read_text().splitlines()) <= 40
    lines = run(BUILD / "example_lookup", small.mpd, "_Z12reserveSparem").stdout.splitlines()
    assert len(lines) == 1 and lines[0].startswith("cold, 1048576 bytes")
    assert "no record" in run(BUILD / "example_lookup", small.mpd, "nothing", status=1).stderr


def test_the_examples_classify_by_the_stored_thresholds(small):
    mpdata("merge", small.mpd, "--ave-lifetime-cold-threshold", 100000, "-o", "p.mpd")
    for path, name in (small.mpd, "cold"), ("p.mpd", "warm"):
        assert run(BUILD / "example_top", path).stdout.startswith(f"1048576 {name} reserveSpare at")
        assert run(BUILD / "example_lookup", path, "_Z12reserveSparem").stdout.startswith(name)
