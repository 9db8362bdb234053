"""Damaged files of every kind, through the command line. Formats without checksums may still be
valid after a change, so what is asked of them is an answer. tests/unit/test_damage.c has more on
.mpd files."""
import collections
import random
from pathlib import Path

import pytest
import zstandard
from fault_support import capped, inputs_fixture, sample, with_section  # noqa: F401
from support import mpdata

MERGE = "merge {} -o out.mpd"
COMMANDS = {
    "both.mpd": MERGE,
    "v0.memprofdata": MERGE,
    "v2.memprofdata": MERGE,
    "v3.memprofdata": MERGE,
    "v4.memprofdata": MERGE,
    "features.yaml": MERGE,
    "features.yaml.zst": MERGE,
    "run.memprofraw": MERGE + " --profiled-binary {inputs}/prog",
    **{f"run.prof{form}": "merge {} -o out.profdata" for form in ("raw", "text", "data")},
    **{name: "merge {} --failure-mode=all -o out.profdata"
       for name in ("traces.proftext", "traces.profdata", "big-endian.profraw", "v2.profdata")},
    "by-binary.profraw": "merge {} --binary-file {inputs}/by-binary -o out.profdata",
    "by-binary": "merge {inputs}/by-binary.profraw --binary-file {} -o out.profdata",
    "by-debug-info": "merge {inputs}/by-debug-info.profraw --debug-info {} -o out.profdata",
    **{name: "merge --sample {} -o out.afdo"
       for name in ("plain.txt", "plain.afdo", "probes.afdo", "contexts.afdo", "gcc.afdo")},
    "calls.yaml": "match {inputs}/both.mpd {} --memprof-salvage-stale-profile --inline",
    "prog": "merge {inputs}/run.memprofraw --profiled-binary {} -o out.mpd",
}


def damaged_copies(data):
    chance = random.Random(1)
    for at in sample(range(len(data)), 60):
        yield "change", at, data[:at] + bytes([data[at] ^ chance.randrange(1, 256)]) + data[at + 1:]
    for at in sample(range(len(data)), 10):
        yield "cut", at, data[:at]
    for at in sample(range(0, len(data) - 8, 8), 20):
        huge = chance.choice([2**31 - 1, 2**32 - 1, 2**40, 2**61, 2**63, 2**64 - 1])
        yield "huge", at, data[:at] + huge.to_bytes(8, "little") + data[at + 8:]


@pytest.mark.parametrize("name", COMMANDS)
def test_damage_gets_an_answer(inputs, name):
    seen = collections.Counter()
    original = (inputs / name).read_bytes()
    for kind, at, data in damaged_copies(original):
        if data == original:
            continue
        Path("damaged").write_bytes(data)
        done = mpdata(*COMMANDS[name].format("damaged", inputs=inputs).split(), status=None,
                      errors="replace", **capped())
        where = f"{kind} at {at}: {done.stderr}"
        must_fail = name == "both.mpd" or (name == "prog" and kind == "cut")
        assert done.returncode == 1 or (done.returncode == 0 and not must_fail), where
        assert "out of memory" not in done.stderr, where
        assert done.returncode == 0 or "error: " in done.stderr, where
        seen["refused" if done.returncode else "read"] += 1
    print(name, dict(seen))
    assert seen["refused"]


def test_frames_out_of_order_with_good_checksums(inputs):
    two_frames = bytes([2, 0, 0, 9, 1, 0, 0, 0, 0])  # of one function, at lines 9 and 1
    file = with_section((inputs / "both.mpd").read_bytes(), 3, zstandard.compress(two_frames))
    Path("damaged").write_bytes(file)
    assert "frames are not in ascending order" in mpdata("match", "damaged", status=1).stderr


def test_a_name_that_looks_like_another_format():
    text = 'HeapProfileRecords: [{GUID: "Recorded MIBs (incl. live on exit):"}]'
    assert "ok (yaml" in mpdata("verify", "-", input=text).stdout
