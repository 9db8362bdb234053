"""`merge --tune` against a plain model of "The tuned profile" in spec/tuning.md."""
import hashlib
import json
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest
from support import mpdata

LIFETIME_OPTION = ("--memprof-ave-lifetime-cold-threshold", 2)
WIDEST_SITE = 16


class Frame(NamedTuple):
    function: str
    line: int
    is_inline: bool


class Entry(NamedTuple):
    stack: tuple[Frame, ...]
    record: str
    size: int
    is_cold: bool


def guid(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def path_of(frames):
    return tuple((frame.function, frame.line) for frame in frames)


def as_yaml(frames):
    return [{"Function": frame.function, "LineOffset": frame.line, "Column": 1,
             "IsInlineFrame": frame.is_inline} for frame in frames]


def write(path, entries, sites, cold_ms):
    records = defaultdict(lambda: {"AllocSites": [], "CallSites": []})
    for entry in entries:
        records[entry.record]["AllocSites"].append({
            "Callstack": as_yaml(entry.stack),
            "MemInfoBlock": {"AllocCount": 1, "TotalSize": entry.size,
                             "TotalLifetime": cold_ms * entry.is_cold,
                             "TotalLifetimeAccessDensity": 0}})
    for frames, callees in sites.items():
        records[frames[-1].function]["CallSites"].append(
            {"Frames": as_yaml(frames), "CalleeGuids": sorted(callees)})
    Path(path).write_text("---\nHeapProfileRecords: " + json.dumps(
        [{"GUID": name, **record} for name, record in records.items()]))


def random_stacks(rng):
    """Each stack starts like an earlier one, though perhaps inlined otherwise. Most lines belong to
    one callee, as most calls are direct."""
    stacks = [()]
    for _ in range(40):
        earlier = rng.choice(stacks)
        frames = [frame._replace(is_inline=frame.is_inline != (rng.random() < 0.1))
                  for frame in earlier[:rng.randint(0, len(earlier) + 3)]]
        for _ in range(rng.choice([0, 1, 2, 5, 20]) or not frames):
            line = int(frames[-1].function[1:]) if frames and rng.random() < 0.95 else 99
            frames.append(Frame(f"f{rng.randrange(12)}", line, rng.random() < 0.5))
        stacks.append((*frames[:-1], frames[-1]._replace(is_inline=False)))
    return sorted(set(stacks[1:]))


def random_entries(rng):
    """Most contexts are in their usual records. The others are in any, with different counters."""
    entries = []
    for stack in random_stacks(rng):
        if rng.random() < 0.8:
            chain = stack[:[frame.is_inline for frame in stack].index(False) + 1]
            counters = rng.randrange(1, 99), rng.random() < 0.4
            entries += [Entry(stack, name, *counters) for name in {f.function for f in chain}]
        else:
            entries += [Entry(stack, f"f{number}", size, rng.random() < 0.4) for number, size
                        in zip(rng.sample(range(12), 2), rng.sample(range(1, 99), 2))]
    return entries


class Tree:
    """Every path that a cold entry takes, with the frame that the first such entry has there."""

    def __init__(self, entries):
        self.contexts = {entry.stack: entry for entry in sorted(entries, key=lambda e: e.size)}
        self.frames, self.shared, self.targets = {}, set(), defaultdict(set)
        for entry in sorted(entries, key=lambda entry: (
                entry.size < self.contexts[entry.stack].size,
                [(guid(frame.function), *frame[1:]) for frame in entry.stack])):
            path = path_of(entry.stack)
            for depth, frame in enumerate(entry.stack):
                if entry.is_cold:
                    self.frames.setdefault(path[:depth + 1], frame)
                else:
                    self.shared.add(path[:depth + 1])
                if depth:
                    self.targets[path[depth]].add(path[depth - 1][0])

    def callers_of(self, stack):
        calls = 0
        for depth in range(1, len(stack) + 1):
            frame = self.frames.get(path_of(stack[:depth]))
            if not frame or calls > 3:
                break
            yield frame.function
            calls += not frame.is_inline

    def sites_ending(self, path):
        calls = 0
        for first in range(len(path) - 1, 0, -1):
            callee, width = self.frames[path[:first]], len(path) - first
            is_widest = width == WIDEST_SITE or first == 1 or len(self.targets[path[first]]) > 1
            with_callee = calls <= 1 and (width == 1 or not callee.is_inline)
            if path[:first] in self.shared and (
                    is_widest or with_callee or callee.function == path[-1][0]):
                frames = [*(Frame(*at, True) for at in path[first:-1]), Frame(*path[-1], False)]
                yield tuple(frames), {callee.function} if with_callee else set()
            if is_widest:
                break
            calls += not callee.is_inline


def tuned(entries):
    tree = Tree(entries)
    filed = {(entry.stack, entry.record): entry for entry in entries}
    for stack, context in tree.contexts.items():
        for function in tree.callers_of(stack):
            filed.setdefault((stack, function), context._replace(record=function))
    sites = defaultdict(set)
    for path in tree.frames:
        for frames, callees in tree.sites_ending(path):
            sites[frames] |= callees
    return filed.values(), sites


def llvm_file(*arguments):
    return mpdata("merge", "--format", "llvm", "-o", "-", *arguments, text=False).stdout


@pytest.mark.parametrize("seed", range(12))
def test_a_tuned_profile_has_the_bytes_that_the_rules_give(seed):
    entries = random_entries(random.Random(seed))
    write("p.yaml", entries, {}, cold_ms=3000)
    expected, sites = tuned(entries)
    assert len(expected) > len(entries) and sites
    write("expected.yaml", expected, sites, cold_ms=400000)
    assert llvm_file("p.yaml", "--tune", *LIFETIME_OPTION) == llvm_file("expected.yaml")
