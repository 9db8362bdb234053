"""Inputs as people give them, and what happens to bad ones."""
import os
import pty
import subprocess
from pathlib import Path

import pytest
from support import EXAMPLE, MPDATA, merged, mpdata, record, run, summary

TOTAL = 1412352  # the bytes in EXAMPLE


@pytest.fixture
def three():
    """Three copies of the example, as three formats, in the directory `runs`."""
    Path("runs/more").mkdir(parents=True)
    mpdata("merge", EXAMPLE, "-o", "runs/a.mpd")
    mpdata("merge", EXAMPLE, "-o", "runs/more/b c.memprofdata")
    run("zstd", "-q", EXAMPLE, "-o", "runs/d,e.yaml.zst")
    return merged(EXAMPLE, EXAMPLE, EXAMPLE)


def test_a_directory(three, small):
    Path("runs/.hidden").write_text("not a profile")
    Path("runs/prog").symlink_to(small.prog)
    for _ in range(2):  # the second time, the output is in the directory
        mpdata("merge", "runs", "-o", "runs/total.mpd")
        assert Path("runs/total.mpd").read_bytes() == three


@pytest.mark.parametrize("text", [
    "runs/a.mpd\nruns/more/b c.memprofdata\nruns/d,e.yaml.zst\n",
    "\ufeff# weights\r\n2,runs/a.mpd\r\n\r\n  1 , runs/more/b c.memprofdata  ",
    '3,"runs/d,e.yaml.zst"\r',
    "runs\n",
])
def test_a_list(three, text):
    Path("list").write_bytes(text.encode())
    assert merged("-f", "list") == merged("--input-files=list") == three


@pytest.mark.parametrize("line", ["0,runs/a.mpd", "-1,runs/a.mpd", "1.5,runs/a.mpd",
                                  "99999999999999999999,runs/a.mpd"])
def test_a_bad_weight_gets_its_line(three, line):
    Path("list").write_text(f"runs/a.mpd\n{line}\n")
    assert "list: line 2" in mpdata("merge", "-f", "list", "-o", "x", status=1).stderr
    mpdata("merge", f"--weighted-input={line}", "-o", "x", status=2)


def test_weights_files_of_arguments_and_standard_input(three):
    assert merged("-weighted-input", f"3,{EXAMPLE}") == three
    Path("inner").write_text("'runs/more/b c.memprofdata'\n")
    Path("arguments").write_text("runs/a.mpd -j 2 @inner\r\nruns/d,e.yaml.zst")
    assert merged("@arguments") == three
    for path in Path("runs").rglob("*.*"):
        assert merged("-", EXAMPLE, EXAMPLE, input=path.read_bytes()) == three
    assert summary("runs/a.mpd")["total_bytes"] == TOTAL


def test_compressed_raw_through_a_pipe(small):
    packed = run("zstd", "-c", small.raw, text=False).stdout
    binary = ["--profiled-binary", small.prog]
    assert merged(*binary, input=packed + packed) == merged(small.raw, small.raw, *binary)


def test_the_output_may_be_an_input():
    mpdata("merge", EXAMPLE, "-o", "total.mpd")
    mpdata("merge", "total.mpd", EXAMPLE, "-o", "total.mpd")
    assert summary("total.mpd")["total_bytes"] == 2 * TOTAL
    Path("total.mpd").write_text("precious but damaged")
    mpdata("merge", "--failure-mode=warn", "total.mpd", EXAMPLE, "-o", "total.mpd", status=1)
    assert Path("total.mpd").read_text() == "precious but damaged"


@pytest.fixture
def bad(small):
    Path("empty").touch()
    Path("half.yaml").write_text(EXAMPLE.read_text().replace("...", "  - GUID: x\n    Oops: 1"))
    Path("half.raw").write_bytes(small.raw.read_bytes() + small.raw.read_bytes()[:-9])
    return ["empty", "half.yaml", "half.raw", "missing", "--profiled-binary", small.prog]


@pytest.mark.threads
def test_failure_modes(bad):
    failed = mpdata("merge", EXAMPLE, *bad, "-o", "out.mpd", status=1)
    assert not Path("out.mpd").exists() and "4 of 5 inputs" in failed.stderr
    for mode in "all", "warn":
        done = mpdata("merge", EXAMPLE, *bad, f"--failure-mode={mode}", "-o", "out.mpd")
        assert Path("out.mpd").read_bytes() == merged(EXAMPLE)
        assert "1 input (4 skipped)" in done.stderr
    for cause in ("empty: byte 0: the file is empty", "half.yaml: line", "cut short",
                  "missing: cannot open"):
        assert cause in done.stderr and cause in failed.stderr
    mpdata("merge", *bad, "--failure-mode=all", "-o", "out.mpd", status=1)
    mpdata("merge", *bad, "--failure-mode=warn", "-o", "none.mpd")
    assert summary("none.mpd")["contexts"] == 0


@pytest.mark.parametrize("arguments, start", [
    (["-o", "x"], b"\x89MPD"), (["-o", "x.profdata"], b"\xfflprofi"), (["-o", "x.yml"], b"---"),
    (["--text", "-o", "x"], b"---"), (["-memprof-version=3", "-o", "x"], b"\xfflprofi"),
    (["--format", "mpd", "--output", "x.yaml"], b"\x89MPD")])
def test_the_outputs_format(arguments, start):
    assert len(mpdata("merge", EXAMPLE, *arguments).stderr.splitlines()) == 1
    assert Path(arguments[-1]).read_bytes().startswith(start)


def test_random_hotness_follows_its_seed(small):
    def shuffled(seed):
        return merged(small.mpd, "--memprof-random-hotness", "--memprof-random-hotness-seed", seed)

    assert shuffled(1) == shuffled(1) != shuffled(2)
    Path("out").write_bytes(shuffled(1))
    assert 10 < summary("out")["cold_contexts"] < 48


def test_progress_shows_on_a_terminal_only():
    ours, theirs = pty.openpty()
    subprocess.run([MPDATA, "merge", EXAMPLE, EXAMPLE, "-o", "x"], stderr=theirs, check=True,
                   env={**os.environ, "TERM": "xterm"})
    assert b"read 2 of 2 inputs" in os.read(ours, 4096)
    assert "read 2" not in mpdata("merge", EXAMPLE, EXAMPLE, "-o", "x").stderr


def test_partial_merges_with_gnu_parallel_give_the_same_bytes(small):
    runs = [record(small.prog, f"part-{requests}", requests) for requests in range(5, 65, 10)]
    run("parallel", "--will-cite", "-N2", MPDATA, "merge", "{}", "--profiled-binary", small.prog,
        "-o", "part-{#}.mpd", ":::", *runs)
    parts = sorted(Path().glob("part-*.mpd"))
    assert len(parts) == 3
    assert merged(*parts) == merged(*runs, "--profiled-binary", small.prog)
