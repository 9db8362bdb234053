"""Makes dumps of the recorder by hand, following spec/recording.md."""
import re
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

ACCESSES, HISTOGRAMS, SETTLED, OWN_MALLOC = 1, 2, 4, 8
MALLOC, NEW = 0, 8
HEADER_SIZE = 4240
PEAK_EPOCH = 7


class Dump:
    """Each method adds a row and returns its reference. `bytes(dump)` is the file."""

    def __init__(self, flags: int = SETTLED, seconds: float = 300, series: Sequence[int] = (),
                 shift: int = 20, lost: tuple[int, int] = (0, 0)):
        self.flags, self.now_us, self.lost = flags, round(seconds * 10**6), lost
        self.series, self.shift = series, shift
        self.rows = bytearray()

    def row(self, kind: int, content: bytes) -> int:
        reference = (HEADER_SIZE + len(self.rows)) // 8
        content += bytes(-len(content) % 8)
        self.rows += struct.pack("<II", 8 + len(content), kind) + content
        return reference

    def module(self, path: object, build_id: str = "") -> int:
        number = bytes.fromhex(build_id)
        return self.row(1, struct.pack("<3Q2I32s", 0, 0, 0, 0, len(number), number)
                        + str(path).encode() + b"\0")

    def frame(self, module: int, address: int) -> int:
        return self.row(2, struct.pack("<IIQ", module, 0, address))

    def histogram(self, *counts: int) -> int:
        return self.row(4, struct.pack(f"<{len(counts)}I", *counts))

    def context(self, frames: Sequence[int], size: int, live: int = 0, peak: int | None = None,
                held: float = 0, density: int = 0, allocator: int = MALLOC, is_cut: bool = False,
                histogram: tuple[int, int] = (0, 0)) -> int:
        """One block that lived for the whole run. Without `peak`, it is as it was at the peak."""
        now_ms = self.now_us // 1000
        content = struct.pack(
            "<HBBI8Qd6I", len(frames), allocator, is_cut, 0, 1, size, live > 0, live, peak or 0,
            PEAK_EPOCH - (peak is None), self.now_us, now_ms, held * self.now_us, size, size, 0,
            now_ms, now_ms, now_ms)
        if self.flags & ACCESSES:
            content += struct.pack("<5Q6I", *[density] * 9, *histogram)
        return self.row(3, content + struct.pack(f"<{len(frames)}I", *frames))

    def __bytes__(self) -> bytes:
        header = struct.pack(
            "<8sIIQII6QII40s", b"\x89MPDREC\n", 1, HEADER_SIZE, HEADER_SIZE + len(self.rows),
            self.flags, 1, 0, self.now_us, *self.lost, PEAK_EPOCH, 0, 0, 0, b"program")
        header += struct.pack(f"<II{len(self.series)}Q", self.shift, len(self.series), *self.series)
        return header.ljust(HEADER_SIZE, b"\0") + bytes(self.rows)


def build_id_of(path: Path) -> str:
    notes = subprocess.check_output(["readelf", "-n", path], text=True)
    return "".join(re.findall(r"Build ID: (\w+)", notes)[:1])


def varied_dump(program: Path, flags: int) -> bytes:
    """A small dump with every kind of row and of frame."""
    main = re.findall(r"(\w+) T main", subprocess.check_output(["nm", program], text=True))[0]
    dump = Dump(flags, series=(8, 64, 16), lost=(flags & ACCESSES, 8))
    own, gone = dump.module(program, build_id_of(program)), dump.module("gone.so")
    frames = [dump.frame(gone, 1), dump.frame(own, int(main, 16) + 20), dump.frame(own, 1),
              dump.frame(0, 2)]
    dump.context(frames, 64, live=16, peak=64, held=20, histogram=(dump.histogram(1, 2), 2))
    dump.context(frames[1:], 8, allocator=NEW, density=900, is_cut=True)
    dump.context([], 1)
    return bytes(dump)
