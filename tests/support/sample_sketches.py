"""Seeded random sample profiles, as text."""
import random
import zlib

NAMES = ["main", "parse", "_Z4nextv", "_ZN4Heap4pushEi", "emit", "scan", "_Z3fibi", "hash", "sort"]
KINDS = ["plain", "probes", "contexts", "context-probes"]


def count(rng):
    return 0 if rng.random() < 0.1 else rng.randrange(1, 10 ** rng.randint(1, 7))


def location(rng):
    return f"{rng.randint(0, 4)}" + rng.choice(["", "", "", ".1", ".770", ".1065217"])


def body(rng, name, depth, probes, inlines):
    indent = " " * depth
    lines = []
    for place in sorted({location(rng) for _ in range(rng.randint(0, 7))}):
        targets = rng.sample(NAMES, rng.choice([0, 0, 1, 4]))
        lines.append(f"{indent}{place}: {count(rng)}" +
                     "".join(f" {target}:{count(rng)}" for target in targets))
    if inlines and depth < 4:
        for place, callee in sorted({(location(rng), rng.choice(NAMES))
                                     for _ in range(rng.choice([0, 0, 1, 4]))}):
            lines.append(f"{indent}{place}: {callee}:{count(rng)}")
            lines += body(rng, callee, depth + 1, probes, inlines)
    if probes:
        lines.append(f"{indent}!CFGChecksum: {zlib.crc32(name.encode())}")
    return lines


def contexts(rng):
    """Most have their caller's context among them."""
    found = rng.sample(NAMES, 4)
    for _ in range(40):
        found.append(f"{rng.choice(found)}:{rng.randint(0, 3)} @ {rng.choice(NAMES)}")
    return sorted({context for context in found if rng.random() < 0.85})


def sample_text(seed, kind="plain"):
    """No two totals are equal, since LLVM lists equals in the order of a hash table."""
    rng = random.Random(f"{seed} {kind}")
    has_contexts = kind.startswith("context")
    lines = []
    for index, context in enumerate(contexts(rng) if has_contexts else rng.sample(NAMES, 7)):
        own = body(rng, context.split()[-1], 1, kind.endswith("probes"), not has_contexts)
        least = sum(int(line.split()[1]) for line in own if "!" not in line) if has_contexts else 0
        total = (least + count(rng) + 63) // 64 * 64 + index
        lines += [f"[{context}]" * has_contexts + context * (not has_contexts) +
                  f":{total}:{count(rng)}", *own]
    return "\n".join(lines) + "\n"


def varied(text, seed):
    """The same functions, with other counts on some lines and without some others."""
    rng = random.Random(seed)
    lines = []
    for line in text.splitlines():
        place, _, rest = line.partition(": ")
        if rest.isdigit() and "!" not in place and rng.random() < 0.3:
            lines += [f"{place}: {count(rng)}"] * (rng.random() < 0.7)
        else:
            lines.append(line)
    return "\n".join(lines) + "\n"
