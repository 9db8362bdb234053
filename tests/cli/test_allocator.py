"""The cold heap of libmpdata-alloc and its settings, through tests/allocator/scenarios.cpp."""
import os
import resource
import signal
from pathlib import Path

import pytest
from allocator_support import SOURCES, backed, link_flags
from support import BUILD, ROOT, run

pytestmark = pytest.mark.unsanitized

SOURCE = SOURCES / "scenarios.cpp"
COMPILE = ["clang++-22", "-std=c++17", "-O1", "-g", "-fno-builtin", SOURCE]


@pytest.fixture(scope="module", params=[[], ["-ljemalloc"]], ids=["glibc", "jemalloc"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("allocator") / "scenarios"
    run(*COMPILE, *link_flags(), *request.param, "-o", path)
    return path


def play(program, scenario, setting="", **options):
    return run(program, scenario, env={"MPDATA_ALLOC": setting}, timeout=120, **options).stderr


@pytest.mark.parametrize("is_backed", [False, True], ids=["plain", "backed"])
@pytest.mark.parametrize("scenario", [
    "every_form", "every_size", "apart", "no_huge_pages", "c_functions", "free_touches_nothing",
    "later_address_limit", "addresses_are_taken", "forks", "threads", "forks_among_threads",
    "forks_on_a_cold_stack"])
def test_scenario(program, scenario, is_backed):
    assert play(program, scenario, backed(0.01) if is_backed else "") == ""


def test_the_files_have_no_names(program):
    play(program, "keeps_data", "backing=.")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("is_backed", [False, True], ids=["plain", "backed"])
def test_a_signal_handler_may_fork(program, is_backed):
    assert play(program, "forks_in_a_signal_handler", backed() if is_backed else "") == ""


def test_a_double_free_is_caught(program):
    assert "freed twice" in play(program, "frees_twice", status=-signal.SIGABRT)


def test_a_fork_during_the_first_cold_allocation(program):
    assert play(program, "forks_at_the_start") == ""


def test_failure_follows_the_standard(program):
    assert play(program, "failure") == ""


@pytest.mark.parametrize("is_backed", [False, True], ids=["plain", "backed"])
def test_freed_memory_is_reused_and_returned(program, is_backed):
    assert play(program, "returned", backed() if is_backed else "") == ""


TALLY = "hint 1: 255 bytes\nhint 128: 255 bytes\n"


def test_the_report_has_the_bytes_of_each_hint_and_replaces_an_earlier_one(program):
    for scenario in "apart", "every_form":
        play(program, scenario, "report=tally")
    assert Path("tally").read_text() == TALLY


@pytest.mark.parametrize("name", ["/dev/stdout", "log", "other"])
def test_the_report_never_truncates_a_log(program, name):
    for path in "log", "other":
        Path(path).write_text("earlier\n")
    with open("log", "a", encoding="ascii") as log:
        play(program, "every_form", f"report={name}", stdout=log)
    assert Path("other" if name == "other" else "log").read_text() == "earlier\n" + TALLY


def test_a_message_to_a_closed_pipe_does_not_kill_the_program(program):
    reader, writer = os.pipe()
    os.close(reader)
    play(program, "keeps_data", "colour=1", preexec_fn=lambda: os.dup2(writer, 2))
    os.close(writer)


@pytest.mark.parametrize("scenario, messages",
                         [("data_takes_descriptor_2", 0), ("a_log_takes_descriptor_2", 1)])
def test_a_message_goes_to_a_log_but_never_into_data(program, scenario, messages):
    play(program, scenario, "backing=missing")
    assert len(Path("file").read_text().splitlines()) == messages


def test_a_filter_needs_only_the_listed_system_calls(program):
    assert play(program, "filters_system_calls") == ""


def test_backing_in_memory_gets_one_message(program):
    if run("stat", "-f", "-c", "%T", "/dev/shm").stdout.strip() != "tmpfs":
        pytest.skip("/dev/shm is not a tmpfs")
    [message] = play(program, "keeps_data", "backing=/dev/shm:interval=1").splitlines()
    assert "would save none" in message


def test_interval_gets_one_message_if_there_is_no_swap(program):
    has_swap = len(Path("/proc/swaps").read_text().splitlines()) > 1
    messages = play(program, "keeps_data", "interval=1").splitlines()
    assert ["without swap" in message for message in messages] == ([] if has_swap else [True])


@pytest.mark.parametrize("setting, cause", [
    ("backing=missing", "No such file"), ("interval=soon", "interval=soon"), ("colour=1", "colour"),
    ("report=missing/tally", "there is no report"), ("interval=-1:backing=", "interval=-1")])
def test_a_bad_setting_gets_one_message(program, setting, cause):
    [message] = play(program, "keeps_data", setting).splitlines()
    assert cause in message


def test_a_disk_that_fills_up_gets_one_message(program):
    done = run("strace", "-o", "/dev/null", "-e", "inject=fallocate:error=ENOSPC:when=2+", program,
               "keeps_data", env={"MPDATA_ALLOC": backed()})
    [message] = done.stderr.splitlines()
    assert "No space left on device" in message


@pytest.mark.parametrize("limit, size, messages",
                         [(resource.RLIMIT_FSIZE, 1000, 1), (resource.RLIMIT_AS, 2**27, 0)])
def test_a_limit_does_not_kill_the_program(program, limit, size, messages):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(limit, (size, size))

    assert len(play(program, "keeps_data", backed(), preexec_fn=restrict).splitlines()) == messages


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_keeps_its_own_heap(sanitizer):
    run(*COMPILE, f"-fsanitize={sanitizer}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lmpdata-alloc",
        "-o", "sanitized")
    for scenario in "every_form", "keeps_data":
        [message] = play("./sanitized", scenario, backed(0.01)).splitlines()
        assert "replaces operator delete" in message


@pytest.mark.parametrize("sanitizer", ["undefined", "thread"])
def test_the_heap_under_a_sanitizer(sanitizer):
    """A sanitizer has malloc and free to itself, so this calls the heap directly."""
    Path("main.cpp").write_text(f'''#include "{SOURCES}/hinted.h"
        extern "C" {{
        void mpd_cold_start();
        void *mpd_cold_allocate(size_t, size_t);
        void mpd_heap_free(void *);
        }}
        int main() {{
            mpd_cold_start();
            pthread_t threads[4];
            for (pthread_t &thread : threads)
                pthread_create(&thread, nullptr, [](void *) -> void * {{
                    for (size_t i = 1; i < 1100; i++) {{
                        size_t size = 1 + i * i % (i % 500 ? 40000 : 10000000);
                        void *block = mpd_cold_allocate(size, i % 3 ? 0 : 64);
                        CHECK(block);
                        static_cast<char *>(block)[size - 1] = 1;
                        if (i % 11)
                            mpd_heap_free(block);
                    }}
                    return nullptr;
                }}, nullptr);
            for (pthread_t thread : threads)
                pthread_join(thread, nullptr);
            in_child([] {{}});
        }}''')
    flags = ["-O1", "-g", "-D_GNU_SOURCE", f"-I{ROOT}", f"-fsanitize={sanitizer}",
             "-fno-sanitize-recover=all"]
    run("clang-22", *flags, "-c", *(source for folder in (".", "heap", "paging")
                                    for source in (ROOT / "allocator" / folder).glob("*.c")))
    run("clang++-22", *flags, "-include", "pthread.h", "main.cpp", *Path().glob("*.o"))
    assert run("./a.out", env={"MPDATA_ALLOC": backed(0.01),
                               "TSAN_OPTIONS": "die_after_fork=0"}).stderr == ""
