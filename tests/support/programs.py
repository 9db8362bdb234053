"""Small programs, written, built and profiled in the current directory."""
from pathlib import Path

from support import FRAME_FLAGS, mpdata, mpdata_json, record, run

FLAGS = [*FRAME_FLAGS, "-g", "-fdebug-info-for-profiling", "-Wl,--build-id", "-Qunused-arguments",
         "-include", "keep.h"]
KEEP = '#define CALL __attribute__((noinline))\n__attribute__((weak)) void *volatile kept;\n'


def source(name, text):
    """With FLAGS, it may use CALL and `kept`."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path("keep.h").write_text(KEEP)
    Path(name).write_text(f"{text}\n")
    return name


def compile_with(*arguments):
    run("clang++-22", *FLAGS, "-fmemory-profile", *arguments)


def profile(*arguments, options=""):
    """Builds `prog`, runs it, and gives the arguments that read its profile."""
    compile_with(*arguments, "-o", "prog")
    return [record(Path("prog").resolve(), "raw", options=options), "--profiled-binary", "prog"]


def folded(*arguments):
    """The attributed bytes of each stack."""
    lines = mpdata("export", *arguments, "--format", "folded").stdout.splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("[unattributed]"))
    return {stack: int(size) for stack, size in pairs}


def rows(*arguments):
    return {row["bytes"]: row for row in mpdata_json("top", *arguments, "-n", "0")["rows"]}


def places(*arguments):
    """The file and line of each row of `top`, by its bytes."""
    return {size: (str(Path(row["site"]["file"]).resolve().relative_to(Path.cwd())),
                   row["site"]["line"]) for size, row in rows(*arguments).items()}


def one_context(name="f", size=1000):
    return (f"HeapProfileRecords: [{{GUID: {name}, AllocSites: [{{Callstack: [{{Function: {name}, "
            "LineOffset: 1, Column: 1, IsInlineFrame: false}], MemInfoBlock: {AllocCount: 1, "
            f"TotalSize: {size}, TotalLifetime: 300000, TotalLifetimeAccessDensity: 0}}}}]}}]\n")
