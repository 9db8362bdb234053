"""Installing, packaging and depending on mpdata, all outside the checkout."""
import os
import re
import shutil
from pathlib import Path

import pytest
from support import (BUILD, CORPUS, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, ROOT, mpdata, mpdata_json,
                     need, run)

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


def copy_source(target):
    def is_made(folder, names):
        return [name for name in names if Path(folder) == ROOT and re.match(r"\.git$|build", name)]

    shutil.copytree(ROOT, target, ignore=is_made)


def test_the_main_job_runs_without_the_source(small, tmp_path):
    copy_source("source")
    run("cmake", "-S", "source", "-B", "source/build", "-DCMAKE_BUILD_TYPE=None",  # quick to build
        "-DMPDATA_PLUGIN=OFF")
    run("cmake", "--build", "source/build", *JOBS)
    run("cmake", "--install", "source/build", "--prefix", tmp_path / "prefix")
    shutil.rmtree("source")
    check_main_job(tmp_path / "prefix/bin/mpdata", small)


def test_the_main_job_runs_from_the_packages(package_prefix, small):
    check_main_job(package_prefix / "bin/mpdata", small)
    check_consumer(f"-DCMAKE_PREFIX_PATH={package_prefix}")


def test_the_packages_follow_debian(packages):
    def depends(name):
        field = run("dpkg-deb", "--field", packages[name], "Depends").stdout
        return {each.split()[0] for each in field.split(",")}

    assert depends("mpdata") == {"libc6", "libmd0", "libyaml-0-2", "libzstd1",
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
    for name in "build", "top":
        run("cc", installed / f"share/doc/mpdata/examples/{name}.c", *flags, "-o", name)
        lines = run(f"./{name}", "p.mpd", env={"LD_LIBRARY_PATH": str(directory.parent)}).stdout
    assert lines == "1048576 cold Shop::load at shop.cpp:23\n4096 warm Shop::serve at shop.cpp:42\n"
    assert lines == "".join("{bytes} {class} {function} at {file}:{line}\n".format(
        **row, **row["site"]) for row in mpdata_json("top", "p.mpd")["rows"])


def configure(*settings, **options):
    return run("cmake", "-S", ROOT, "-B", "build", "-DCMAKE_BUILD_TYPE=None", *settings, **options)


def parts(*settings):
    """The table with which CMake ends."""
    rows = re.findall(r"(?m)^--   MPDATA_(\w+) .* (yes|no)\b *(.*)$", configure(*settings).stdout)
    return {part: f"{is_built} {detail}".strip() for part, is_built, detail in rows}


def test_llvm_22_is_taken_unless_another_is_named():
    need("llvm-config-19")
    need("llvm-config-22")
    assert parts() == {"ALLOCATOR": "yes", "RECORDER": "yes",
                       "IR_READER": "yes LLVM 22", "PLUGIN": "yes LLVM 22",
                       "LLVM_DEMANGLER": "yes LLVM 22",
                       "LIBIBERTY": "yes puts GNU-licensed code into libmpdata"}
    older = parts("-DMPDATA_LLVM_CONFIG=llvm-config-19", "-DMPDATA_ALLOCATOR=OFF",
                  "-DMPDATA_IR_READER=REQUIRED")
    assert [older[part] for part in ("IR_READER", "PLUGIN", "ALLOCATOR")] == [
        "yes LLVM 19", "yes LLVM 19", "no switched off"]
    run("cmake", "--build", "build", *JOBS, "--target", "mpdata-ir")
    run("clang++-19", *FRAME_FLAGS, *DEBUG_FLAGS, "-S", "-emit-llvm", "-Xclang",
        "-disable-llvm-passes", CORPUS / "small.cpp", "-o", "small.ll")
    assert (run("build/mpdata-ir", "small.ll").stdout
            == run(BUILD / "mpdata-ir", "small.ll").stdout != "")


def test_an_llvm_that_does_not_fit_is_left_out_unless_it_is_required():
    for path in "llvm/llvm-c/IRReader.h", "llvm/libLLVM.so":
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).touch()
    config = Path("bin/llvm-config-99").resolve()
    config.parent.mkdir()
    config.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 || echo {Path.cwd()}/llvm\n')
    config.chmod(0o755)
    need("llvm-config-22")
    assert parts(f"-DCMAKE_PREFIX_PATH={Path.cwd()}")["PLUGIN"] == "yes LLVM 22"
    found = parts(f"-DMPDATA_LLVM_CONFIG={config}")
    for part in "IR_READER", "PLUGIN", "LLVM_DEMANGLER":
        assert found[part] == "no it does not build against LLVM 99"
        assert f"MPDATA_{part} is required, but it does not build" in configure(
            f"-DMPDATA_{part}=REQUIRED", status=1).stderr
        configure(f"-DMPDATA_{part}=ON")


def test_a_libiberty_of_ones_own_is_linked():
    Path("own.a").touch()
    configure(f"-DMPDATA_LIBIBERTY={Path.cwd()}/own.a", "-GNinja", "-DMPDATA_TOOLS=OFF")
    assert "own.a" in run("ninja", "-C", "build", "-t", "commands", "mpdata_shared").stdout


def test_the_static_command_merges_in_an_empty_root(small):
    """And without LLVM, C++ names are still demangled."""
    configure("-DMPDATA_STATIC=ON", "-DMPDATA_LLVM_DEMANGLER=OFF", "-DMPDATA_WERROR=ON")
    assert run("cmake", "--build", "build", *JOBS, "--target", "mpdata").stderr == ""
    Path("root").mkdir()
    for path in "build/mpdata", small.prog, small.raw:
        shutil.copy(path, "root")
    as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    inside = [*as_root, "/usr/sbin/chroot", "root", "/mpdata"]
    if as_root and run(*as_root, "true", status=None).returncode:
        pytest.skip("chroot is not permitted")
    run(*inside, "merge", small.raw.name, "--profiled-binary", "prog", "-o", "heap.mpd")
    top = ["top", "--full-names", "-n0"]
    assert run(*inside, *top, "heap.mpd").stdout.count("\n") > 5
    for path, name in (("root/heap.mpd", "ours"), (small.mpd, "usual")):
        mpdata("merge", path, "-o", f"{name}.memprofdata")
    assert Path("ours.memprofdata").read_bytes() == Path("usual.memprofdata").read_bytes()
    assert "makeBuffer(unsigned long)" in run("build/mpdata", *top, EXAMPLE).stdout


def test_find_package(installed):
    check_consumer(f"-DCMAKE_PREFIX_PATH={installed}")


def test_fetch_content(tmp_path):
    """And without libiberty, none of its code is in the library."""
    copy_source("source")
    git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ["init"], ["add", "."], ["commit", "-m", "all"], ["tag", "wanted"]:
        run(*git, *command)
    check_consumer(f"-DMPDATA_URL={(tmp_path / 'source').as_uri()}", "-DMPDATA_TAG=wanted",
                   "-DMPDATA_LIBIBERTY=OFF")
    assert "cplus_demangle" in run("nm", BUILD / "libmpdata.so").stdout
    assert "cplus_demangle" not in run("nm", "build/_deps/mpdata-build/libmpdata.so").stdout
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix")
    assert not Path("prefix").exists() and not Path("build/_deps/mpdata-build/mpdata").exists()
