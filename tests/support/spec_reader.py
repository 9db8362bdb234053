"""A reader of .mpd files that follows spec/mpd-format.md and shares nothing with the library."""
import itertools
import struct

import xxhash
import zstandard

MAGIC = bytes.fromhex("894D50440D0A1A0A")
COUNTERS = """AllocCount TotalAccessCount MinAccessCount MaxAccessCount TotalSize MinSize MaxSize
    AllocTimestamp DeallocTimestamp TotalLifetime MinLifetime MaxLifetime AllocCpuId DeallocCpuId
    NumMigratedCpu NumLifetimeOverlaps NumSameAllocCpu NumSameDeallocCpu DataTypeId
    TotalAccessDensity MinAccessDensity MaxAccessDensity TotalLifetimeAccessDensity
    MinLifetimeAccessDensity MaxLifetimeAccessDensity AccessHistogramSize""".split()


def ratio(dividend, divisor):
    return dividend % 2**64 // max(divisor, 1)


def between(what):
    return lambda c: ratio(c["AllocCount"] * (c[f"Min{what}"] + c[f"Max{what}"]), 2)


PREDICTIONS = {
    "MaxAccessCount": lambda c: c["MinAccessCount"],
    "MaxSize": lambda c: c["MinSize"],
    "MaxLifetime": lambda c: c["MinLifetime"],
    "TotalAccessCount": between("AccessCount"),
    "TotalSize": between("Size"),
    "TotalLifetime": between("Lifetime"),
    "DeallocTimestamp": lambda c: c["AllocTimestamp"] + c["MaxLifetime"],
    "DeallocCpuId": lambda c: c["AllocCpuId"],
    "NumSameAllocCpu": lambda c: c["AllocCount"] - 1,
    "NumSameDeallocCpu": lambda c: c["NumSameAllocCpu"],
    "TotalAccessDensity":
        lambda c: ratio(c["TotalAccessCount"] * c["AllocCount"] * 100, c["TotalSize"]),
    "MinAccessDensity": lambda c: ratio(c["MinAccessCount"] * 100, c["MinSize"]),
    "MaxAccessDensity": lambda c: ratio(c["MaxAccessCount"] * 100, c["MaxSize"]),
    "TotalLifetimeAccessDensity": lambda c: ratio(c["TotalAccessDensity"] * 1000, c["MinLifetime"]),
    "MinLifetimeAccessDensity": lambda c: ratio(c["MinAccessDensity"] * 1000, c["MaxLifetime"]),
    "MaxLifetimeAccessDensity": lambda c: ratio(c["MaxAccessDensity"] * 1000, c["MinLifetime"]),
}


class Bytes:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size:self.at]

    def u64(self):
        return int.from_bytes(self.take(8), "little")

    def var(self):
        value = 0
        for shift in itertools.count(0, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                return value

    def text(self):
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()

    def many(self, read, count=None):
        return [read() for _ in range(self.var() if count is None else count)]

    def sequences(self):
        first = 0
        for _ in range(self.var()):
            items = self.many(self.var)
            if items:
                first = items[0] = items[0] + first
            yield items


def checked(data, checksum):
    assert xxhash.xxh64(data).intdigest() == checksum
    return data


def unpacked(data):
    return Bytes(zstandard.ZstdDecompressor().decompress(data))


def split_sections(data):
    """[name, flags, bytes] of each section."""
    magic, version, count, size = struct.unpack_from("<8sIIQ", data)
    assert (magic, version, size) == (MAGIC, 1, len(data))
    end = 24 + 48 * count
    checked(data[:end], Bytes(data[end:]).u64())
    return [[name.rstrip(b"\0").decode(), flags, checked(data[offset:offset + size], checksum)]
            for name, flags, offset, size, checksum in struct.iter_unpack("<16s4Q", data[24:end])]


def join_sections(sections, version=1):
    offset, table = 24 + 48 * len(sections) + 8, b""
    for name, flags, data in sections:
        checksum = xxhash.xxh64(data).intdigest()
        table += struct.pack("<16s4Q", name.encode(), flags, offset, len(data), checksum)
        offset += len(data)
    header = struct.pack("<8sIIQ", MAGIC, version, len(sections), offset) + table
    checksum = struct.pack("<Q", xxhash.xxh64(header).intdigest())
    return header + checksum + b"".join(data for _, _, data in sections)


def read_blocks(listing, section, has_frames):
    stored = Bytes(section)
    for _ in range(listing.var()):
        rows = listing.var()
        listing.many(listing.var, has_frames + 1)
        yield rows, unpacked(checked(stored.take(listing.var()), listing.u64()))


def restore(stored):
    values = dict.fromkeys(COUNTERS, 0)
    for name in [name for name in COUNTERS if name not in PREDICTIONS] + list(PREDICTIONS):
        if name in stored:
            difference = -(stored[name] + 1) // 2 if stored[name] % 2 else stored[name] // 2
            values[name] = (PREDICTIONS.get(name, lambda _: 0)(values) + difference) % 2**64
    return {name: values[name] for name in stored}


def read_entries(rows, block):
    stacks = [[]]
    for shared, added in [(block.var(), block.var()) for _ in range(rows)]:
        stacks.append(stacks[-1][:shared] + block.many(block.var, added))
    block.many(block.var, rows)  # whose record holds each, which `records` implies
    masks = block.many(block.var, rows)
    stored = [{} for _ in masks]
    for number, name in enumerate(COUNTERS):
        for mask, row in zip(masks, stored):
            if mask >> number & 1:
                row[name] = block.var()
    return list(zip(stacks[1:], map(restore, stored), [block.many(block.var) for _ in masks]))


def read_fact(extras):
    kind = extras.var()
    subject = extras.text() if extras.var() else extras.u64()
    place = [extras.text()] if kind == 1 else []
    return [kind, subject, *place, *extras.many(extras.var, kind != 2)]


def read_places(table, frames):
    """The (file, line) pairs of each frame."""
    files = table.many(table.text)
    rows = list(itertools.accumulate(table.many(table.var)))
    numbers, first_lines = (
        list(itertools.accumulate(-(step + 1) // 2 if step % 2 else step // 2
                                  for step in table.many(table.var, len(rows)))) for _ in range(2))
    places = {}
    for row, number, first_line in zip(rows, numbers, first_lines):
        line = (first_line + frames[row][1]) % 2**32
        places.setdefault(frames[row], []).append((files[number], line))
    return places


def read_type(table):
    name, size = table.text(), table.var()
    table.many(table.var, 2)  # the alignment, and the header of an array
    members = table.many(lambda: (table.text(), table.var(), table.var()))
    offsets = itertools.accumulate(step for _, step, _ in members)
    return name, size, [(member[0], offset, member[2]) for member, offset in zip(members, offsets)]


def read_stepped(table, read):
    """Rows whose first field is a step from that of the row before."""
    rows = table.many(lambda: (table.var(), read()))
    return list(zip(itertools.accumulate(step for step, _ in rows), (rest for _, rest in rows)))


class File:
    """`records` has the shape of model.py's models."""

    def __init__(self, data):
        sections = {name: content for name, _, content in split_sections(data)}
        summary = Bytes(sections["summary"])
        self.summary = summary.many(summary.u64, summary.u64())

        listing = unpacked(sections["blocks"])
        strings = [None] + [text for rows, block in read_blocks(listing, sections["strings"], False)
                            for text in block.many(block.text, rows)]
        blocks = list(read_blocks(listing, sections["entries"], True))
        self.entries = [entry for rows, block in blocks for entry in read_entries(rows, block)]
        self.context_count = listing.var()

        table = unpacked(sections["functions"])
        guids = table.many(table.u64)
        names, files, lines = (table.many(table.var, len(guids)) for _ in range(3))
        self.functions = {guid: (strings[name], strings[file], line)
                          for guid, name, file, line in zip(guids, names, files, lines)}

        table = unpacked(sections["chains"])
        rows = list(itertools.accumulate(table.many(table.var)))
        columns = [table.many(table.var, len(rows)) for _ in range(3)]
        frames = list(zip((guids[row] for row in rows), *columns))
        self.chains = [[frames[row] for row in chain] for chain in table.sequences()]

        table = unpacked(sections["records"])
        self.records = {guid: self.read_record(table) for guid in guids if table.var()}

        table = unpacked(sections["extras"])
        self.build_ids = table.many(table.text)
        self.facts = table.many(lambda: read_fact(table))
        optional = {name: unpacked(sections[name]) if name in sections else Bytes(bytes(4))
                    for name in ("places", "leaves", "members", "missing",
                                 "unattributed", "local_ids")}
        self.places = read_places(optional["places"], frames)
        self.read_leaves(optional["leaves"])
        table = optional["members"]
        self.member_traits = {(name, member): table.many(table.var, 5)
                              for name, _, members in self.types if "members" in sections
                              for member, *_ in members}
        table = optional["missing"]
        self.missing = table.many(lambda: (table.var(), table.var(), table.text(), table.text()))
        table = optional["unattributed"]
        self.unattributed = table.many(
            lambda: (table.text(), table.text(), table.var(), table.var()))
        table = optional["local_ids"]
        self.local_ids = [(guids[row], link) for row, link in read_stepped(table, table.u64)]
        assert all(table.at == len(table.data) for name, table in optional.items()
                   if name in sections)
        if "figures" in sections:
            self.read_figures(Bytes(sections["figures"]), Bytes(sections.get("figure_rows", b"")),
                              [rows for rows, _ in blocks])

    def read_figures(self, table, stored, block_rows):
        self.kinds = table.var()
        self.figure_totals = table.many(table.var, 4)
        duration = table.var()
        step = next(2**power for power in itertools.count() if duration // 2**power < 256)
        all_series = [table.many(table.var, duration // (step << doublings) + 1)
                      for doublings in range(9) if self.kinds & 12]
        self.series = (step, all_series[0]) if all_series else None
        self.figures = []
        for rows in block_rows:
            table.var()  # its unpacked size
            block = unpacked(checked(stored.take(table.var()), table.u64()))
            mask = block.var()
            self.figures += zip(*(block.many(block.var, rows) if mask >> bit & 1 else [0] * rows
                                  for bit in range(3)))
        assert table.at == len(table.data) and stored.at == len(stored.data)

    def read_leaves(self, table):
        texts = ["", *table.many(table.text)]
        self.types = table.many(lambda: read_type(table))
        self.leaves = read_stepped(table, lambda: (
            *table.many(lambda: texts[table.var()], 3), [None, *self.types][table.var()]))
        self.cuts = read_stepped(table, table.var)

    def stack(self, chains):
        return tuple(frame for chain in chains for frame in self.chains[chain])

    def read_record(self, table):
        contexts, end = {}, 0
        for _ in range(table.var()):
            start = end + table.var()
            end = start + table.var()
            contexts.update((self.stack(chains), counters)
                            for chains, counters, _ in self.entries[start:end])
        return contexts, {self.stack(chains): set(table.many(table.u64))
                          for chains in table.sequences()}
