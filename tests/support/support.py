"""Running mpdata and its peers."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MPDATA_BUILD", ROOT / "build"))
MPDATA = BUILD / "mpdata"
CORPUS = ROOT / "bench" / "corpus"
EXAMPLE = ROOT / "examples" / "store.yaml"
PROFDATA = "llvm-profdata-22"
LLVM_RELEASES = [14, 16, 19, 22]
IS_CI = bool(os.environ.get("CI"))
IS_QUICK = bool(os.environ.get("MPDATA_QUICK"))

FRAME_FLAGS = ["-O2", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"]
DEBUG_FLAGS = ["-gmlt", "-fdebug-info-for-profiling"]

# pytest-xdist sets this, and the command would fit its tables to it.
os.environ.pop("COLUMNS", None)

# A sanitizer's finding must not pass for the exit status 1 that a test expects.
for sanitizer in "ASAN", "UBSAN", "TSAN":
    os.environ.setdefault(f"{sanitizer}_OPTIONS", "exitcode=99")


def has_llvm(release):
    return shutil.which(f"llvm-profdata-{release}") is not None


def need(program):
    """A test is skipped without its release of LLVM, as no system offers them all. Any other
    missing program skips it on a developer's machine and fails it in CI."""
    llvm = re.fullmatch(r"(?:clang|clang\+\+|ld\.lld|opt|llc|llvm-[a-z]+)-(\d+)", str(program))
    if llvm and IS_QUICK:
        pytest.skip("the quick tests use no LLVM")
    if llvm and int(llvm[1]) in LLVM_RELEASES and not has_llvm(llvm[1]):
        pytest.skip(f"LLVM {llvm[1]} is not installed")
    if shutil.which(str(program)) is None:
        (pytest.fail if IS_CI and not IS_QUICK else pytest.skip)(f"{program} is not installed")


def run(program, *arguments, status=0, env=None, text=True, **options):
    """Runs a program and checks its exit status, unless that is None. `env` adds variables."""
    need(program)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("timeout", 600)
    done = subprocess.run([str(program), *map(str, arguments)], stderr=subprocess.PIPE, text=text,
                          env={**os.environ, **(env or {})}, check=False, **options)
    assert status in (None, done.returncode), f"{done.args} gave {done.returncode}: {done.stderr}"
    return done


def mpdata(*arguments, **options):
    assert MPDATA.exists(), f"{MPDATA} is not built"
    return run(MPDATA, *arguments, **options)


def mpdata_json(*arguments, **options):
    return json.loads(mpdata(*arguments, "--format", "json", **options).stdout)


def with_keys_of(old, new):
    """JSON without the keys that a later release has added."""
    if isinstance(old, dict):
        return {key: with_keys_of(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [with_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def summary(*arguments):
    """The fields of the summary that every format has, which come before the figures."""
    return dict(list(mpdata_json("show", "--summary", *arguments)["summary"].items())[:16])


def merged(*arguments, **options):
    """The bytes of a merge to .mpd."""
    return mpdata("merge", "--format", "mpd", "-o", "-", *arguments, text=False, **options).stdout


def record(program, name, *arguments, options=""):
    """Runs an instrumented program and returns its raw profile, NAME beside the program."""
    raw = program.parent / name
    run(program, *arguments, env={"MEMPROF_OPTIONS": f"log_path={raw}.pid:{options}"})
    next(raw.parent.glob(f"{name}.pid.*")).rename(raw)
    return raw


class Profiled:
    """An instrumented build in `directory`: `prog`, and `raw` from one run of it."""

    def __init__(self, directory, *flags, source=CORPUS / "small.cpp", clang=22, debug=DEBUG_FLAGS):
        self.directory = directory
        self.prog = directory / "prog"
        run(f"clang++-{clang}", *FRAME_FLAGS, *debug, "-fmemory-profile", "-Wl,--build-id", source,
            *flags, "-o", self.prog, cwd=directory)
        self.raw = record(self.prog, "run.memprofraw")
        self.input = [self.raw, "--profiled-binary", self.prog]
