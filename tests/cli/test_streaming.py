"""Merging large .mpd files block by block gives what merging in memory gives."""
import random
from pathlib import Path

import pytest
from spec_reader import File, join_sections, split_sections
from support import ROOT, merged, mpdata

pytestmark = pytest.mark.threads


def random_profile(seed, count):
    """Stacks from a small pool, so that profiles share many, some in another inlining."""
    rng = random.Random(seed)

    def stack():
        frames = [(f"f{rng.randrange(9)}", rng.randrange(3), rng.random() < 0.3)
                  for _ in range(rng.randrange(2, 4))]
        return [*frames, ("main", 1, False)]

    def record(frames):
        text = ", ".join(f"{{Function: {name}, LineOffset: {line}, Column: 1, "
                         f"IsInlineFrame: {str(inline).lower()}}}" for name, line, inline in frames)
        leaf = frames[:[inline for _, _, inline in frames].index(False) + 1]
        counters = (f"AllocCount: {rng.randrange(1, 9)}, TotalSize: {rng.randrange(1, 999)}, "
                    f"TotalLifetime: {rng.choice([5, 10**7])}, MinSize: {rng.randrange(50)}")
        return "".join(f"- {{GUID: {name}, AllocSites: [{{MemInfoBlock: {{{counters}}}, "
                       f"Callstack: [{text}]}}]}}\n" for name, _, _ in leaf)

    return "HeapProfileRecords:\n" + "".join(record(stack()) for _ in range(count))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """(YAML, .mpd) of the same data. YAML is always loaded whole."""
    directory = tmp_path_factory.mktemp("parts")
    pairs = [(directory / f"{seed}.yaml", directory / f"{seed}.mpd") for seed in range(3)]
    for seed, (text, packed) in enumerate(pairs):
        text.write_text(random_profile(seed, 6000))
        packed.write_bytes(merged(text))
        file = File(packed.read_bytes())
        assert len(file.entries) == file.context_count > 3 * 1024  # or it would not stream
    return pairs


@pytest.mark.parametrize("threads", [1, 4])
def test_streamed_inputs_give_the_same_bytes(parts, threads):
    texts, files = zip(*parts)
    assert merged(*files, "-j", threads) == merged(*texts)


def test_weights_and_other_formats_join_the_stream(parts, small):
    (a_text, a), (b_text, b), (c_text, _) = parts
    assert merged(f"--weighted-input=3,{a}", b, c_text, *small.input) == merged(
        a_text, a_text, a_text, b_text, c_text, *small.input)


def test_stacks_in_unusual_records_are_combined_all_the_same(parts):
    unusual = ROOT / "tests" / "data" / "everything.yaml"
    (a_text, a), (b_text, b), _ = parts
    assert merged(a, unusual, b) == merged(a_text, unusual, b_text)


def test_a_damaged_block_skips_its_whole_input(parts):
    (a_text, a), (_, b), _ = parts
    sections = split_sections(b.read_bytes())
    entries = next(section for section in sections if section[0] == "entries")
    entries[2] = entries[2][:-1] + bytes([entries[2][-1] ^ 1])
    Path("bad.mpd").write_bytes(join_sections(sections))
    assert merged(a, "bad.mpd", "--failure-mode=all") == merged(a_text)
    assert "a block of section 'entries'" in mpdata("verify", "bad.mpd", status=1).stderr
