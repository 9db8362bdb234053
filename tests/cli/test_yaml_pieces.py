"""A large YAML file gives the same result, or the same error, on one thread and on several."""
import random
import re
from pathlib import Path

import pytest
from fault_support import is_sanitized
from support import MPDATA, mpdata, run

pytestmark = pytest.mark.threads

HEAD = "---\nHeapProfileRecords:\n"
ACCESSES = "DataAccessProfiles:\n  SampledRecords:\n    - {Symbol: table, AccessCount: 7}\n"
DECOYS = "  - GUID: decoy\n" * 20000  # longer than the distance between cuts


def records(seed, count=1100):
    """The copies of an inlined context lie far apart."""
    rng = random.Random(seed)
    own, callers = [], []
    for _ in range(count):
        leaf, caller = f"leaf{rng.randrange(40)}", f"caller{rng.randrange(40)}"
        frames = (f"{{Function: {leaf}, LineOffset: 1, Column: 1, IsInlineFrame: true}}, "
                  f"{{Function: {caller}, LineOffset: {rng.randrange(3)}, Column: 2, "
                  "IsInlineFrame: false}")
        sites = (f"    AllocSites:\n      - Callstack: [{frames}]\n"
                 f"        MemInfoBlock: {{AllocCount: 1, TotalSize: {rng.randrange(1, 4)}}}\n")
        own.append(f"  - GUID: {leaf}\n{sites}")
        callers.append(f"  - GUID: {caller}\n{sites}    CallSites:\n"
                       f"      - {{Frames: [{frames}], CalleeGuids: [{leaf}]}}\n")
    return "".join(own + callers)


A, B = records(1), records(2)
LOPSIDED = A[:A.index("  - GUID: caller")]

IN_PIECES = {
    "plain": HEAD + A + B,
    "crlf": "\ufeff" + (HEAD + A + B).replace("\n", "\r\n"),
    "unindented": HEAD + re.sub("(?m)^  ", "", A + B),
    "accesses": HEAD + A + B + ACCESSES + "...\n",
    "documents": HEAD + A + ACCESSES + HEAD + LOPSIDED + HEAD + B + ACCESSES,
}
AS_A_WHOLE = {
    "anchors": HEAD + "  - &first {GUID: f}\n" + A + B + "  - *first\n",
    "merge key": f"<<: {{DataAccessProfiles: {{KnownColdSymbols: [lost]}}}}\n"
                 f"{HEAD[4:]}{A}{ACCESSES}",
    "quoted decoys": f'{HEAD}{A}  - GUID: "f\n{DECOYS}    g"\n{B}',
    "list like records": (HEAD + A + "DataAccessProfiles:\n  KnownColdSymbols:\n"
                          + DECOYS.replace("GUID: ", "") * 2),
}
BAD = {
    "value": HEAD + A + "  - GUID: 0x\n" + B,
    "syntax": HEAD + A + B + "  - GUID: [\n",
    "two faults": HEAD + A + "  - GIUD: f\n" + B + "  ]\n",
    "empty record": HEAD + A + "  - \n" + B,
    "empty records": HEAD + "  - \n" * 200000,
    "empty last record": HEAD + A + B + "  - ",
    "accesses twice": HEAD.replace("\n", "\n" + ACCESSES, 1) + A + B + ACCESSES,
    "records twice": HEAD + A + HEAD[4:] + B,
    "indented keys": "---\n HeapProfileRecords:\n" + A + B + ACCESSES,
    "encoding": HEAD + A + "  - GUID: \udcff\n" + B,
}
TEXTS = IN_PIECES | AS_A_WHOLE | BAD


def write(name):
    Path("p.yaml").write_bytes(TEXTS[name].encode(errors="surrogateescape"))


@pytest.mark.parametrize("name", TEXTS)
def test_threads_change_nothing(name):
    write(name)
    one, many = (mpdata("merge", "p.yaml", "-o", "-", "--format=mpd", "-j", threads, text=False,
                        status=int(name in BAD)) for threads in (1, 4))
    assert (many.stdout, many.stderr) == (one.stdout, one.stderr)


@pytest.mark.parametrize("name", IN_PIECES | AS_A_WHOLE)
def test_only_an_unusual_file_is_read_again(name):
    if is_sanitized():
        pytest.skip("the sanitizers do not run under strace")
    write(name)
    run("strace", "-f", "-y", "-e", "trace=read", "-o", "trace", MPDATA, "merge", "p.yaml", "-j4",
        "-o", "p.mpd")
    # The first read only tells the kind of profile.
    reads = len(re.findall(r"read\(\d+<.*p\.yaml>", Path("trace").read_text()))
    assert (reads == 2) == (name in IN_PIECES)
