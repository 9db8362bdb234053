"""Sample profiles for tests: seeded random ones, and files that no peer can write."""
import random
import struct
import zlib

# Every feature of the text format.
PLAIN = """\
main:1200:3
 1: 10 parse:5 _ZL4emitv.__uniq.7:7
 1: vtables _ZTV1A:3 _ZTV1B:9
 2.1: next:200
  1: 150
  3: peek:50
   0: 50 parse:2
 2.1: skip:900
  0: 900
parse:70:7
 0: 70
"""
CONTEXTS = """\
[main:1 @ parse:2.5 @ next]:90:4
 1: 90 peek:4
 !CFGChecksum: 11
 !Attributes: 2
[main]:30:1
 1: 30 parse:4
 !CFGChecksum: 12
"""
PROBES = """\
main:70:1
 1: 30
 2: next:40
  1: 40
  !CFGChecksum: 11
  !Attributes: 2
 !CFGChecksum: 12
"""

NAMES = ["main", "a", "ab", "_Z3fooi", "_ZL3barv.__uniq.12", "x.llvm.3", "é", "f.cold", "Z", "b"]


def random_text(seed: int, kind: str) -> str:
    """Few names and places, so that profiles of different seeds overlap. What LLVM takes from the
    first input that has it, checksums and attributes, depends only on the name."""
    chance = random.Random(seed)
    lines: list[str] = []

    def count() -> int:
        return chance.choice([0, 1, 5, chance.randrange(300), chance.randrange(2**40)])

    def place() -> str:
        return f"{chance.choice([0, 1, 2, 3, 200, 65535])}" + chance.choice(
            ["", "", ".1", ".2", ".738209025", ".4294967295"])

    def body(name: str, indent: str) -> None:
        for _ in range(chance.randrange(6)):
            calls = chance.sample(NAMES, chance.choice([0, 0, 1, 4]))
            targets = "".join(f" {to}:{count()}" for to in calls)
            lines.append(f"{indent}{place()}: {count()}{targets}")
        for _ in range(chance.randrange(3) if len(indent) < 4 and "contexts" not in kind else 0):
            inlinee = chance.choice(NAMES)
            lines.append(f"{indent}{place()}: {inlinee}:{count()}")
            body(inlinee, indent + " ")
        if "probes" in kind:
            lines.append(f"{indent}!CFGChecksum: {zlib.crc32(name.encode()) << 20}")
        if "attributes" in kind:
            lines.append(f"{indent}!Attributes: {len(name) % 8}")

    for _ in range(25):
        name = header = chance.choice(NAMES)
        if "contexts" in kind:
            callers = [f"{chance.choice(NAMES[:3])}:{chance.choice(['1', '2.3'])} @ "
                       for _ in range(chance.randrange(4))]
            header = f"[{''.join(callers)}{name}]"
        lines.append(f"{header}:{count()}:{count()}")
        body(name, " ")
    return "".join(f"{line}\n" for line in lines)


def varints(*numbers: int) -> bytes:
    data = bytearray()
    for number in numbers:
        while number >= 128:
            data.append(number & 127 | 128)
            number >>= 7
        data.append(number)
    return bytes(data)


def extensible(*sections: tuple[int, int, bytes]) -> bytes:
    """A file of these (type, flags, content)."""
    start = varints(0x5350524f46343204, 103) + struct.pack("<Q", len(sections))
    offset = len(start) + 32 * len(sections)
    for kind, flags, content in sections:
        start += struct.pack("<4Q", kind, flags, offset, len(content))
        offset += len(content)
    return start + b"".join(content for _, _, content in sections)


def random_gcc(seed: int) -> bytes:
    """Some functions are listed twice, as aliases are."""
    chance = random.Random(seed)

    def words(*numbers: int) -> bytes:
        return struct.pack(f"<{len(numbers)}I", *numbers)

    def place() -> bytes:
        return words(chance.randrange(4) << 16 | chance.randrange(3))

    def body(depth: int) -> bytes:
        lines, inlinees = chance.randrange(1, 4), chance.randrange(3) if depth < 3 else 0
        data = words(chance.randrange(len(NAMES)), lines, inlinees)
        for _ in range(lines):
            targets = chance.randrange(3)
            data += place() + struct.pack("<IQ", targets, chance.randrange(2**34))
            for _ in range(targets):
                data += struct.pack("<IQQ", 7, chance.randrange(len(NAMES)), chance.randrange(99))
        return data + b"".join(place() + body(depth + 1) for _ in range(inlinees))

    names = [name.encode() + bytes(4 - len(name.encode()) % 4) for name in NAMES]
    functions = [struct.pack("<Q", chance.randrange(50)) + body(0) for _ in range(4)]
    return b"".join([b"adcg*704", words(0, 0xaa000000, 0, len(names)),
                     *(words(len(name) // 4) + name for name in names),
                     words(0xac000000, 0, len(functions) + 1), *functions, functions[0]])
