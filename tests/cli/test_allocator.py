"""libmpdata-alloc, through the scenarios of tests/allocator."""
import resource
import signal
from pathlib import Path

import pytest
from support import BUILD, ROOT, mpdata, run

pytestmark = pytest.mark.unsanitized

SOURCE = ROOT / "tests/allocator/scenarios.cpp"
COMPILE = ["clang++-22", "-std=c++17", "-O1", "-g", "-fno-builtin", SOURCE]
BACKED = "backing=.:interval=0.01"


@pytest.fixture(scope="module", params=[[], ["-ljemalloc"]], ids=["glibc", "jemalloc"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("allocator") / "scenarios"
    run(*COMPILE, *mpdata("flags", "link").stdout.split(), *request.param, "-o", path)
    return path


def play(program, scenario, setting="", **options):
    return run(program, scenario, env={"MPDATA_ALLOC": setting}, timeout=120, **options).stderr


@pytest.mark.parametrize("setting", ["", BACKED], ids=["plain", "backed"])
@pytest.mark.parametrize("scenario", ["every_form", "apart", "no_huge_pages", "forks", "threads",
                                      "forks_among_threads"])
def test_scenario(program, scenario, setting):
    assert play(program, scenario, setting) == ""
    assert not list(Path().iterdir())


def test_a_fork_during_the_first_cold_allocation(program):
    assert play(program, "forks_at_the_start") == ""


def test_failure_follows_the_standard(program):
    assert play(program, "failure") == ""


@pytest.mark.parametrize("setting", ["", "backing=."])
def test_freed_memory_is_reused_and_returned(program, setting):
    assert play(program, "returned", setting) == ""


def test_backed_pages_leave_memory(program):
    if run("stat", "-f", "-c", "%T", BUILD).stdout.strip() in ("tmpfs", "btrfs", "zfs"):
        pytest.skip("the build directory is not on a disk that can back memory")
    assert play(program, "paged_out", f"backing={BUILD}:interval=0.05") == ""


def test_the_report_has_the_bytes_of_each_hint(program):
    play(program, "every_form", "report=tally")
    assert Path("tally").read_text() == "hint 1: 255 bytes\nhint 128: 255 bytes\n"


@pytest.mark.parametrize("setting, cause", [
    ("backing=missing", "No such file"), ("interval=soon", "interval=soon"), ("colour=1", "colour"),
    ("report=missing/tally", "there is no report"), ("interval=-1:backing=", "interval=-1")])
def test_a_bad_setting_gets_one_message(program, setting, cause):
    [message] = play(program, "keeps_data", setting).splitlines()
    assert cause in message


def test_a_disk_that_fills_up_gets_one_message(program):
    done = run("strace", "-o", "/dev/null", "-e", "inject=fallocate:error=ENOSPC:when=2+", program,
               "keeps_data", env={"MPDATA_ALLOC": "backing=."})
    [message] = done.stderr.splitlines()
    assert "No space left on device" in message


@pytest.mark.parametrize("limit, size",
                         [(resource.RLIMIT_FSIZE, 1000), (resource.RLIMIT_AS, 2**27)])
def test_a_limit_does_not_kill_the_program(program, limit, size):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(limit, (size, size))

    assert len(play(program, "keeps_data", "backing=.", preexec_fn=restrict).splitlines()) == 1


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_keeps_its_own_heap(sanitizer):
    run(*COMPILE, f"-fsanitize={sanitizer}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lmpdata-alloc",
        "-o", "sanitized")
    for scenario in "every_form", "threads":
        [message] = play("./sanitized", scenario, BACKED).splitlines()
        assert "replaces operator delete" in message


@pytest.mark.parametrize("sanitizer", ["undefined", "thread"])
def test_the_library_under_a_sanitizer(sanitizer):
    """Linked in statically, its operator delete takes the place of the sanitizer's."""
    flags = ["-O1", "-g", "-D_GNU_SOURCE", f"-I{ROOT}", f"-fsanitize={sanitizer}",
             "-fno-sanitize-recover=all"]
    run("clang-22", *flags, "-c", *ROOT.glob("allocator/*.c"))
    run(*COMPILE, *flags, "-fno-sanitize-link-c++-runtime", "-fno-sanitize=vptr",
        ROOT / "allocator/operators.cpp", *Path().glob("*.o"), "-lstdc++", "-lc", "-ljemalloc",
        "-o",
        "sanitized")
    for scenario in "every_form", "apart", "threads":
        assert play("./sanitized", scenario, BACKED) == ""
