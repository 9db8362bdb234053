"""The flags in CMake, autotools and Meson, and through ccache."""
import os
from pathlib import Path

import pytest
from hint_support import DIRECT, MAIN, UNTOUCHED, Hinted, flags, tally_of, write
from support import mpdata, need, record, run

pytestmark = pytest.mark.unsanitized

CLANG = {"CC": "clang-22", "CXX": "clang++-22", "AR": "llvm-ar-22", "NM": "llvm-nm-22",
         "RANLIB": "llvm-ranlib-22"}


def write_project():
    """100,000 cold bytes through a static library, and 5,000 in a shared one."""
    write(DIRECT, "library.cpp")
    Path("shared.cpp").write_text("void *volatile table; void fill() { table = new char[5000]; }")
    Path("p.cpp").write_text("""char *make(int); void use(char *); extern void *volatile kept;
        void fill();
        #define CALL [[gnu::noinline]]
        #define MAKE make""" + MAIN.replace("busy();", "busy(); fill();"))


with_each_runtime = pytest.mark.parametrize("runtime", [[], ["--record"]], ids=["llvm", "record"])


def take_through_both_builds(build, binaries, runtime):
    """`build` gets a new directory and the variables to configure with, and returns its log."""
    def variables(*steps):
        compiling, linking = (mpdata("flags", *step).stdout.strip() for step in steps)
        return {**CLANG, "CFLAGS": f"-O2 {compiling}", "CXXFLAGS": f"-O2 {compiling}",
                "LDFLAGS": linking}

    build("profiled", variables(["instrument", *runtime], ["instrument", *runtime]))
    if runtime:
        mpdata("record", *UNTOUCHED, "-o", "p.mpd", "profiled/p")
    else:
        mpdata("merge", record(Path("profiled/p").resolve(), "raw"), "--binary-dir",
               f"profiled/{binaries}", *UNTOUCHED, "-o", "p.mpd")
    mpdata("merge", "p.mpd", "--tune", "-o", "p.memprofdata")
    log = build("hinted", variables(["compile", "p.memprofdata", "--audit"], ["link", "--audit"]))
    assert tally_of("hinted/p") == 105000
    assert "warning:" not in log and "no hint can arrive" not in log
    assert mpdata("audit", "p.mpd", "-", "--min-hinted", 100, input=log).stderr == ""


@with_each_runtime
def test_autotools_with_libtool(runtime):
    def build(directory, variables):
        os.mkdir(directory)
        run("sh", "../configure", cwd=directory, env=variables)
        done = run("make", cwd=directory)
        return done.stdout + done.stderr

    need("libtoolize")
    write_project()
    Path("configure.ac").write_text("AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CXX\n"
                                    "LT_INIT\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
    Path("Makefile.am").write_text("""lib_LTLIBRARIES = libshared.la
libshared_la_SOURCES = shared.cpp
noinst_LTLIBRARIES = libstatic.la
libstatic_la_SOURCES = library.cpp
bin_PROGRAMS = p
p_SOURCES = p.cpp
p_LDADD = libshared.la libstatic.la
""")
    run("autoreconf", "--install")
    take_through_both_builds(build, ".libs", runtime)


@with_each_runtime
def test_meson(runtime):
    def build(directory, variables):
        options = [] if runtime else ["-Db_lundef=false"]
        run("meson", "setup", directory, "--buildtype=plain", *options, env=variables)
        return run("ninja", "-C", directory).stdout

    write_project()
    Path("meson.build").write_text("""project('p', 'c', 'cpp', default_options: ['werror=true'])
        executable('p', 'p.cpp', link_with: [static_library('static', 'library.cpp'),
                                             shared_library('shared', 'shared.cpp')])""")
    take_through_both_builds(build, ".", runtime)


@pytest.mark.parametrize("setting", [{}, {"CCACHE_NODIRECT": "1", "CCACHE_COMPILERCHECK": "none"}],
                         ids=["direct", "preprocessed"])
def test_ccache_follows_the_content_of_the_profile(setting):
    """The flags are asked for once, as when a build is configured."""
    def cold_bytes(lifetime):
        mpdata("merge", "p.mpd", "--tune", "--ave-lifetime-cold-threshold", lifetime, "-o",
               "p.memprofdata")
        for name in "p.cpp", "p.memprofdata":
            os.utime(name, (1e9, 1e9))
        run(*compiler, env=env)
        run("clang++-22", "p.o", *flags("link"), "-o", "hinted")
        return tally_of("./hinted")

    Hinted(write("int main() { kept = new char[7000]; }"))
    compiler = ["ccache", "clang++-22", "-O2", *flags("compile", "p.memprofdata"), "-MD", "-c",
                "p.cpp"]
    env = {"CCACHE_DIR": str(Path("cache").resolve()), "CCACHE_SLOPPINESS": "include_file_ctime",
           **setting}
    assert [cold_bytes(lifetime) for lifetime in (0, 100, 0)] == [7000, 0, 7000]
    figures = dict(line.split() for line in run("ccache", "--print-stats", env=env).stdout
                   .splitlines())
    assert int(figures["direct_cache_hit"]) + int(figures["preprocessed_cache_hit"]) == 1


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_rebuilds_when_the_profile_changes(installed, generator, monkeypatch):
    def hinted_bytes():
        run("cmake", "--build", "b", "--target", "hinted")
        tally_of("b/hinted")
        return Path("tally").read_text().splitlines()[0]

    monkeypatch.setenv("CCACHE_DIR", str(Path("cache").resolve()))
    write(DIRECT, "library.cpp")
    Path("by_gcc.c").write_text("int unused;")
    Path("p.cpp").write_text("""char *make(int); void use(char *); extern void *volatile kept;
        #define CALL [[gnu::noinline]]
        #define MAKE make""" + MAIN)
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
        project(p C CXX)
        find_package(mpdata REQUIRED)
        foreach(name profiled hinted)
          add_library(${name}_library library.cpp)
          add_executable(${name} p.cpp by_gcc.c)
          target_link_libraries(${name} ${name}_library)
        endforeach()
        mpdata_instrument(profiled_library)
        mpdata_instrument(profiled)
        mpdata_optimize(hinted_library PROFILE p.mpd)
        mpdata_optimize(hinted PROFILE p.mpd)""")
    run("cmake", "-B", "b", "-G", generator, "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
        env={"CC": "gcc", "CXX": "clang++-22"})
    run("cmake", "--build", "b", "--target", "profiled")
    merge = ["merge", record(Path("b/profiled").resolve(), "raw"), "--profiled-binary",
             "b/profiled"]
    mpdata(*merge, "-o", "p.mpd")
    assert hinted_bytes() == "hint 128: 100320 bytes"
    mpdata(*merge, *UNTOUCHED, "-o", "p.mpd")
    assert hinted_bytes() == "hint 1: 100000 bytes"


def test_cmake_links_a_static_program(installed):
    Hinted(write(DIRECT + MAIN))
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
        project(p CXX)
        find_package(mpdata REQUIRED)
        add_executable(hinted p.cpp)
        target_link_options(hinted PRIVATE -static-pie)
        mpdata_optimize(hinted PROFILE p.mpd STATIC)""")
    run("cmake", "-B", "b", "-DCMAKE_CXX_FLAGS=-O2", f"-DCMAKE_PREFIX_PATH={installed}",
        env={"CXX": "clang++-22"})
    run("cmake", "--build", "b")
    assert "NEEDED" not in run("readelf", "--dynamic", "b/hinted").stdout
    assert tally_of("b/hinted") == 100000
    assert "ordinary memory" not in Path("tally").read_text()
