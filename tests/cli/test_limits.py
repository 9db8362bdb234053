"""Inputs at and past the limits of docs/limits.md, within 1 GiB and a timeout."""
import resource
import struct
from pathlib import Path

import pytest
import zstandard
from fault_support import capped, inputs_fixture, with_section, words  # noqa: F401
from support import mpdata

pytestmark = pytest.mark.unsanitized

MIB = 1 << 20
FRAME = b"{Function: f, LineOffset: 1, Column: 1, IsInlineFrame: false}"
RECORDS = b"HeapProfileRecords: "
HASHES = b"HeapProfileRecords: []\nDataAccessProfiles:\n KnownColdStrHashes: "


def endless(start, filler):
    """A small zstd file that unpacks to `start` and then 4 GiB of `filler`."""
    return zstandard.compress(start) + zstandard.compress(filler * (16 * MIB // len(filler))) * 256


def one_stack(frames):
    return (RECORDS + b"[{GUID: f, AllocSites: [{MemInfoBlock: {AllocCount: 1}, Callstack: [&f " +
            FRAME + b", *f" * (frames - 1) + b"]}]}]")


def one_name(size):
    return RECORDS + b"[{GUID: " + b"n" * size + b"}]"


def nested_aliases():
    site = b"&s {Frames: [&f " + FRAME + b",*f" * 1000 + b"]}"
    return RECORDS + b"[&r {GUID: f, CallSites: [" + site + b",*s" * 1000 + b"]}" + b",*r" * 1000


def doubling_merges():
    return RECORDS + b"[&a0 {GUID: f}" + b"".join(
        b", &a%d {<<: [*a%d, *a%d]}" % (n + 1, n, n) for n in range(60)) + b"]"


def refusal(data, *command):
    Path("input").write_bytes(data)
    message = mpdata(*(command or ["merge", "-o", "out.mpd"]), "input", status=1, **capped()).stderr
    assert "input: " in message and not Path("out.mpd").exists()
    return message


PAST_A_LIMIT = {
    "zstd-raw": lambda: endless(b"\x81rforpm\xff", b"\0"),
    "zstd-indexed": lambda: endless(b"\xfflprofi\x81", b"\0"),
    "zstd-mpd": lambda: endless(b"\x89MPD\r\n\x1a\n", b"\0"),
    "zstd-comment": lambda: endless(b"#", b"c"),
    "zstd-anchored": lambda: endless(HASHES + b"&all [", b"1,"),
    "zstd-anchors": lambda: endless(RECORDS + b"[", b"&r {GUID: f},"),
    "zstd-hashes": lambda: endless(HASHES + b"[", b"1,"),
    "aliases": nested_aliases,
    "merge-keys": doubling_merges,
    "nesting": lambda: RECORDS + b"[{<<: " + b"{<<: " * MIB,
    "directives": lambda: b"".join(b"%%TAG !%x! x\n" % n for n in range(MIB)) + b"---\n",
    "tag-prefix": lambda: (b"%TAG ! " + b"x" * 8 * MIB + b"\n---\n" + HASHES + b"[" +
                           b"!a 1," * MIB + b"]"),
    "frames": lambda: one_stack(MIB + 1),
    "name": lambda: one_name(MIB + 1),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(name):
    assert "limit" in refusal(PAST_A_LIMIT[name]())


@pytest.mark.parametrize("output", ["out.mpd", "out.memprofdata", "out.yaml"])
def test_at_the_limits(output):
    Path("stack").write_bytes(one_stack(MIB))
    Path("name").write_bytes(one_name(MIB))
    mpdata("merge", "stack", "name", "-o", output, **capped())
    assert "1 context" in mpdata("verify", output, **capped()).stdout


@pytest.mark.parametrize("command", ["show", "top", "match", "export -o out.html"])
def test_the_deepest_stack_is_viewed(command):
    Path("stack").write_bytes(one_stack(MIB))
    mpdata(*command.split(), "stack", **capped())


def test_aliases_in_a_call_site_list(inputs):
    call = b"&c {Frames: [&f {Function: f, LineOffset: 1}" + b",*f" * 10000 + b"]}"
    data = b"Functions: [{Name: f, Calls: [" + call + b",*c" * 10000 + b"]}]"
    assert "limit" in refusal(data, "match", inputs / "both.mpd")


def test_compressed_call_site_list(inputs):
    data = endless(b"Functions: [{Name: f, Calls: [", b"{},")
    assert "limit" in refusal(data, "match", inputs / "both.mpd")


def test_raw_stacks_through_the_most_modules(inputs):
    raw, modules, blocks = (inputs / "run.memprofraw").read_bytes(), 65535, 400
    program = struct.unpack_from("<Q", raw, 24)[0] + 8
    segments = words(1 + modules) + raw[program:program + 64] + b"".join(
        words(16 * n, 16 * n + 8, 0, 8, n, 0, 0, 0) for n in range(modules))
    counters = words(blocks) + (words(1) + bytes(144)) * blocks
    stacks = words(1, 1, modules, *range(4, 16 * modules, 16))
    stacks_at = 48 + len(segments) + len(counters)
    header = raw[:16] + words(stacks_at + len(stacks), 48, 48 + len(segments), stacks_at)
    Path("input").write_bytes(header + segments + counters + stacks)
    # The blocks share one stack, so this file of 5 MB stands for 26 million addresses.
    done = mpdata("verify", "--profiled-binary", inputs / "prog", "input", "-j1", timeout=60,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 * MIB,) * 2))
    assert "0 contexts" in done.stdout


def test_indexed_stacks_that_share_a_long_tail(inputs):
    stacks, tail = 20000, 100000
    file = bytearray((inputs / "v3.memprofdata").read_bytes())
    file[40:48] = words(len(file))  # where the MemProf section starts
    frames = words(1) + bytes(9)
    array = b"".join(struct.pack("<Ii", tail - n, -(2 * (stacks - n) - 1)) for n in range(stacks))
    array += bytes(4 * tail)
    record = words(0, stacks) + b"".join(struct.pack("<I", 2 * n) for n in range(stacks))
    table = struct.pack("<H", 1) + words(1, 8, len(record), 1) + record
    array_at = len(file) + 40 + len(frames)
    table_at = array_at + len(array)
    file += words(3, array_at, table_at, table_at + len(table), 0) + frames + array + table
    assert "limit" in refusal(file + words(1, 1, table_at))


def varints(*numbers):
    return b"".join(bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varints(n >> 7)
                    for n in numbers)


@pytest.mark.parametrize("section", range(1, 6))
def test_mpd_section_that_claims_a_terabyte(inputs, section):
    frame = b"\x28\xb5\x2f\xfd\xe0" + words(1 << 40) + b"\x01\0\0"
    assert "limit" in refusal(with_section((inputs / "both.mpd").read_bytes(), section, frame))


@pytest.mark.parametrize("rows, frames, size", [(1, 1, 1 << 40), (1, 1 << 40, 9),
                                                (1 << 23, 1, 1 << 23)])
def test_mpd_block_that_claims_too_much(inputs, rows, frames, size):
    blocks = varints(0, 1, rows, frames, size, 1) + words(0) + varints(1)
    file = (inputs / "both.mpd").read_bytes()
    for index, content in (1, zstandard.compress(blocks)), (6, b""), (7, b"x"):
        file = with_section(file, index, content)
    assert "limit" in refusal(file)


# Equal low bits, equal high bits, and what Fibonacci hashing sends to one slot.
@pytest.mark.parametrize("factor", [1 << 44, 1, pow(0x9E3779B97F4A7C15, -1, 1 << 64)])
def test_colliding_keys(factor):
    count = 400000
    Path("input").write_bytes(RECORDS + b"\n" + b"".join(
        b"- GUID: 0x%x\n" % (n * factor % (1 << 64)) for n in range(count)))
    mpdata("merge", "input", "input", "-o", "out.mpd", **capped())
    done = mpdata("merge", "out.mpd", "-o", "out.memprofdata", status=None, **capped())
    fills_one_bucket = factor == 1 << 44  # LLVM's table has no other hash than the GUID
    assert done.returncode == fills_one_bucket, done.stderr
