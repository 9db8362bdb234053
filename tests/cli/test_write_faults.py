"""The old output survives failed writes and signals. strace injects both into the system calls."""
import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from fault_support import OLD, content_of_only, fresh_output, inputs_fixture  # noqa: F401
from support import EXAMPLE, MPDATA, merged, mpdata, run

COMMANDS = {
    "mpd": "merge wide.yaml both.mpd run.memprofraw --profiled-binary=prog --format=mpd",
    "llvm": "merge wide.yaml v4.memprofdata --format=llvm",
    "yaml": "merge wide.yaml --format=yaml",
    "match": "match wide.yaml --limit=2000",
    "match-json": "match both.mpd calls.yaml --format=json --entries",
}
each_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture(scope="module")
def wide(inputs):
    """Adds a profile whose outputs take several writes."""
    (inputs / "wide.yaml").write_text("HeapProfileRecords:\n" + "".join(
        f"- {{GUID: f{n}, AllocSites: [{{MemInfoBlock: {{AllocCount: 1, TotalSize: {n}}}, "
        f"Callstack: [{{Function: f{n}, LineOffset: 1, Column: 1, IsInlineFrame: false}}]}}]}}\n"
        for n in range(400)))
    return inputs


def traced(directory, name, call, fault=None):
    """Gives the process, the output and how often it made this system call."""
    output, log = fresh_output(), Path("strace.log").absolute()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    done = run("strace", "-o", log, "-e", f"trace={call}",
               *(["-e", f"inject={call}:{fault}"] if fault else []), MPDATA,
               *COMMANDS[name].split(), "-q", "-j1", "-o", output, cwd=directory, status=None)
    return done, output, log.read_text().splitlines()


def calls_of_clean_run(directory, name, call):
    done, output, log = traced(directory, name, call)
    assert done.returncode == 0, done.stderr
    return content_of_only(output), [line for line in log if not line.startswith("+++")]


@pytest.mark.unsanitized
@each_command
def test_every_write_may_fail(wide, name):
    _, calls = calls_of_clean_run(wide, name, "write")
    numbers = [n for n, line in enumerate(calls, 1) if not line.startswith("write(2,")]
    assert numbers
    print(name, len(numbers), "writes")
    for number in numbers:
        for when in number, f"{number}+":  # a passing fault, and a disk that stays full
            done, output, _ = traced(wide, name, "write", f"error=ENOSPC:when={when}")
            assert (done.returncode, content_of_only(output)) == (1, OLD)
            assert when != number or "cannot write: No space left" in done.stderr, number


@pytest.mark.unsanitized
@pytest.mark.parametrize("call", ["openat", "read", "close", "rename"])
@pytest.mark.parametrize("name", ["mpd", "match-json"])
def test_other_system_calls_may_fail(wide, name, call):
    expected, calls = calls_of_clean_run(wide, name, call)
    failures = 0
    for number in range(1, len(calls) + 1):
        done, output, _ = traced(wide, name, call, f"error=EIO:when={number}")
        assert done.returncode in (0, 1, 127), done.stderr  # 127 is the dynamic loader's
        assert content_of_only(output) == (OLD if done.returncode else expected), calls[number - 1]
        failures += done.returncode == 1
    assert failures


@pytest.mark.unsanitized
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT,
                                    signal.SIGKILL])
@pytest.mark.parametrize("name", ["mpd", "match-json"])
def test_a_signal_leaves_the_old_output(wide, name, number):
    for call in "openat", "fchmod", "write":
        calls = calls_of_clean_run(wide, name, call)[1]
        for when, line in enumerate(calls, 1):
            if (call == "openat" and ".so" in line) or line.startswith("write(2,"):
                continue
            done, output, _ = traced(wide, name, call, f"signal={number}:when={when}")
            if number == signal.SIGKILL:
                for temporary in output.parent.glob(".mpdata-*.tmp"):
                    temporary.unlink()
            assert (done.returncode, content_of_only(output)) == (-number, OLD), line


@each_command
@pytest.mark.parametrize("size", [0, 1000])
def test_file_size_limit(wide, name, size):
    output = fresh_output()
    done = mpdata(*COMMANDS[name].split(), "-o", output, cwd=wide, status=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert f"{output}: cannot write: File too large" in done.stderr
    assert content_of_only(output) == OLD


@each_command
def test_full_device(wide, name):
    arguments = [*COMMANDS[name].split(), "-o"]
    assert "No space left" in mpdata(*arguments, "/dev/full", cwd=wide, status=1).stderr
    assert stat.S_ISCHR(os.stat("/dev/full").st_mode)
    with open("/dev/full", "wb") as full:
        assert "No space left" in mpdata(*arguments, "-", cwd=wide, stdout=full, status=1).stderr


@each_command
def test_closed_pipe_ends_quietly(wide, name):
    reader, writer = os.pipe()
    os.close(reader)
    done = mpdata(*COMMANDS[name].split(), "-q", "-o", "-", cwd=wide, stdout=writer,
                  status=-signal.SIGPIPE)
    os.close(writer)
    assert all("warning" in line for line in done.stderr.splitlines())


def test_fifo_is_written_into():
    os.mkfifo("fifo")
    with subprocess.Popen(["timeout", "60", "cat", "fifo"], stdout=subprocess.PIPE) as reader:
        mpdata("merge", EXAMPLE, "-o", "fifo")
        assert reader.stdout.read() == merged(EXAMPLE)
    assert Path("fifo").is_fifo()


def test_symbolic_link_is_followed_and_permissions_are_kept():
    output = fresh_output()
    output.chmod(0o640)
    Path("link").symlink_to(output)
    mpdata("merge", EXAMPLE, "-o", "link")
    assert Path("link").is_symlink() and content_of_only(output) == merged(EXAMPLE)
    assert stat.S_IMODE(output.stat().st_mode) == 0o640


def test_dangling_symbolic_link_is_refused():
    Path("link").symlink_to("nothing")
    assert "dangling" in mpdata("merge", EXAMPLE, "-o", "link", status=1).stderr
    assert os.listdir() == ["link"]
