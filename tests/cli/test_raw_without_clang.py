"""The main job on a system that has only a C compiler: the program reports its own stack."""
import struct
from pathlib import Path

import pytest
from programs import folded, places
from support import mpdata_json, run

BUILD_ID = bytes(range(1, 21))
PROGRAM = r"""#include <stdio.h>
#define CALLER ((unsigned long)__builtin_return_address(0) - 1)
__attribute__((noipa)) void allocate(void) { printf("%lu ", CALLER); }
static inline __attribute__((always_inline)) void inner(void) {
    allocate(); }
__attribute__((noipa)) void outer(void) { inner(); printf("%lu ", CALLER); }
int main(void) { outer(); return 0; }
"""


def raw_profile(stack, size, lives=((0, 0),)):
    """Version 3, with an allocation for each pair of timestamps; see spec/llvm-formats.md."""
    segments = struct.pack("<5Q32s", 1, 0x400000, 0x500000, 0, len(BUILD_ID), BUILD_ID)
    blocks = stacks = struct.pack("<Q", len(lives))
    for key, (start, end) in enumerate(lives, 7):
        blocks += struct.pack("<QI24xQIIIIQII64x", key, 1, *[size] * 3, start, end,
                              *[end - start] * 3)
        stacks += struct.pack(f"<{2 + len(stack)}Q", key, len(stack), *stack)
    blocks += bytes(-len(blocks) % 8)
    starts = [48, 48 + len(segments), 48 + len(segments) + len(blocks)]
    header = struct.pack("<6Q", 0xff6d70726f667281, 3, starts[2] + len(stacks), *starts)
    return header + segments + blocks + stacks


def build_and_run(version):
    """Returns the stack that the program reports."""
    Path("p.c").write_text(PROGRAM)
    run("gcc", "-O1", f"-gdwarf-{version}", "-no-pie", "p.c", "-o", "prog",
        f"-Wl,-z,noseparate-code,-Ttext-segment=0x400000,--build-id=0x{BUILD_ID.hex()}")
    return [int(word) for word in run(Path("prog").resolve()).stdout.split()]


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_a_raw_profile_gets_its_frames(version):
    Path("raw").write_bytes(raw_profile(build_and_run(version), 4096))
    assert folded("raw", "--profiled-binary", "prog") == {"main;outer;inner": 4096}
    assert places("raw", "--profiled-binary", "prog") == {4096: ("p.c", 5)}


def test_held_bytes_do_not_depend_on_where_the_clock_started():
    """Two blocks precede the clock. The third lives for the whole run of 50 ms."""
    stack = build_and_run(5)
    for start in 1, 400, 999:
        lives = (0, 0), (0, start + 50), (start, start + 50)
        Path("raw").write_bytes(raw_profile(stack, 1000, lives))
        assert mpdata_json("top", "raw", "--profiled-binary", "prog")["total"]["held_bytes"] == 2000
