"""mpdata record on programs without instrumentation."""
import os
import pty
import re
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
from record_support import (LIBRARY, SOURCES, context_of, contexts, functions_of, recorded,
                            recording, sites)
from support import MPDATA, mpdata, mpdata_json, run

MIB = 1 << 20


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    """It has no frame pointers."""
    path = tmp_path_factory.mktemp("subject") / "subject"
    run("gcc", "-D_GNU_SOURCE", "-O1", "-g", "-w", "-fno-builtin", SOURCES / "subject.c",
        "-o", path)
    return path


def build(name, source, *options, compiler="gcc"):
    headers = "".join(f"#include <{header}.h>\n" for header in ("stdio", "stdlib", "unistd"))
    Path(f"{name}.c").write_text(headers + source)
    run(compiler, "-w", "-fno-builtin", f"{name}.c", *options, "-o", name)
    return f"./{name}"


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


def ask(process):
    """Has `subject serve` allocate once more."""
    print(file=process.stdin, flush=True)
    assert process.stdout.readline()


def await_message(process, text):
    assert any(text in line for line in process.stderr), f"record never said '{text}'"


def await_state(pid, state):
    deadline = time.monotonic() + 60
    while Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in state:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_the_figures_of_each_context(subject, allocator):
    done = recorded("env", f"LD_PRELOAD={allocator}", subject, "figures")
    assert "warning" not in done.stderr and "64." in done.stderr
    found = sites()
    assert found["table"] == (1, 64 * MIB, 64 * MIB, 0)
    assert found["kept"] == (1, 1000, 1000, 1000)
    assert found["temporary"] == (100, 500 + 99 * MIB, 500, 0)
    assert found["grown"] == (1, 2000, 0, 2000)
    assert found["shrunk"] == (2, 400, 0, 100)


def test_each_function_of_the_allocator_is_named_and_keeps_errno(subject):
    recorded(subject, "functions")
    assert sorted((row["bytes"], row["allocator"]) for row in contexts()) == [
        (1, "malloc"), (1, "malloc"), (2, "calloc"), (3, "realloc"), (4, "realloc"),
        (6, "posix_memalign"), (7, "memalign"), (8, "aligned_alloc"), (9, "valloc")]


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2"])
def test_every_one_of_many_blocks_is_found_again(subject, allocator):
    recorded("env", f"LD_PRELOAD={allocator}", subject, "many_blocks")
    assert sites()["table"] == (600000, 600000 * 44, 200000 * 44, 0)


@pytest.mark.parametrize("how, status", [
    ("_exit", 7), ("exec", 0), ("crash", -signal.SIGSEGV), ("9", -signal.SIGKILL),
    ("15", -signal.SIGTERM)])
def test_the_profile_and_the_status_survive_any_end(subject, how, status):
    recorded(subject, "ending", how, status=status, preexec_fn=limit(resource.RLIMIT_CORE, 0))
    row = context_of("kept")
    assert (row["peak_bytes"], row["live_bytes"]) == (5000, 5000)
    # Only for exec is the end not known exactly; under load, record may not even have looked.
    if how != "exec":
        assert row["lifetime_ms"] >= 149 and 0 < row["held_bytes"] <= 5000


def test_streams_and_arguments_are_the_programs():
    Path("list").write_text("not an argument")
    done = recorded("sh", "-c", 'cat; echo "$@" >&2', "-", "@list", "-o", "--help", options=["-q"],
                    input="text")
    assert (done.stdout, done.stderr) == ("text", "@list -o --help\n")


def test_the_program_inherits_what_record_did():
    def set_up():
        for number in signal.SIGPIPE, signal.SIGCHLD, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        os.close(0)

    for probe in (["grep", "-E", "^Sig(Blk|Ign|Cgt)|open files", "/proc/self/status",
                   "/proc/self/limits"], ["ls", "/proc/self/fd"]):
        assert recorded(*probe, preexec_fn=set_up).stdout == run(*probe, preexec_fn=set_up).stdout


def test_a_pipe_ends_when_the_program_closes_it():
    with recording("sh", "-c", "exec >&-; read line") as process:
        assert process.stdout.read() == ""
        assert process.communicate("\n")[1].startswith("mpdata: recorded")


def test_a_signal_reaches_the_program_once(subject):
    """Real-time signals queue up, so a second delivery would show."""
    with recording(subject, "signals") as process:
        process.stdout.readline()
        for send in os.killpg, os.kill, os.killpg:
            send(process.pid, signal.SIGRTMIN)
            process.send_signal(signal.SIGRTMIN + 1)
            got = sorted(int(process.stdout.readline()) for _ in range(2))
            assert got == [signal.SIGRTMIN, signal.SIGRTMIN + 1]
        process.terminate()
        assert process.stdout.read() == "15\n" and process.wait() == 5


def test_ctrl_c_ends_the_program_and_not_the_recording(subject):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(MPDATA, [MPDATA, "record", "-o", "out.mpd", subject, "serve"])
    os.read(terminal, 100)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGINT
    os.close(terminal)
    assert contexts()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_the_job_stops_and_continues(subject, send):
    with recording(subject, "serve") as process:
        program = int(process.stdout.readline())
        send(process.pid, signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        await_state(program, "T")
        send(process.pid, signal.SIGCONT)
        ask(process)
        process.communicate()
    assert process.returncode == 0 and sites()["kept"][0] == 1


def test_snapshots_show_what_grows(subject):
    with recording(subject, "serve") as process:
        process.stdout.readline()
        for number in 1, 2:
            ask(process)
            process.send_signal(signal.SIGUSR1)
            await_message(process, f"into out.{number}.mpd")
        ask(process)
        process.communicate()
    assert [sites(f"out.{name}mpd")["kept"][3] for name in ("1.", "2.", "")] == [
        100000, 200000, 300000]
    mpdata("diff", "--by", "live", "--max-growth", "50", "out.1.mpd", "out.2.mpd", status=3)


def test_snapshots_come_by_the_clock(subject):
    with recording(subject, "serve", options=["--every", "0.05"]) as process:
        process.stdout.readline()
        await_message(process, "into out.3.mpd")
        process.communicate()
    mpdata("verify", "out.1.mpd", "out.2.mpd", "out.3.mpd", "out.mpd")


def test_children_are_recorded_and_inherited_blocks_count_once(subject):
    assert re.search("recorded 6 processes .* as the sum of their peaks",
                     recorded(subject, "children").stderr)
    assert sites()["kept"] == (1, 1000, 1000, 1000)
    assert sites()["in_child"] == (5, 500, 500, 500)


def test_a_daemon_is_waited_for_if_asked(subject):
    with recording(subject, "become_daemon", options=["--wait"]) as process:
        daemon = int(process.stdout.readline())
        ask(process)
        # Until record has seen the parent end, it would pass the signal to that.
        while process.poll() is None:
            process.terminate()
            time.sleep(0.05)
    assert process.returncode == 0 and not Path(f"/proc/{daemon}").exists()
    assert sites()["kept"][:2] == (2, 101000) and sites()["in_child"][0] == 1


def test_a_daemon_outlives_the_recording(subject):
    with recording(subject, "become_daemon") as process:
        await_message(process, "give --wait")
        assert process.wait() == 0 and process.stdout.readline()
        ask(process)
    assert sites()["kept"][:2] == (1, 1000)


def test_the_dumps_outlive_record(subject):
    with recording(subject, "serve", options=["--dump-dir", "."]) as process:
        process.stdout.readline()
        process.kill()
        ask(process)
        process.communicate()
    mpdata("merge", *Path().glob("mpdata-*/*/*.mpdrec"), "-o", "out.mpd")
    assert sites()["kept"] == (1, 100000, 100000, 100000)


def test_a_long_temporary_directory_is_used_and_left_empty(subject):
    directory = Path("d" * 200).resolve()
    directory.mkdir()
    recorded(subject, "ending", "9", env={"TMPDIR": str(directory)}, status=-signal.SIGKILL)
    assert context_of("kept")["lifetime_ms"] >= 149 and not list(directory.iterdir())


def test_the_program_may_close_all_descriptors_and_change_its_user(subject):
    assert "warning" not in recorded(subject, "without_descriptors").stderr
    total = mpdata_json("top", "-n", "1", "--focus", "^deep_down$", "out.mpd")["total"]
    assert (total["contexts"], total["live_bytes"]) == (1 << 14, 1 << 14)
    assert mpdata_json("top", "--focus", "^in_child$", "out.mpd")["total"]["bytes"] == 100


def test_threads_lose_nothing_and_keep_the_peak_within_a_percent(subject):
    recorded(subject, "threads")
    found = sites()
    assert found["temporary"][:2] == (100000, 2400000) and found["temporary"][3] == 64 * 24
    assert found["in_thread"][:2] == (20000, 4000000) and found["in_thread"][3] == 0
    assert found["in_thread"][2] == pytest.approx(4000000, rel=0.01)


def test_a_library_may_take_the_place_of_an_unloaded_one(subject):
    """The two return to the same address, with frames of different sizes."""
    for name, size in ("first", 200), ("second", 900):
        build(f"{name}.so", f"""
            static void *{name}(void) {{ volatile char a[{size}]; return malloc({size}); }}
            void *run(void) {{ return {name}(); }}""", "-g", "-fomit-frame-pointer", "-shared")
    recorded(subject, "plug_ins")
    for name, size in ("first", 200), ("second", 900):
        row = context_of(name)
        assert row["bytes"] == 3 * size and functions_of(row)[1:4] == ["run", "plug_ins", "main"]


def test_unusual_stacks(subject):
    recorded(subject, "stacks")
    rows = {functions_of(row)[0]: row for row in contexts()}
    assert functions_of(rows["table"])[:4] == ["table", "realigned", "stacks", "main"]
    assert not rows["table"]["cut_short"]
    assert functions_of(rows["in_coroutine"])[1] == "coroutine"
    assert functions_of(rows["in_thread"])[1] == "on_small_stack"
    assert not rows["in_thread"]["cut_short"]
    assert len(rows["deep_down"]["stack"]) == 128 and rows["deep_down"]["cut_short"]
    if os.uname().machine == "x86_64":
        assert {"on_signal", "stacks", "main"} <= set(functions_of(rows["in_handler"]))
        assert functions_of(rows["misdescribed"]) == ["misdescribed"]


def test_jemallocs_own_functions():
    program = build("program", """#include <jemalloc/jemalloc.h>
        void *grown(void) { return rallocx(mallocx(100, MALLOCX_ZERO), 5000, 0); }
        void freed(void) {
            dallocx(malloc(10), MALLOCX_TCACHE_NONE);
            sdallocx(malloc(20), 20, 0);
            free(mallocx(30, 0));
        }
        int main(void) {
            freed();
            void *block = grown();
            return malloc_usable_size(block) != nallocx(5000, 0) ||
                   xallocx(block, 5100, 0, 0) < 5100;
        }""", "-g", "-ljemalloc")
    recorded(program)
    assert sites()["freed"] == (3, 60, 0, 0) and sites()["grown"] == (1, 5100, 5100, 5100)


def test_a_program_finds_no_function_that_it_would_lack():
    recorded(build("program", """#include <dlfcn.h>
        int main(void) { return dlsym(0, "mallocx") || dlsym(0, "_Znwm") || !malloc(1); }"""))


@pytest.mark.unsanitized
def test_rust():
    Path("main.rs").write_text("""#[inline(never)] fn table() -> Vec<u8> { vec![1; 3000000] }
        fn main() { std::thread::spawn(|| assert!(table()[5] == 1)).join().unwrap(); }""")
    run("rustc", "-g", "main.rs")
    recorded("./main")
    total = mpdata_json("top", "--focus", "main::table", "out.mpd")["total"]
    assert (total["peak_bytes"], total["live_bytes"]) == (3000000, 0)


@pytest.mark.parametrize("kind", ["-static", "-static-pie"])
def test_a_static_program_is_refused_and_a_static_child_is_named(kind):
    program = build("program", "int main(void) { return !malloc(1); }", kind)
    assert "cannot be recorded: it is linked statically" in recorded(program, status=1).stderr
    assert not Path("out.mpd").exists()
    assert "./program is not recorded: it is linked statically" in recorded("env", program).stderr


def test_a_program_that_gains_privileges_is_refused(subject):
    others = [1] if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not others:
        pytest.skip("this user has only one group")
    shutil.copy(subject, "program")
    os.chown("program", -1, min(others))
    os.chmod("program", 0o2700)
    assert "it gains privileges" in recorded("./program", status=1).stderr


def test_a_program_with_its_own_malloc_is_no_success():
    program = build("program", "int main(void) { return !malloc(1); }", "-l:libjemalloc_pic.a",
                    "-lm", "-lstdc++", "-Wl,--as-needed")
    message = recorded(program, status=1).stderr
    assert "program defines malloc itself" in message and "nothing was recorded" in message
    assert not Path("out.mpd").exists()


@pytest.mark.parametrize("sanitizer", ["address", "leak"])
def test_a_program_with_a_sanitizer_still_runs(sanitizer):
    program = build("program", 'int main(void) { free(malloc(1)); return puts("ran") < 0; }',
                    f"-fsanitize={sanitizer}")
    done = recorded(program, status=None)
    assert done.stdout == "ran\n"
    assert ("as a static jemalloc or a sanitizer does" in done.stderr) == (sanitizer == "address")


def test_a_weak_symbol_leads_to_the_programs_own_free():
    """Some libraries call sdallocx if there is one, and otherwise free."""
    build("drop.so", """__attribute__((weak)) void sdallocx(void *, size_t, int);
        void drop(void *block) { sdallocx ? sdallocx(block, 8, 0) : free(block); }""",
          "-shared", "-fPIC")
    program = build("program", """static char pool[1 << 16], *next = pool, *freed;
        void *malloc(size_t size) { return (next += size + 15 & -16) - (size + 15 & -16); }
        void free(void *block) { freed = block; }
        void drop(void *);
        int main(void) {
            void *block = malloc(8);
            drop(block);
            return puts(freed == block ? "freed" : "lost") < 0;
        }""", "./drop.so")
    assert recorded(program, status=None).stdout == "freed\n"


def test_an_allocators_own_reallocarray_and_free_sized_are_seen():
    build("allocator.so", """void *__libc_realloc(void *, size_t), __libc_free(void *);
        void *reallocarray(void *old, size_t a, size_t b) { return __libc_realloc(old, a * b); }
        void free_sized(void *block, size_t size) { __libc_free(block); }
        void free_aligned_sized(void *block, size_t a, size_t b) { __libc_free(block); }""",
          "-shared", "-fPIC")
    recorded(build("program", """void free_sized(void *, size_t);
        void free_aligned_sized(void *, size_t, size_t);
        int main(void) {
            free_sized(reallocarray(malloc(1), 10, 100), 1000);
            free_aligned_sized(aligned_alloc(64, 64), 64, 64);
        }""", "-g", "./allocator.so"))
    assert sites()["main"] == (2, 1064, 1000, 0)


def test_a_child_that_cannot_reach_the_socket_is_named(subject):
    message = recorded(subject, "fork_without_descriptors").stderr
    assert "subject is not recorded: the recorder cannot start in it: Too many open" in message


def test_a_child_in_a_chroot_is_named_and_does_not_complain(subject):
    for path in subject, *re.findall(r"/\S+", run("ldd", subject).stdout):
        Path(f"root{path}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, f"root{path}")
    if run("unshare", "-r", "true", status=None).returncode:
        pytest.skip("this user cannot call chroot")
    message = recorded("unshare", "-r", "--root=root", subject, "child").stderr
    assert f"{subject} is not recorded: it cannot reach" in message and "ld.so" not in message


def test_other_users_cannot_learn_the_directory_of_the_dumps():
    script = 'grep -c "${MPDATA_RECORD_DIRECTORY##*/}/socket" /proc/net/unix'
    assert recorded("sh", "-c", script, status=1).stdout == "0\n"


def test_a_library_is_found_after_a_change_of_directory():
    build("plugin.so", "void *in_plugin(void) { return malloc(7); }", "-g", "-shared")
    recorded(build("program", """#include <dlfcn.h>
        int main(void) {
            void *(*call)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin");
            return chdir("/") || !call();
        }"""))
    assert sites()["in_plugin"][1] == 7


def test_the_loader_may_be_run_as_the_program(subject):
    [loader] = re.findall(r"interpreter: (.*)]", run("readelf", "-l", subject).stdout)
    recorded(loader, subject, "child")
    assert sites()["in_child"][1] == 100


def test_thresholds_that_need_access_counts_fail_but_keep_the_profile(subject):
    done = recorded(subject, "child", options=["--thresholds", "auto"], status=1)
    assert "no access counts" in done.stderr and sites()["in_child"][1] == 100


def test_a_program_that_only_takes_the_address_of_malloc_is_recorded():
    program = build("program", "int main(void) { void *(*f)(size_t) = malloc; return !f(9); }",
                    "-g", "-fno-pie", "-no-pie")
    assert "warning" not in recorded(program).stderr and sites()["main"][1] == 9


def test_memory_from_elsewhere_is_pointed_out():
    program = build("program", """#include <sys/mman.h>
        int main(void) {
            return !mmap(malloc(1), 64 << 20, 3, MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0);
        }""")
    assert "does not come from malloc" in recorded(program).stderr


def test_a_limit_on_address_space(subject):
    recorded("sh", "-c", f"ulimit -v 24000; exec {subject} child")
    assert sites()["in_child"][1] == 100


def test_a_limit_on_file_size_loses_blocks_but_not_their_count(subject):
    done = recorded("sh", "-c", f"ulimit -f 1000; exec {subject} many_stacks")
    assert "ran out of room in subject" in done.stderr
    report = mpdata_json("top", "-n", "1", "--focus", "^deep_down$", "out.mpd")
    lost = mpdata_json("top", "-n", "1", "out.mpd")["unattributed_bytes"]
    assert lost and report["total"]["bytes"] + lost == 1 << 14


def test_a_full_table_of_blocks_loses_none_in_silence(subject):
    done = recorded("sh", "-c", f"ulimit -f 1000; exec {subject} many_blocks")
    assert "ran out of room in subject" in done.stderr
    lost = mpdata_json("top", "-n", "1", "out.mpd")["unattributed_bytes"]
    assert lost and sites()["table"][1] + lost == 600000 * 44 and sites()["table"][3] == 0


def test_a_full_disk_does_not_harm_the_program(subject):
    script = f"""mount -t tmpfs -o size=512k none /mnt || exit 77
                 {MPDATA} record --dump-dir /mnt -o out.mpd {subject} many_stacks"""
    done = run("unshare", "-rm", "sh", "-c", script, status=None)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this user cannot mount a file system of its own")
    assert done.returncode == 0 and "ran out of room" in done.stderr
    assert mpdata_json("top", "-n", "1", "out.mpd")["unattributed_bytes"] > 0


@pytest.mark.parametrize("arguments, status, message", [
    (["-o", "x.mpd"], 2, "name the program"), (["true"], 2, "name the output"),
    (["-o", "-", "true"], 2, "belong to the program"),
    (["-o", "x.memprofdata", "true"], 2, "writes a .mpd file"),
    (["-o", "x.mpd", "--every", "0", "true"], 2, "above 0"),
    (["-o", "no/x.mpd", "touch", "ran"], 1, "No such file"),
    (["-o", "x.mpd", "--dump-dir", "no", "touch", "ran"], 1, "cannot keep the dumps"),
    (["-o", "x.mpd", "./missing"], 127, "cannot run"), (["-o", "x.mpd", "/"], 126, "cannot run")])
def test_mistakes(arguments, status, message):
    assert message in mpdata("record", *arguments, status=status).stderr
    assert os.listdir() == []


@pytest.mark.unsanitized
def test_an_installation_with_a_space_in_its_path(installed, subject):
    for name in "bin", next(installed.glob("lib*/**/mpdata/libmpdata-record.so")).parent:
        shutil.copytree(installed / name, "a b" / (installed / name).relative_to(installed))
    run("a b/bin/mpdata", "record", "-o", "out.mpd", subject, "child")
    assert sites()["in_child"][1] == 100


def test_the_library_brings_nothing_but_libc():
    needed = [line.split()[-1] for line in run("readelf", "-dW", LIBRARY).stdout.splitlines()
              if "NEEDED" in line and "ld-linux" not in line]
    assert needed == ["[libc.so.6]"]
