"""A program with enough return addresses that threads share the making of its frame tables."""
from pathlib import Path

import pytest
from programs import profile, source
from support import PROFDATA, merged, mpdata, mpdata_json, record, run, summary

UNITS, FUNCTIONS, CALLS = 3, 40, 40

# Each unit has its own copies of these. Chains through `deep` differ only in their sixth frame.
# `twice` is called as well as inlined, and its two calls share a line and a column.
SHARED = """#define INLINE static inline __attribute__((always_inline, used))
extern "C" void *malloc(unsigned long);
INLINE void d1() { kept = malloc(1); }
INLINE void d2() { d1(); }
INLINE void d3() { d2(); }
INLINE void d4() { d3(); }
INLINE void deep() { d4(); }
#define BOTH kept = malloc(2); kept = malloc(4)
INLINE void twice() { BOTH; }
static void (*volatile called)() = twice;"""


def unit(number):
    lines = ['#include "shared.h"']
    for function in range(FUNCTIONS):
        calls = ["deep();" if call % 10 == 0 else "kept = malloc(8);" for call in range(CALLS)]
        lines += [f"static void f{number}_{function}() {{", *calls, "}"]
    calls = [f"f{number}_{function}();" for function in range(FUNCTIONS)]
    lines += [f"void unit{number}() {{", "twice();", "called();", *calls, "}"]
    return source(f"unit{number}.cpp", "\n".join(lines))


@pytest.mark.threads
def test_the_tables_equal_those_of_llvm_profdata_on_any_number_of_threads():
    source("shared.h", SHARED)
    main = source("main.cpp", "void unit0(), unit1(), unit2();\n"
                  "int main(int count, char **) { unit0(); unit1(); if (count < 2) unit2(); }")
    raw, *binary = profile("-O0", main, *map(unit, range(UNITS)))
    whole = merged(raw, *binary, "-j1")
    assert merged(raw, *binary, "-j2") == whole == merged(raw, *binary, "-j5")
    Path("whole.mpd").write_bytes(whole)
    assert summary("whole.mpd")["contexts"] == UNITS * (FUNCTIONS * CALLS + 2)

    # Reading LLVM's file fills the tables by hashing and then sorts them.
    run(PROFDATA, "merge", "--memprof-version=4", raw, *binary, "-o", "peer.memprofdata")
    mpdata("merge", "peer.memprofdata", "-o", "expected.memprofdata")
    mpdata("merge", raw, *binary, "-j4", "-o", "direct.memprofdata")
    mpdata("merge", "direct.memprofdata", "-o", "our.memprofdata")
    assert Path("our.memprofdata").read_bytes() == Path("expected.memprofdata").read_bytes()
    assert merged("whole.mpd", "whole.mpd") == merged(raw, raw, *binary, "-j4")

    rows = mpdata_json("top", "whole.mpd", "--group", "sites", "-n", "0")["rows"]
    shared = {(row["site"]["function"], row["site"]["line"]): row["bytes"]
              for row in rows if row["site"]["file"].endswith("shared.h")}
    assert shared == {("d1", 3): UNITS * FUNCTIONS * CALLS // 10, ("twice", 9): UNITS * 2 * 6}

    # A second dump adds to the tables of the first.
    part = record(Path("prog").resolve(), "part", "without unit2")
    Path("joined").write_bytes(part.read_bytes() + raw.read_bytes())
    assert merged("joined", *binary, "-j4") == merged(raw, part, *binary, "-j1")
