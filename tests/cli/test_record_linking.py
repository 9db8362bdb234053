"""mpdata record in each way that a C++ program is linked, loaded and forked. The program is the
allocator's stress test. `bench/run record-linking` runs the whole matrix, and CI a part of it."""
import functools
import os
from pathlib import Path

import pytest
from allocator_support import SOURCES
from record_support import contexts, functions_of, recorded
from support import BUILD, mpdata_json, run

pytestmark = pytest.mark.unsanitized

CXX = "clang++-22"
HIDE = "-Wl,--version-script=hide.map"
PRIVATE_RUNTIME = "-static-libstdc++ -Wl,--exclude-libs,ALL"
ALLOCATOR = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lmpdata-alloc"]
IS_WHOLE = bool(os.environ.get("MPDATA_WHOLE_MATRIX"))

# Without libmpdata-alloc, each hinted form of new stands for the plain one.
PLAIN_HINTS = "#include <new>\nenum class __hot_cold_t : unsigned char {};\n" + "".join(
    f"void *operator new{array}(std::size_t n{parameters}, __hot_cold_t) "
    f"{{ return operator new{array}(n{arguments}); }}\n"
    for array in ("", "[]")
    for parameters, arguments in [
        ("", ""), (", std::align_val_t a", ", a"), (", const std::nothrow_t &t", ", t"),
        (", std::align_val_t a, const std::nothrow_t &t", ", a, t")])


def ways(usual, others):
    return pytest.mark.parametrize("options", usual + (others if IS_WHOLE else []))


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    directory = tmp_path_factory.mktemp("objects")
    (directory / "plain.cpp").write_text(PLAIN_HINTS)

    @functools.cache
    def compile_once(name, *options):
        path = directory / f"{len(list(directory.iterdir()))}.o"
        source = (directory if name == "plain.cpp" else SOURCES) / name
        run(CXX, "-O1", "-g", "-fno-builtin", "-fPIC", *options, "-c", source, "-o", path)
        return path

    return compile_once


@pytest.fixture(params=["plain", "libmpdata-alloc"] if IS_WHOLE else ["plain"])
def link(request, compiled):
    Path("hide.map").write_text("{ global: stress; local: *; };")

    def link_stress(options, *more, output="stress"):
        library = [option for option in options.split() if option.startswith("-stdlib")]
        hints = [compiled("plain.cpp")] if request.param == "plain" else ALLOCATOR
        run(CXX, compiled("stress.cpp", *library), *hints, *more, *options.split(), "-o", output)

    return link_stress


def check_stress(sees_blocks=True, **env):
    for mode in ("threads", "fork", "daemon") if IS_WHOLE else ("fork",):
        done = recorded("env", *(f"{name}={value}" for name, value in env.items()), "./stress",
                        mode, options=["--wait"], timeout=120)
        assert done.stdout == "checked\n" and "warning" not in done.stderr, (mode, done.stderr)
        total = mpdata_json("top", "-n", "1", "--focus", "exchange", "out.mpd")["total"]
        if sees_blocks:
            # A daemon frees what its parent had, and that stays live in the parent.
            assert total["allocations"] >= 6000 and (total["live_bytes"] == 0 or mode == "daemon")


@ways(["", "-static-libstdc++", "-ljemalloc", "-ltcmalloc_minimal"],
      [HIDE, f"-static-libstdc++ {HIDE}", "-no-pie", "-static-libstdc++ -ljemalloc",
       "-stdlib=libc++", "-stdlib=libc++ -static-libstdc++", "-fuse-ld=bfd", "-fuse-ld=gold",
       "-fuse-ld=lld"])
def test_stress(link, options):
    link(options)
    check_stress()


@pytest.mark.parametrize("options", ["-static-libstdc++", "-ljemalloc"])
def test_stress_with_hints(compiled, options):
    run(CXX, compiled("stress.cpp"), *ALLOCATOR, options, "-o", "stress")
    check_stress()


@ways(["libjemalloc.so.2"], ["libtcmalloc_minimal.so.4"])
def test_stress_with_a_preloaded_allocator(link, options):
    link("")
    check_stress(LD_PRELOAD=options)


@ways([""], [f"{PRIVATE_RUNTIME} {HIDE}", "deepbind"])
def test_stress_loaded_from_c(link, options):
    """With RTLD_DEEPBIND, a library's calls go straight to the C library."""
    is_deep = options == "deepbind"
    link("" if is_deep else options, "-shared", output="stress.so")
    run("clang-22", "-D_GNU_SOURCE", SOURCES / "host.c", "-o", "stress")
    check_stress(not is_deep, **({"DEEPBIND": 1} if is_deep else {}))


@ways([""], ["-static-libstdc++", f"-static-libstdc++ {HIDE}"])
def test_stress_with_its_own_operators(link, compiled, options):
    link(options, compiled("own_operators.cpp"))
    check_stress(OWN_OPERATORS=1)


@ways([""], ["-DPOSIX_MEMALIGN", "-DPOOL"])
def test_stress_with_its_own_operators_in_a_library(link, compiled, options):
    run(CXX, "-shared", compiled("own_operators.cpp", *options.split()), "-o", "own.so")
    link("", Path("own.so").resolve())
    check_stress(options != "-DPOOL", OWN_OPERATORS=1)


@ways(["", "-ljemalloc"], ["-ltcmalloc_minimal", "-static-libstdc++"])
def test_a_new_handler_runs_and_may_find_memory(options):
    Path("main.cpp").write_text("""#include <new>
        #include <sys/resource.h>
        int calls;
        void limit(rlim_t size) { rlimit l = {size, RLIM_INFINITY}; setrlimit(RLIMIT_AS, &l); }
        int main() {
            limit(500 << 20);
            std::set_new_handler([] { if (++calls == 2) limit(RLIM_INFINITY); });
            return !new char[1 << 30] || calls != 2;
        }""")
    run(CXX, "-g", "main.cpp", *options.split())
    recorded("./a.out")
    [row] = [row for row in contexts() if row["bytes"] >= 1 << 30]
    assert row["allocations"] == 1 and "main" in functions_of(row)


def test_a_plug_in_of_a_c_program_keeps_its_own_operators():
    Path("plugin.cpp").write_text("""#include <cstddef>
        static char pool[8];
        void *operator new(size_t) { return pool; }
        extern "C" int stress(const char *) { return new char != pool; }""")
    run("g++", "-fPIC", "-shared", "plugin.cpp", "-o", "stress.so")
    run("gcc", "-D_GNU_SOURCE", SOURCES / "host.c", "-o", "host")
    recorded("./host", "")
