"""Counter files of releases and machines that are not at hand, written from spec/pgo.md. The tests
show that this is right by giving llvm-profdata the forms that it reads."""
import hashlib
import struct
from dataclasses import dataclass, field

IR = 1 << 56
Pairs = list[tuple[int, int]]


def guid(name: str) -> int:
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


@dataclass
class Function:
    name: str
    hash: int
    counts: list[int]
    calls: Pairs = field(default_factory=list)  # of one site: a function's number and a count
    bitmap: bytes = b""


def value_data(order: str, pairs: Pairs) -> bytes:
    body = struct.pack(f"{order}IIB7x", 0, 1, len(pairs)) + b"".join(
        struct.pack(f"{order}QQ", *pair) for pair in pairs)
    return struct.pack(f"{order}II", 8 + len(body), 1) + body


def raw_profile(functions: list[Function], version: int, order: str = "<", width: int = 8,
                flags: int = IR, system: str = "linux", build_id: bytes = b"") -> bytes:
    """On Windows, the counters start with a marker and relative pointers have 32 bits. On macOS,
    continuous mode puts the counters on pages of their own."""
    def words(*numbers: int) -> bytes:
        return struct.pack(f"{order}{len(numbers)}Q", *(number % 2**64 for number in numbers))

    def pointer(value: int) -> bytes:
        return struct.pack(order + "IQ"[width // 8], value % 256**width)

    def relative(address: int, origin: int) -> int:
        if version < 8:
            return address
        return (address - origin) % (1 << (32 if system == "windows" else 8 * width))

    def row(function: Function, number: int, at: int, counters_at: int, bitmap_at: int) -> bytes:
        sites = [len(function.calls) > 0, 0, *[0, 0] * (version >= 10)]
        return padded(b"".join([
            words(guid(function.name), function.hash), pointer(relative(counters_at, at)),
            pointer(0) * (version >= 11), pointer(relative(bitmap_at, at)) * (version >= 9),
            pointer(code + 16 * number), pointer(0),
            struct.pack(f"{order}I{len(sites)}H", len(function.counts), *sites),
            struct.pack(f"{order}I", len(function.bitmap)) * (version >= 9)]))

    code, counters_start, bitmaps_start, rows_start = 0x1000, 0x50000, 0x60000, 0x70000
    marker = 7 * (system == "windows")
    rows, counters, bitmaps, values = b"", bytes(marker), b"", b""
    for number, function in enumerate(functions):
        rows += row(function, number, rows_start + len(rows), counters_start + len(counters),
                    bitmaps_start + len(bitmaps))
        counters += words(*function.counts)
        bitmaps += function.bitmap
        if function.calls:
            values += value_data(order, [(code + 16 * to, count) for to, count in function.calls])
    counters = padded(counters)
    joined = "\1".join(function.name for function in functions).encode()
    names = bytes([len(joined) & 127 | 128, len(joined) >> 7, 0]) + joined
    ids = words(len(build_id)) + padded(build_id) if build_id and version >= 6 else b""
    gap = 4096 * (system == "macos")
    header = words(
        0xff6c70726f667281 if width == 8 else 0xff6c70726f665281, version | flags,
        *[len(ids)] * (version >= 7), len(functions), gap, len(counters) // 8, gap,
        *[len(bitmaps), -len(bitmaps) % 8] * (version >= 9), *[0, 0, 0] * (version >= 11),
        len(names), relative(counters_start, rows_start),
        *[relative(bitmaps_start, rows_start)] * (version >= 9), 0x80000,
        *[0, 0] * (version >= 10), 1 + (version >= 10), *[len(ids)] * (version == 6))
    return b"".join([header, ids, rows, bytes(gap), counters, bytes(gap),
                     padded(bitmaps) * (version >= 9), padded(names), values])


def indexed_profile(functions: list[Function], version: int, flags: int = IR) -> bytes:
    """Of a version up to 6, with one bucket."""
    def words(*numbers: int) -> bytes:
        return struct.pack(f"<{len(numbers)}Q", *numbers)

    table = struct.pack("<H", len(functions))
    for function in functions:
        value = words(function.hash, *[len(function.counts)] * (version >= 2), *function.counts)
        calls = [(guid(functions[to].name), count) for to, count in function.calls]
        if version >= 3:
            value += value_data("<", calls) if calls else words(8)
        table += (words(guid(function.name), len(function.name), len(value)) +
                  function.name.encode() + value)
    summary = words(6, 0, *[0] * 6) * (version >= 4)
    table = padded(table)
    start = 40 + len(summary)
    return (words(0x8169666f72706cff, version | flags, 0, 0, start + len(table)) + summary + table +
            words(1, len(functions), start))
