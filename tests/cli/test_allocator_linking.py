"""libmpdata-alloc in each way that a program is linked and loaded."""
import functools
import sys
from pathlib import Path

import pytest
from allocator_support import SOURCES, backed, link_flags
from support import BUILD, run

pytestmark = pytest.mark.unsanitized

CXX = "clang++-22"
HIDE = "-Wl,--version-script=hide.map"
PRIVATE_RUNTIME = ["-static-libstdc++", "-Wl,--exclude-libs,ALL"]
BY_NAME = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lmpdata-alloc"]
NOT_FIRST = "only a library links this one"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Gives the object of a source in tests/allocator."""
    directory = tmp_path_factory.mktemp("objects")

    @functools.cache
    def compile_once(name, *options):
        path = directory / f"{len(list(directory.iterdir()))}.o"
        run(CXX, "-O1", "-fno-builtin", "-fPIC", *options, "-c", SOURCES / name, "-o", path)
        return path

    return compile_once


@pytest.fixture(autouse=True)
def version_script(in_empty_directory):
    Path("hide.map").write_text("{ global: stress; local: *; };")


def check_stress(message=None, **env):
    """Runs ./stress in every mode. Without a message, every cold block must be kept apart."""
    for setting in "", backed(0.02):
        for mode in "threads", "fork", "daemon":
            done = run("./stress", mode, timeout=120,
                       env={"MPDATA_ALLOC": f"{setting}:report=tally", **env})
            assert done.stdout == "checked\n", (setting, mode, done.stderr)
            lines = done.stderr.splitlines()
            assert len(lines) == bool(message) and all(message in line for line in lines), lines
    tally = Path("tally").read_text()
    assert "hint 1:" in tally and ("in ordinary memory" in tally) == bool(message)


@pytest.mark.parametrize("options", [
    [], ["-static-libstdc++"], [HIDE], ["-static-libstdc++", HIDE], ["-no-pie"], ["-ljemalloc"],
    ["-ltcmalloc_minimal"], ["-static-libstdc++", "-ljemalloc"], ["-stdlib=libc++"],
    ["-stdlib=libc++", "-static-libstdc++"]], ids=" ".join)
def test_stress(compiled, options):
    library = [option for option in options if option.startswith("-stdlib")]
    run(CXX, compiled("stress.cpp", *library), *link_flags(), *options, "-o", "stress")
    check_stress()


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_stress_with_another_linker(compiled, linker):
    run(CXX, f"-fuse-ld={linker}", *BY_NAME, compiled("stress.cpp"), *BY_NAME, "-o", "stress")
    check_stress()


def test_stress_as_the_last_release_linked_it(compiled):
    run(CXX, compiled("stress.cpp"), BUILD / "libmpdata-alloc.so.1", f"-Wl,-rpath,{BUILD}", "-o",
        "stress")
    check_stress()


@pytest.mark.parametrize("kind", ["-static", "-static-pie"])
def test_stress_in_a_static_program(compiled, kind):
    run(CXX, kind, compiled("stress.cpp"), *link_flags("--static"), "-o", "stress")
    check_stress()


def test_stress_in_a_static_program_without_its_flag(compiled):
    run(CXX, "-static", compiled("stress.cpp"), *link_flags(), "-o", "stress")
    check_stress("flags link --static")


@pytest.mark.parametrize("options, message", [
    (["-l:libjemalloc_pic.a"], "replaces operator delete"),
    (["-static", "-ljemalloc"], "malloc other than")], ids=["dynamic", "static"])
def test_stress_keeps_an_allocator_from_an_archive(compiled, options, message):
    flags = link_flags("--static") if "-static" in options else link_flags()
    run(CXX, *flags, compiled("stress.cpp"), *options, "-o", "stress")
    assert " T mallctl" in run("nm", "stress").stdout
    check_stress(message)


@pytest.mark.parametrize("library", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_stress_with_a_preloaded_allocator(compiled, library):
    run(CXX, compiled("stress.cpp"), *link_flags(), "-o", "stress")
    check_stress("an earlier library", LD_PRELOAD=library)


@pytest.mark.parametrize("host_links_it", [False, True], ids=["plain host", "linked host"])
@pytest.mark.parametrize("options, env", [
    ([], {}), ([*PRIVATE_RUNTIME, HIDE], {}), ([], {"DEEPBIND": "1"})],
    ids=["shared", "private", "deepbind"])
def test_stress_loaded_from_c(compiled, options, env, host_links_it):
    run(CXX, "-shared", compiled("stress.cpp"), *link_flags(), *options, "-o", "stress.so")
    run("clang-22", "-D_GNU_SOURCE", SOURCES / "host.c", *(link_flags() if host_links_it else []),
        "-o", "stress")
    check_stress(None if host_links_it else NOT_FIRST, **env)


@pytest.mark.parametrize("options", [
    [], ["-static-libstdc++"], ["-static-libstdc++", HIDE], ["-static"]], ids=" ".join)
@pytest.mark.parametrize("form", ["object", "bitcode", "archive"])
def test_stress_with_its_own_operators(compiled, form, options):
    own = compiled("own_operators.cpp", *(["-flto=thin"] if form == "bitcode" else []))
    if form == "archive":
        run("ar", "rc", "libown.a", own)
        own = "libown.a"
    flags = link_flags("--static") if "-static" in options else link_flags()
    run(CXX, *flags, compiled("stress.cpp"), own, *options, "-o", "stress")
    assert b"/own_operators.cpp\0" in Path("stress").read_bytes()
    check_stress(OWN_OPERATORS="1")


def test_stress_with_an_aligned_new_that_calls_posix_memalign(compiled):
    own = compiled("own_operators.cpp", "-DPOSIX_MEMALIGN")
    run(CXX, *link_flags(), compiled("stress.cpp"), own, "-o", "stress")
    check_stress(OWN_OPERATORS="1")


def test_stress_with_its_own_operators_in_a_library(compiled):
    run(CXX, "-shared", compiled("own_operators.cpp"), "-o", "own.so")
    run(CXX, *link_flags(), compiled("stress.cpp"), Path("own.so").resolve(), "-o", "stress")
    check_stress(OWN_OPERATORS="1")


def test_stress_with_hidden_operators_beside_a_shared_runtime(compiled):
    run(CXX, *link_flags(), compiled("stress.cpp"), compiled("own_operators.cpp"), HIDE,
        "-static-libstdc++", "-o", "stress")
    check_stress(OWN_OPERATORS="1", LD_PRELOAD=f"{BUILD}/libmpdata-alloc.so.1 libstdc++.so.6")


def test_stress_with_its_own_pool(compiled):
    run(CXX, *link_flags(), compiled("stress.cpp"), compiled("own_operators.cpp", "-DPOOL"), "-o",
        "stress")
    check_stress("own operator new", OWN_OPERATORS="1")


def build(name, source, *options):
    Path(f"{name}.cpp").write_text(f'#include "{SOURCES}/hinted.h"\n{source}')
    run(CXX, "-O1", "-fno-builtin", "-w", f"{name}.cpp", *options, "-o", name)
    return Path(name).resolve()


def check_kept_apart(program, size, setting=""):
    assert run(program, env={"MPDATA_ALLOC": f"{setting}:report=tally"}).stderr == ""
    assert Path("tally").read_text() == f"hint 1: {size} bytes\n"


def test_a_new_of_its_own_makes_cold_blocks_for_the_default_delete():
    check_kept_apart(build("program", """
        void *operator new(size_t size) { return memset(malloc(size), 'n', size); }
        int main() {
            char *block = new (cold) char[64];
            CHECK(holds(block, 64, 'n'));
            delete[] block;
        }""", *link_flags()), 64)


def test_a_plug_in_with_a_private_runtime_may_delete():
    build("plugin", 'extern "C" void consume(char *block) { delete[] block; }', "-fPIC", "-shared",
          *PRIVATE_RUNTIME)
    check_kept_apart(build("program", """#include <dlfcn.h>
        int main() {
            char *block = new (cold) char[4000];
            ((void (*)(char *))dlsym(dlopen("./plugin", RTLD_NOW), "consume"))(block);
            CHECK(new (cold) char[4000] == block);
        }""", *link_flags()), 8000)


def test_a_program_that_takes_the_address_of_free_and_delete():
    check_kept_apart(build("program", """
        int main() {
            void (*volatile ways[])(void *) = {free, nullptr};
            ways[1] = operator delete;
            for (auto way : ways)
                way(filled(50, 'a'));
        }""", "-fno-pie", "-no-pie", *link_flags()), 100)


def test_a_library_that_starts_earlier_may_allocate_and_handle_forks():
    """Its handlers write to a cold block, and were registered before our constructor ran."""
    library = build("early", """#include <pthread.h>
        char *state;
        __attribute__((constructor)) static void start() {
            pthread_atfork([] { *state = 'b'; }, nullptr, [] { *state += 1; });
            state = filled(10, 'a');
        }""", "-fPIC", "-shared")
    check_kept_apart(build("program", """extern char *state;
        int main() {
            in_child([] { CHECK(*state == 'c'); });
            CHECK(*state == 'b');
        }""", *link_flags(), library), 10, backed())


def test_python_loads_a_hinted_library():
    library = build("module", 'extern "C" int work() { return *filled(10, 42); }', "-fPIC",
                    "-shared", *link_flags())
    python = [sys.executable, "-c", f"import ctypes; print(ctypes.CDLL('{library}').work())"]
    done = run(*python)
    assert done.stdout == "42\n" and NOT_FIRST in done.stderr
    done = run(*python, env={"LD_PRELOAD": str(BUILD / "libmpdata-alloc.so.1")})
    assert (done.stdout, done.stderr) == ("42\n", "")


@pytest.mark.parametrize("options", [[], ["-static"]], ids=["dynamic", "static"])
def test_the_flags_link_a_c_program(options):
    Path("main.c").write_text("#include <stdlib.h>\nint main(void) { return !malloc(1); }")
    run("clang-22", "main.c", *options, *link_flags(*("--static" for _ in options)))
    assert run("./a.out").stderr == ""


def test_the_library_needs_only_libc_and_no_thread_local_storage():
    headers = run("readelf", "-dlW", BUILD / "libmpdata-alloc.so.1").stdout
    assert [line.split()[-1] for line in headers.splitlines()
            if "NEEDED" in line and "ld-linux" not in line] == ["[libc.so.6]"]
    assert "TLS" not in headers


@pytest.mark.parametrize("linker", ["bfd", "lld-22"])
def test_cmake_links_the_installed_target(installed, linker):
    """An allocator in a later archive must still be found, as the linker sees no malloc of ours."""
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.19)
        project(user CXX)
        find_package(mpdata REQUIRED)
        add_executable(stress {SOURCES}/stress.cpp)
        target_link_libraries(stress mpdata::alloc)
        add_executable(archived main.cpp)
        target_link_libraries(archived mpdata::alloc -l:libjemalloc_pic.a)
        file(GENERATE OUTPUT file CONTENT $<TARGET_FILE_NAME:mpdata::alloc>)""")
    Path("main.cpp").write_text("#include <cstdlib>\nint main() { return !malloc(1); }")
    run("cmake", f"-DCMAKE_PREFIX_PATH={installed}", f"-DCMAKE_CXX_COMPILER={CXX}",
        f"-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld={linker} -Wl,--as-needed", ".")
    run("cmake", "--build", ".")
    check_stress()
    assert " T mallctl" in run("nm", "archived").stdout
    assert Path("file").read_text() == "libmpdata-alloc.so.1"


def test_a_thread_may_allocate_while_dlopen_loads_the_library():
    early = build("early", """#include <pthread.h>
        pthread_t thread;
        __attribute__((constructor)) static void start() {
            pthread_create(&thread, nullptr, [](void *) { return operator new(1); }, nullptr);
            usleep(200000);
        }""", "-fPIC", "-shared")
    build("plugin", "", "-fPIC", "-shared", *link_flags(), early)
    Path("main.c").write_text("""#include <dlfcn.h>
        #include <pthread.h>
        int main(void) {
            void *block = 0;
            pthread_join(*(pthread_t *)dlsym(dlopen("./plugin", RTLD_NOW), "thread"), &block);
            return !block;
        }""")
    run("clang-22", "main.c")
    run("./a.out", timeout=60)


def test_a_library_that_ends_later_may_fork():
    library = build("late", """char *state;
        __attribute__((destructor)) static void end() {
            in_child([] { *state = 'c'; });
            CHECK(*state == 'a');
        }""", "-fPIC", "-shared")
    check_kept_apart(build("program", "extern char *state; int main() { state = filled(10, 'a'); }",
                           *link_flags(), library), 10, backed())


def test_a_nothrow_new_of_a_plug_in_fails_quietly_beside_a_static_runtime():
    build("plugin", 'extern "C" void *ask() { return operator new(SIZE_MAX / 2, nothrow); }',
          "-fPIC", "-shared")
    run(build("program", """#include <dlfcn.h>
        int main() {
            operator delete(operator new(1));
            CHECK(!((void *(*)())dlsym(dlopen("./plugin", RTLD_NOW), "ask"))());
        }""", "-static-libstdc++", "-rdynamic", *link_flags()))
