"""What the tests of faults and damage share."""
import functools
import os
import random
import resource
import shutil
import struct
from pathlib import Path

import pytest
import xxhash
from counter_files import Function, indexed_profile, raw_profile
from dumps import ACCESSES, HISTOGRAMS, SETTLED, varied_dump
from sample_files import CONTEXTS, PLAIN, PROBES, random_gcc
from support import BUILD, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, ROOT, mpdata, record, run
from trace_sketches import of_noise, save_traces

FUZZ = ROOT / "tests" / "fuzz"
OLD = b"the old output\n"

# Sweeps that are slow try a sample, which this makes 50 times larger.
THOROUGH = bool(os.environ.get("MPDATA_THOROUGH"))


def sample(numbers, most):
    numbers = list(numbers)
    return numbers[::len(numbers) // (most * (50 if THOROUGH else 1)) + 1]


@pytest.fixture(scope="session", name="inputs")
def inputs_fixture(tmp_path_factory):
    """A directory with a small input of each kind. `prog` has the runtime in a shared library."""
    directory = tmp_path_factory.mktemp("inputs")
    for source in EXAMPLE, FUZZ / "features.yaml", FUZZ / "calls.yaml":
        shutil.copy(source, directory)
    runtime = run("clang++-22", "-print-file-name=libclang_rt.memprof-x86_64.so").stdout.strip()
    run("clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, "-fmemory-profile", "-shared-libsan",
        f"-Wl,--build-id,-rpath,{Path(runtime).parent}", FUZZ / "program.cpp", "-o", "prog",
        cwd=directory)
    record(directory / "prog", "run.memprofraw")
    (directory / "run.mpdrec").write_bytes(
        varied_dump(directory / "prog", ACCESSES | HISTOGRAMS | SETTLED))
    run("clang++-22", "-fprofile-generate", FUZZ / "program.cpp", "-o", "counted", cwd=directory)
    run(directory / "counted", env={"LLVM_PROFILE_FILE": str(directory / "run.profraw")})
    for name in "run.proftext", "run.profdata":
        mpdata("merge", "run.profraw", "-o", name, cwd=directory)
    for way in "binary", "debug-info":
        run("clang++-22", "-g", "-fprofile-generate", "-mllvm", f"-profile-correlate={way}",
            "-mllvm", "-disable-vp", "-mllvm", "-pgo-temporal-instrumentation", "-Wl,--build-id",
            FUZZ / "program.cpp", "-o", f"by-{way}", cwd=directory)
        run(directory / f"by-{way}", env={"LLVM_PROFILE_FILE": f"{directory}/by-{way}.profraw"})
    for name in "traces.proftext", "traces.profdata":
        mpdata("merge", "by-binary.profraw", "--binary-file=by-binary", "-o", name, cwd=directory)
    text = directory / "traces.proftext"
    (directory / "late.proftext").write_text("# comment\n" * 2000 + text.read_text())
    functions = [Function("f", 1, [1, 2], [(1, 3)]), Function("g", 2, [2**64 - 7])]
    (directory / "big-endian.profraw").write_bytes(
        raw_profile(functions, 6, ">", 4, build_id=b"id"))
    (directory / "v2.profdata").write_bytes(indexed_profile(functions, 2))
    for name, text, options in (("plain", PLAIN, "--binary"), ("probes", PROBES, "--split-layout"),
                                ("contexts", CONTEXTS, "--compress-all-sections")):
        (directory / f"{name}.txt").write_text(text)
        mpdata("merge", f"{name}.txt", options, "-o", f"{name}.afdo", cwd=directory)
    (directory / "changed.txt").write_text(PROBES.replace("11", "0").replace("12", "13") * 2)
    (directory / "gcc.afdo").write_bytes(random_gcc(1))
    save_traces(directory / "runs.proftext", of_noise(random.Random(1), 60, 8))
    (directory / "renames").write_text("main start\n")
    run("zstd", "-q", "features.yaml", cwd=directory)
    for name, version in ("both.mpd", []), *(
            (f"v{number}.memprofdata", [f"--memprof-version={number}"]) for number in (0, 2, 3, 4)):
        mpdata("merge", "store.yaml", "features.yaml", *version, "-o", name, cwd=directory)
    return directory


def fresh_output():
    """An absolute path that holds OLD, alone in its directory."""
    output = Path("outputs", "out").absolute()
    output.parent.mkdir(exist_ok=True)
    output.write_bytes(OLD)
    return output


def content_of_only(output):
    assert os.listdir(output.parent) == [output.name], "a temporary file was left"
    return output.read_bytes()


def capped():
    """Options for `run`: a minute, and 1 GiB of address space unless a sanitizer needs more."""
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    return {"timeout": 60, "preexec_fn": None if is_sanitized() else cap}


@functools.cache
def is_sanitized():
    return "MPDATA_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def with_section(file, index, content):
    """A .mpd file with one section replaced, and good checksums."""
    rows = [struct.unpack_from("<24sQQ", file, 24 + 48 * n) for n in range(8)]
    sections = [file[offset:offset + size] for _, offset, size in rows]
    sections[index] = content
    offset, table = 24 + 48 * 8 + 8, b""
    for (start, _, _), section in zip(rows, sections):
        table += start + words(offset, len(section), xxhash.xxh64_intdigest(section))
        offset += len(section)
    header = file[:16] + words(offset) + table
    return header + words(xxhash.xxh64_intdigest(header)) + b"".join(sections)
