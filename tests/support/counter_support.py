"""What the tests of PGO and coverage counters share."""
from pathlib import Path

from support import PROFDATA, mpdata, mpdata_json, run

PROGRAM = """#include <cstdlib>
#include <cstring>
struct Shape { virtual int area(int) = 0; };
struct Square : Shape { int area(int n) override { return n * n; } } square;
struct Line : Shape { int area(int n) override { return n > 3 && n % 2 ? 0 : n; } } line;
static int never(int n) { return -n; }
char from[99], to[99];
int main(int count, char **words) {
    Shape *shapes[] = {&square, &line, &line};
    int (*volatile pointers[])(int) = {abs, never};
    int sum = 0;
    for (int i = 0; i < atoi(words[1]); i++) {
        sum += shapes[i % 3]->area(i) + pointers[count > 5](i);
        memcpy(to, from, i % 5 * 8);
        if ((i % 7 == 0 || i % 11 == 0) && sum > 50) sum /= 2;
        while (sum > 900) sum -= i & 1 ? 17 : 19;
        switch (i % 4) { case 0: sum++; break; case 1: continue; default: sum--; }
    }
}
"""


def counted(*flags, name="run.profraw", clang=22):
    Path("p.cpp").write_text(PROGRAM)
    run(f"clang++-{clang}", *flags, "p.cpp", "-Wl,--build-id", "-o", "prog")
    run("./prog", "50", env={"LLVM_PROFILE_FILE": name})
    return name


def dump(*arguments):
    return run(PROFDATA, "merge", "--text", *arguments).stdout


def text(path, *records, flags=":ir\n"):
    """Each record is a name, a hash, its counts and perhaps further lines."""
    Path(path).write_text(flags + "".join(
        "\n".join(map(str, [name, digest, len(counts), *counts, *more, ""]))
        for name, digest, counts, *more in records))
    return path


def counts(*arguments):
    mpdata("merge", *arguments, "-o", "out.profdata")
    functions = mpdata_json("show", "out.profdata", "--all-functions")["pgo"]["functions"]
    return {each["name"]: each["counts"] for each in functions}
