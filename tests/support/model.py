"""Profiles as plain data, with equal contexts combined by the rules of spec/data-model.md.

A model maps a function's GUID to (contexts, call sites). Contexts map a stack to its counters,
and call sites map a stack to its callees. A stack is a tuple of (GUID, line, column, inline).
"""
import collections
import hashlib
import re

import yaml
from support import PROFDATA, mpdata, run

COMPILER_COUNTERS = ("AllocCount", "TotalSize", "TotalLifetime", "TotalLifetimeAccessDensity")


def guid(name):
    if isinstance(name, int):
        return name
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def add_counters(total, counters):
    for name, value in counters.items():
        if name.startswith("Min") or name == "AllocTimestamp":
            total[name] = min(total.get(name, value), value)
        elif name.startswith(("Total", "Num")) or name == "AllocCount":
            total[name] = total.get(name, 0) + value
        elif name != "AccessHistogram":
            total[name] = max(total.get(name, value), value)


def times_filed(function, stack):
    """How often LLVM files one context in this function's record."""
    end = next((i for i, frame in enumerate(stack) if not frame[3]), len(stack))
    return max(1, sum(frame[0] == function for frame in stack[:end + 1]))


def add_record(model, function, alloc_sites, call_sites):
    contexts, calls = model.setdefault(function, ({}, {}))
    listed = collections.Counter((stack, tuple(block.items())) for stack, block in alloc_sites)
    for (stack, counters), count in listed.items():
        for _ in range(0, count, times_filed(function, stack)):
            add_counters(contexts.setdefault(stack, {}), dict(counters))
    for stack, callees in call_sites:
        calls.setdefault(stack, set()).update(callees)


def stack_of(frames):
    return tuple((guid(f["Function"]), f["LineOffset"], f["Column"], f["IsInlineFrame"])
                 for f in frames)


def from_yaml(*texts):
    model = {}
    for text in texts:
        for document in filter(None, yaml.load_all(text, yaml.CSafeLoader)):
            for record in document.get("HeapProfileRecords", []):
                add_record(model, guid(record["GUID"]),
                           [(stack_of(site["Callstack"]), site["MemInfoBlock"])
                            for site in record.get("AllocSites", [])],
                           [(stack_of(site["Frames"]), map(guid, site.get("CalleeGuids", [])))
                            for site in record.get("CallSites", [])])
    return model


def only_counters(model, names=COMPILER_COUNTERS):
    return {function: ({stack: {name: counters[name] for name in names}
                        for stack, counters in contexts.items()}, calls)
            for function, (contexts, calls) in model.items()}


def our_yaml(*arguments):
    return mpdata("merge", "--text", *arguments).stdout


def peer_yaml(*arguments, peer=PROFDATA):
    """What llvm-profdata makes of one input."""
    run(peer, "merge", *arguments, "-o", "peer.memprofdata")
    return run(PROFDATA, "show", "--memory", "peer.memprofdata").stdout


def six_figures(text):
    figures = re.findall(r"^#   (?:Total|Maximum) .*context.*$", text, re.M)
    assert len(figures) == 6
    return figures
