"""The main job on a system that has only a C compiler: the program reports its own stack."""
import struct
from pathlib import Path

import pytest
from programs import folded, places
from support import run

BUILD_ID = bytes(range(1, 21))
PROGRAM = r"""#include <stdio.h>
#define CALLER ((unsigned long)__builtin_return_address(0) - 1)
__attribute__((noipa)) void allocate(void) { printf("%lu ", CALLER); }
static inline __attribute__((always_inline)) void inner(void) {
    allocate(); }
__attribute__((noipa)) void outer(void) { inner(); printf("%lu ", CALLER); }
int main(void) { outer(); return 0; }
"""


def raw_profile(stack, size):
    """Version 3, with one allocation; see spec/llvm-formats.md."""
    segments = struct.pack("<5Q32s", 1, 0x400000, 0x500000, 0, len(BUILD_ID), BUILD_ID)
    blocks = struct.pack("<QQI24xQII92x", 1, 7, 1, size, size, size)
    stacks = struct.pack(f"<{3 + len(stack)}Q", 1, 7, len(stack), *stack)
    starts = [48, 48 + len(segments), 48 + len(segments) + len(blocks)]
    header = struct.pack("<6Q", 0xff6d70726f667281, 3, starts[2] + len(stacks), *starts)
    return header + segments + blocks + stacks


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_a_raw_profile_gets_its_frames(version):
    Path("p.c").write_text(PROGRAM)
    run("gcc", "-O1", f"-gdwarf-{version}", "-no-pie", "p.c", "-o", "prog",
        f"-Wl,-z,noseparate-code,-Ttext-segment=0x400000,--build-id=0x{BUILD_ID.hex()}")
    stack = [int(word) for word in run(Path("prog").resolve()).stdout.split()]
    Path("raw").write_bytes(raw_profile(stack, 4096))
    assert folded("raw", "--profiled-binary", "prog") == {"main;outer;inner": 4096}
    assert places("raw", "--profiled-binary", "prog") == {4096: ("p.c", 5)}
