"""No command loses or damages a file of the user's, and each refusal gives its true cause."""
import contextlib
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from programs import one_context
from support import MPDATA, merged, mpdata, run, summary


@pytest.fixture(autouse=True)
def total(in_empty_directory):
    Path("f.yaml").write_text(one_context())
    mpdata("merge", "f.yaml", "-o", "total.mpd")


@pytest.mark.parametrize("closed", [[2], [1, 2], [0, 1, 2]])
def test_messages_reach_no_output_when_streams_are_closed(closed):
    Path("empty").touch()
    mpdata("merge", "total.mpd", "f.yaml", "empty", "--failure-mode", "all", "-o", "total.mpd",
           preexec_fn=lambda: [os.close(number) for number in closed])
    assert Path("total.mpd").read_bytes() == merged("f.yaml", "f.yaml")


@pytest.mark.parametrize("output", ["total.mpd", "./total.mpd", "soft", "hard"])
@pytest.mark.parametrize("command", ["top", "show", "match", "export --format html", "diff f.yaml",
                                     "fields"])
def test_a_view_keeps_its_input(command, output):
    Path("soft").symlink_to("total.mpd")
    os.link("total.mpd", "hard")
    mpdata(*command.split(), "total.mpd", "-o", output, status=1)
    assert Path(output).read_bytes() == merged("f.yaml")


def test_a_raw_profile_or_a_program_is_never_replaced(small):
    for precious in small.raw, small.prog:
        shutil.copy(precious, "precious")
        mpdata("merge", "f.yaml", "-o", "precious", status=1)
        assert Path("precious").read_bytes() == precious.read_bytes()


def test_merges_that_add_to_one_total_all_count():
    add = [MPDATA, "merge", "-q", "-j1", "total.mpd", "-o", "total.mpd"]
    os.mkfifo("slow")
    first = subprocess.Popen([*add, "slow"])
    with open("slow", "w") as slow:
        others = [subprocess.Popen([*add, "f.yaml"]) for _ in range(4)]
        with pytest.raises(subprocess.TimeoutExpired):
            others[0].wait(0.5)
        slow.write(one_context())
    assert [merge.wait(60) for merge in (first, *others)] == [0] * 5
    assert summary("total.mpd")["total_bytes"] == 6000


def test_dev_stdout_appends_where_the_shell_does():
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        mpdata("top", "total.mpd", "-o", "/dev/stdout", stdout=log)
    assert Path("log").read_text() == "before\n" + mpdata("top", "total.mpd").stdout


@pytest.mark.unsanitized
@pytest.mark.parametrize("limit", range(4, 10))
def test_a_want_of_descriptors_skips_no_input(small, limit):
    inputs = [*["f.yaml"] * 6, *small.input]
    done = mpdata("merge", *inputs, "-j4", "--failure-mode", "warn", "-o", "out.mpd", status=None,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
    if done.returncode:
        assert "Too many open files" in done.stderr and not Path("out.mpd").exists()
    else:
        assert Path("out.mpd").read_bytes() == merged(*inputs)


@pytest.mark.unsanitized
def test_merge_takes_all_the_descriptors_that_it_may_have():
    threads = 24
    pipes = [f"pipe-{n}" for n in range(threads)]
    for pipe in pipes:
        os.mkfifo(pipe)
    # No input is written until all are open, which takes more descriptors than the soft limit.
    limits = 16, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with subprocess.Popen([MPDATA, "merge", *pipes, f"-j{threads}", "-o", "out.mpd"],
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)
                          ) as merge:
        try:
            ends = [open_for_writing(pipe, merge) for pipe in pipes]
            for end in ends:
                os.write(end, Path("f.yaml").read_bytes())
                os.close(end)
            assert merge.wait(60) == 0
        finally:
            merge.kill()
    assert Path("out.mpd").read_bytes() == merged("--weighted-input", f"{threads},f.yaml")


def open_for_writing(pipe, reader):
    for _ in range(2000):
        assert reader.poll() is None
        with contextlib.suppress(OSError):  # until the pipe has a reader
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        time.sleep(0.01)
    return pytest.fail(f"{pipe} was never opened")


def test_saturation_gets_a_warning():
    weighted = ["merge", "-q", "-o", "out.mpd", "--weighted-input"]
    assert "saturated" in mpdata(*weighted, f"{10**14},f.yaml").stderr
    assert mpdata(*weighted, f"{10**13},f.yaml").stderr == ""


def test_refusals_name_their_cause(small):
    Path("cut").write_bytes(small.raw.read_bytes()[:4])
    assert "cut short" in mpdata("show", "cut", status=1).stderr
    Path("wide").write_bytes(run("zstd", "--long=28", input=merged("f.yaml"), text=False).stdout)
    assert "128 MiB" in mpdata("show", "wide", status=1).stderr
    Path("loop").write_text("@loop")
    assert "256" in mpdata("show", "@loop", status=None).stderr


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_keeps_names_whose_bytes_look_like_a_tab_after_a_line_break(encoding):
    text = one_context("f\u090a\u0a09")
    Path("8.yaml").write_text(text)
    Path("16.yaml").write_text("\ufeff" + text, encoding)
    assert merged("16.yaml") == merged("8.yaml")
