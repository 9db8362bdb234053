"""Takes a program through the public commands, from source to a hinted run."""
import re
import shlex
from pathlib import Path

from support import mpdata, mpdata_json, record, run

# A context of these programs is cold if it is hardly touched, however short its life.
UNTOUCHED = ["--memprof-ave-lifetime-cold-threshold", "0",
             "--memprof-lifetime-access-density-cold-threshold", "20"]

PRELUDE = """#include <cstdlib>
#include <string>
#define CALL [[gnu::noinline]]
void *volatile kept;
CALL void use(char *block) {
    for (int i = 0; i < 100000; i++)
        *(volatile char *)block = 1;
}
"""
MAIN = """
CALL void busy() { for (int i = 0; i < 5; i++) { char *b = MAKE(64); use(b); delete[] b; } }
CALL void idle() { for (int i = 0; i < 100; i++) kept = MAKE(1000); }
int main() { busy(); idle(); }
"""
DIRECT = "CALL char *make(int size) { return new char[size]; }\n#define MAKE make\n"
# 100,000 bytes that need cloning, and 5,000 and 300 that are hinted at once.
THREE_SITES = DIRECT + MAIN.replace("busy();",
                                    "busy(); kept = new char[5000];\nkept = new char[300];")
COROUTINE = """#include <coroutine>
    struct Task { struct promise_type {
        Task get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {} };
        std::coroutine_handle<> handle; };
    CALL Task work() { kept = new char[100000]; co_return; }
    int main() { work().handle.resume(); }"""


def write(text, name="p.cpp"):
    Path(name).write_text(PRELUDE + text)
    return name


def tally_of(*command):
    """The cold bytes that arrive in a run, which leaves the file `tally`."""
    Path("tally").write_text("")
    run(*command, env={"MPDATA_ALLOC": f"report={Path.cwd()}/tally"})
    found = re.search(r"hint 1: (\d+)", Path("tally").read_text())
    return int(found[1]) if found else 0


def flags(*words):
    return shlex.split(mpdata("flags", *words).stdout)


class Hinted:
    """In the current directory: p.mpd, compile.log, link.log, and the tally of `hinted`."""

    def __init__(self, *sources, options=("-O2",), merge=("--tune",), clang=22, **later):
        self.compiler, release = [f"clang++-{clang}", "-Werror", *options], ["--for-clang", clang]
        self.audited = [*release, "--audit"] if clang >= 20 else release
        run(*self.compiler, *flags("instrument", *release), *sources, "-o", "profiled")
        raw = record(Path("profiled").resolve(), "raw")
        mpdata("merge", raw, "--profiled-binary", "profiled", *UNTOUCHED, "-o", "p.mpd")
        mpdata("merge", "p.mpd", *merge, *release, "-o", "p.memprofdata")
        self.rebuild(*sources, **later)

    def rebuild(self, *sources, compiling=(), linking=()):
        """The options come after mpdata's. A source may be an object file."""
        Path("compile.log").write_text(
            run(*self.compiler, *flags("compile", "p.memprofdata", *self.audited), *compiling, "-c",
                *(source for source in sources if not source.endswith(".o"))).stderr)
        objects = [Path(source).with_suffix(".o").name for source in sources]
        Path("link.log").write_text(run(*self.compiler, *objects, *flags("link", *self.audited),
                                        *linking, "-o", "hinted").stderr)
        self.arrived = tally_of("./hinted")

    @staticmethod
    def audit(*logs):
        return mpdata_json("audit", "p.mpd", *(logs or ["compile.log", "link.log"]))
