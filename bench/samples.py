"""Sample profiles: the cost of merging many large ones, and equality with LLVM."""
import filecmp
import random
import shutil
from pathlib import Path

from bench import PEER, Bench, require
from measure import as_memory, as_time, output_of

PROFILES, FUNCTIONS, SAMPLED = 24, 20_000, 16_000

# A line of a function without its count, and the targets of its calls. An inlinee's line is
# followed by the lines inside it, of which there are `size`.
Line = tuple[str, list[str], int]


def body(chance: random.Random, names: list[str], depth: int) -> list[Line]:
    """Sizes have a long tail, as those of real functions do."""
    indent = " " * depth
    size = min(400, int(chance.lognormvariate(2.2 if depth == 1 else 1, 0.9)) + 1)
    lines: list[Line] = []
    for offset in sorted(chance.sample(range(3 * size), size)):
        place = f"{offset}.{chance.randrange(1, 9)}" if chance.random() < 0.3 else str(offset)
        targets = chance.sample(names, chance.choices([0, 1, 3], [80, 17, 3])[0])
        lines.append((f"{indent}{place}: ", targets, 0))
    for offset in range(3 * size if depth < 5 else 0):
        if chance.random() < 0.05:
            inside = body(chance, names, depth + 1)
            lines += [(f"{indent}{offset}: {chance.choice(names)}:", [], len(inside)), *inside]
    return lines


def profile(chance: random.Random, program: list[tuple[str, list[Line]]]) -> str:
    """One machine's samples, which miss a fifth of the functions and a tenth of their lines."""
    text = []
    for name, lines in chance.sample(program, SAMPLED):
        heat = chance.lognormvariate(5, 2.5)
        text.append(f"{name}:{int(heat * len(lines))}:{int(heat / 4)}\n")
        skipped = 0
        for start, targets, size in lines:
            if skipped:
                skipped -= 1
            elif chance.random() < 0.1:
                skipped = size
            else:
                calls = "".join([f" {to}:{int(heat * chance.random())}" for to in targets])
                text.append(f"{start}{int(heat * chance.random())}{calls}\n")
    return "".join(text)


def make_profiles(directory: Path) -> None:
    chance = random.Random(1)
    names = [f"_ZN7project6module{number % 90 + 10}9Component{number}13handleRequestERKSt6vectorIiE"
             for number in range(FUNCTIONS)]
    program = [(name, body(chance, names, 1)) for name in names]
    directory.mkdir()
    for number in range(PROFILES):
        text = directory / f"{number}.txt"
        text.write_text(profile(chance, program))
        output_of([PEER, "merge", "--sample", text, "-o", text.with_suffix(".afdo")])


def merge_many(bench: Bench) -> None:
    profiles = bench.corpus / "sample-profiles"
    if not profiles.exists():
        make_profiles(Path("profiles"))
        bench.corpus.mkdir(parents=True, exist_ok=True)
        shutil.move("profiles", profiles)
    for suffix, kind in ("afdo", "binary"), ("txt", "text"):
        inputs = sorted(profiles.glob(f"*.{suffix}"))
        ours, peer, floor = bench.costs(
            3, bench.merge(Path("our.afdo"), "--sample", "--extbinary", *inputs),
            [PEER, "merge", "--sample", *inputs, "-o", "peer.afdo"], bench.reading(*inputs))
        require(filecmp.cmp("our.afdo", "peer.afdo", shallow=False), "both write the same bytes")
        name = f"samples: {PROFILES} {kind} files of {SAMPLED:,} functions"
        bench.table.gain(f"{name}, time", as_time, ours.seconds, peer.seconds, floor.seconds)
        bench.table.gain(f"{name}, memory", as_memory, ours.memory, peer.memory)
