"""YAML as LLVM, people and scripts write it."""
import json
import re
from pathlib import Path

import pytest
import yaml
from model import from_yaml, our_yaml
from support import EXAMPLE, ROOT, merged, mpdata, summary

EVERYTHING = ROOT / "tests" / "data" / "everything.yaml"
FRAME = "{Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false}"


def profile(block="AllocCount: 1, TotalSize: 8", frame=FRAME):
    return (f"HeapProfileRecords:\n- GUID: f\n  AllocSites:\n  - Callstack: [{frame}]\n"
            f"    MemInfoBlock: {{{block}}}\n")


def as_json(text, **options):
    return json.dumps(yaml.safe_load(text), **options)


def in_documents(text):
    return text.replace("  - GUID", "---\nHeapProfileRecords:\n  - GUID")


VARIANTS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no markers": lambda text: text[4:-4],
    "comments first": lambda text: "# about\n\n%YAML 1.1\n" + text,
    "tabs before comments": lambda text: text.replace("    Alloc", "\t  # a\n\t\n    Alloc"),
    "json": as_json,
    "sorted json with tabs": lambda text: as_json(text, sort_keys=True, indent="\t"),
    "documents": in_documents,
    "a guid twice": lambda text: re.sub(r"(  - GUID: \S+\n)(    AllocSites:\n)", r"\1\1\2", text),
    "older call sites": lambda text: text.replace("      - Frames:\n", "      -\n"),
    "other spellings": lambda text: text.replace("false", "No").replace(" 4096", " 0x1000")
    .replace("AllocCount: 8", "AllocCount: 010").replace(" main,", " 'main.llvm.12',"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_files_bytes(name):
    variant = VARIANTS[name](EXAMPLE.read_text())
    assert variant != EXAMPLE.read_text()
    saved = variant.encode() if isinstance(variant, str) else variant
    assert merged(input=saved) == merged(EXAMPLE)


def test_decimal_guids():
    in_hex = our_yaml(EXAMPLE)
    in_decimal = re.sub(r"0x\w+", lambda match: str(int(match[0], 16)), in_hex)
    assert merged(input=in_decimal.encode()) == merged(input=in_hex.encode())


def test_merge_keys_yield_to_a_mappings_own():
    shared = profile(frame=f"&a {FRAME}, &b {{Column: 5, <<: *a}}, {{<<: [*b, *a], Function: g}}")
    assert from_yaml(mpdata("merge", "--text", input=shared).stdout) == from_yaml(shared)


def test_everything_comes_back_as_written():
    Path("all.mpd").write_bytes(merged(EVERYTHING))
    text = our_yaml("all.mpd")
    assert from_yaml(text) == from_yaml(EVERYTHING.read_text())
    written, back = (list(yaml.safe_load_all(t))[-1]["DataAccessProfiles"]
                     for t in (EVERYTHING.read_text(), text))
    assert back["SampledRecords"] == written["SampledRecords"][::-1]
    assert back["KnownColdSymbols"] == ["true", "unused"]
    assert back["KnownColdStrHashes"] == [999, 1001]
    assert merged(input=our_yaml("all.mpd", "--names").encode()) == merged(EVERYTHING)


@pytest.mark.parametrize("copies, contexts", [(1, 1), (2, 1), (3, 2), (4, 2)])
def test_a_function_inlined_into_itself_is_filed_twice(copies, contexts):
    once = profile(frame=f"{FRAME.replace('false', 'true')}, {FRAME}")
    Path("in").write_text(once + once.split("AllocSites:\n")[1] * (copies - 1))
    assert summary("in")["total_bytes"] == 8 * contexts and summary("in")["contexts"] == 1
    assert merged(input="---\n".join([Path("in").read_text()] * 2).encode()) == merged("in", "in")


@pytest.mark.parametrize("text, message", [
    (profile("TotalSise: 8"), "line 5, column 20: unknown key 'TotalSise' in a MemInfoBlock; "
                              "did you mean 'TotalSize'?"),
    (profile("TotalSize: 18446744073709551616"), "at most 18446744073709551615"),
    (profile("TotalSize: -1"), "line 5"),
    (profile("TotalSize: 1.5e3"), "a whole number"),
    (profile("TotalSize: 1, TotalSize: 2"), "given twice"),
    (profile(frame=FRAME.replace("2", "4294967296")), "at most 4294967295"),
    (profile(frame=FRAME.replace("f,", "1.58e19,")), "64-bit GUID"),
    (profile(frame=FRAME.replace("f,", "0x10000000000000000,")), "64-bit GUID"),
    (profile(frame="{Function: f}"), "line 4, column 17: a frame lacks 'LineOffset'"),
    (profile(frame="*nowhere"), "*nowhere"),
    ("HeapProfileRecords: &loop [*loop]", "*loop"),
    (profile()[:-3], "not valid YAML"),
    (EXAMPLE.read_text().replace("\n    ", "\n\t"), "spaces, not tabs"),
    ("---\n# only a comment\n", "without any data"),
    ('"\\e[31m": 1', "unknown key '\\x1b[31m'"),
])
def test_errors_say_where_and_why(text, message):
    Path("in.yaml").write_text(text)
    said = mpdata("merge", "in.yaml", "-o", "out", status=1).stderr
    assert "in.yaml: line" in said and message in said


def test_wide_numbers_are_kept():
    text = profile("AllocCount: 5000000000, MaxSize: 18446744073709551615")
    assert from_yaml(mpdata("merge", "--text", input=text).stdout) == from_yaml(text)


def test_strange_names_stay_text():
    names = ["a: b", "'", '"\\', "\x1b[2J\n---\n", "é\u2028", "null", "- x", "#", "<<"]
    frames = [{"Function": name, "LineOffset": 0, "Column": 0, "IsInlineFrame": False}
              for name in names]
    text = json.dumps({"HeapProfileRecords": [{"GUID": "f", "CallSites": [{"Frames": frames}]}],
                       "DataAccessProfiles": {"KnownColdSymbols": names}})
    written = mpdata("merge", "--text", "--names", input=text).stdout
    assert "\x1b" not in written and merged(input=written.encode()) == merged(input=text.encode())
    assert "\x1b" not in mpdata("show", "--function", "f", input=text).stdout
    shown = json.loads(mpdata("show", "--function=f", "--format=json", input=text).stdout)
    assert [frame["name"] for frame in shown["records"][0]["call_sites"][0]["frames"]] == names
