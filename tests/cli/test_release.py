"""Installing, packaging and depending on mpdata, all outside the checkout.

The clone and FetchContent tests see the last commit, not the working tree.
"""
import os
import shutil
from pathlib import Path

import pytest
from support import (BUILD, CORPUS, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, ROOT, mpdata, mpdata_json,
                     run)

pytestmark = pytest.mark.unsanitized

VERSIONED = "libmpdata.so.1"
JOBS = ["--parallel", os.cpu_count()]


def found(prefix, pattern):
    [path] = prefix.glob(pattern)
    return path


def check_main_job(tool, small):
    """From a raw profile to hints in the compiler's output, and the IR reader too."""
    run(tool, "merge", *small.input, "-o", "heap.mpd")
    assert Path("heap.mpd").read_bytes() == small.mpd.read_bytes()
    run(tool, "verify", "heap.mpd")
    assert "Total contexts" in run(tool, "show", "--summary", "heap.mpd").stdout
    run(tool, "merge", "heap.mpd", "-o", "heap.memprofdata")
    compile_to_ir = ["clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, "-S", "-emit-llvm",
                     CORPUS / "small.cpp"]
    assert '"memprof"=' in run(*compile_to_ir, "-fmemory-profile-use=heap.memprofdata",
                               "-o", "-").stdout
    run(*compile_to_ir, "-Xclang", "-disable-llvm-passes", "-o", "small.ll")
    match = ["match", "heap.mpd", "small.ll"]
    assert run(tool, *match).stdout == mpdata(*match).stdout


def check_lookup(program, shared, **options):
    assert "bytes, stack ids" in run(program, EXAMPLE, "_Z10makeBufferm", **options).stdout
    assert (VERSIONED in run("readelf", "-d", program).stdout) == shared


def check_consumer(*settings):
    shutil.copytree(ROOT / "tests" / "consumer", "consumer")
    shutil.copy(ROOT / "examples" / "lookup.c", "consumer")
    run("cmake", "-S", "consumer", "-B", "build", *settings)
    run("cmake", "--build", "build", *JOBS)
    check_lookup("build/lookup_shared", shared=True)
    check_lookup("build/lookup_static", shared=False)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", directory)
    return {path.name.split("_")[0]: path for path in directory.glob("*.deb")}


@pytest.fixture
def package_prefix(packages, tmp_path):
    """Only CI's machine is ours to change; elsewhere the packages are unpacked."""
    if os.geteuid() == 0 and os.environ.get("CI"):
        try:
            run("dpkg", "--install", *packages.values())
            assert VERSIONED in run("/sbin/ldconfig", "-p").stdout
            yield Path("/usr")
        finally:
            run("dpkg", "--purge", *packages)
        assert not Path("/usr/bin/mpdata").exists()
    else:
        for package in packages.values():
            run("dpkg-deb", "--extract", package, "root")
        yield tmp_path / "root/usr"


def test_a_moved_installation_is_complete_and_works(installed, small):
    for pattern in (f"lib*/**/{VERSIONED}", "share/man/man1/mpdata.1", "share/doc/mpdata/README.md",
                    "share/doc/mpdata/docs/library.md", "share/doc/mpdata/spec/matching.md",
                    "share/bash-completion/completions/mpdata", "share/zsh/site-functions/_mpdata",
                    "share/fish/vendor_completions.d/mpdata.fish",
                    *(f"share/doc/mpdata/notices/{name}" for name in (
                        "xxhash.txt", "libiberty.txt", "llvm.txt", "LGPL-2.1"))):
        assert found(installed, pattern).stat().st_size > 0
    check_main_job(installed / "bin/mpdata", small)


def test_the_main_job_runs_from_a_clone(small, tmp_path):
    run("git", "clone", "--quiet", ROOT.as_uri(), "clone")
    run("cmake", "-S", "clone", "-B", "clone/build", "-DCMAKE_BUILD_TYPE=None")  # quick to compile
    run("cmake", "--build", "clone/build", *JOBS)
    run("cmake", "--install", "clone/build", "--prefix", tmp_path / "prefix")
    shutil.rmtree("clone")
    check_main_job(tmp_path / "prefix/bin/mpdata", small)


def test_the_main_job_runs_from_the_packages(package_prefix, small):
    check_main_job(package_prefix / "bin/mpdata", small)
    check_consumer(f"-DCMAKE_PREFIX_PATH={package_prefix}")


def test_the_packages_follow_debian(packages):
    def depends(name):
        field = run("dpkg-deb", "--field", packages[name], "Depends").stdout
        return {each.split()[0] for each in field.split(",")}

    assert depends("mpdata") == {"libc6", "libelf1", "libmd0", "libyaml-0-2", "libzstd1",
                                 "zlib1g"}
    assert depends("mpdata-ir") == {"libc6", "libllvm22", "libstdc++6", "mpdata"}
    contents = run("dpkg-deb", "--contents", packages["mpdata"]).stdout
    assert "/usr/share/man/man1/mpdata.1.gz" in contents
    assert "/usr/share/zsh/vendor-completions/_mpdata" in contents


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "static"])
def test_pkg_config(installed, shared):
    directory = found(installed, "lib*/**/pkgconfig")
    query, link = ([], []) if shared else (["--static"], ["-static"])
    flags = run("pkg-config", "--cflags", "--libs", *query, "mpdata",
                env={"PKG_CONFIG_LIBDIR": str(directory)}).stdout.split()
    run("cc", installed / "share/doc/mpdata/examples/lookup.c", *link, *flags, "-o", "lookup")
    check_lookup("./lookup", shared, env={"LD_LIBRARY_PATH": str(directory.parent)})


def test_a_program_outside_the_tree_builds_a_profile_and_prints_the_rows_of_top(installed):
    directory = found(installed, "lib*/**/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "mpdata",
                env={"PKG_CONFIG_LIBDIR": str(directory)}).stdout.split()
    run("cc", installed / "share/doc/mpdata/examples/build.c", *flags, "-o", "build")
    lines = run("./build", "p.mpd", env={"LD_LIBRARY_PATH": str(directory.parent)}).stdout
    assert lines == "1048576 cold Shop::load at shop.cpp:23\n4096 warm Shop::serve at shop.cpp:42\n"
    assert lines == "".join("{bytes} {class} {function} at {file}:{line}\n".format(
        **row, **row["site"]) for row in mpdata_json("top", "p.mpd")["rows"])


def test_an_llvm_that_does_not_fit_is_left_out_with_a_message():
    """And without one, C++ names are still demangled."""
    result = run("cmake", "-S", ROOT, "-B", "build", "-DCMAKE_BUILD_TYPE=None",
                 f"-DMPDATA_LLVM_INCLUDE_DIR={Path.cwd()}")
    assert "mpdata-ir cannot be built against" in result.stdout
    assert "No usable LLVM headers" in result.stdout
    run("cmake", "--build", "build", *JOBS)
    assert not Path("build/mpdata-ir").exists()
    assert "makeBuffer(unsigned long)" in run("build/mpdata", "top", "--full-names", EXAMPLE).stdout


def test_find_package(installed):
    check_consumer(f"-DCMAKE_PREFIX_PATH={installed}")


def test_fetch_content(tmp_path):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
    check_consumer(f"-DMPDATA_URL={ROOT.as_uri()}", f"-DMPDATA_TAG={commit}")
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix")
    assert not Path("prefix").exists() and not Path("build/_deps/mpdata-build/mpdata").exists()
