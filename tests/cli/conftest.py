import collections
import os
import signal

import pytest
from support import (BUILD, CORPUS, FRAME_FLAGS, IS_CI, IS_QUICK, LLVM_RELEASES, ROOT, Profiled,
                     has_llvm, mpdata, run)


def pytest_configure():
    if IS_CI and not IS_QUICK and not has_llvm(22):
        raise pytest.UsageError("CI needs LLVM 22, against which most tests compare")
    if not IS_QUICK and not any(map(has_llvm, LLVM_RELEASES)):
        raise pytest.UsageError(f"the tests need one of the LLVM releases {LLVM_RELEASES}, such as "
                                "llvm-profdata-22; `scripts/test quick` needs none")


def pytest_terminal_summary(terminalreporter):
    if not IS_QUICK:
        found = [str(release) for release in LLVM_RELEASES if has_llvm(release)]
        terminalreporter.line(f"LLVM releases used: {', '.join(found)}")
    causes = collections.Counter(report.longrepr[2].removeprefix("Skipped: ")
                                 for report in terminalreporter.stats.get("skipped", []))
    for cause, count in sorted(causes.items()):
        terminalreporter.line(f"{count} skipped: {cause}")


@pytest.fixture(autouse=True, scope="session")
def default_signals():
    """Children inherit an ignored signal, as under nohup, but not a handler that does nothing."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGABRT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The corpus's small.cpp, profiled, with `mpd` its merged profile."""
    built = Profiled(tmp_path_factory.mktemp("small"))
    built.mpd = built.directory / "small.mpd"
    mpdata("merge", *built.input, "-o", built.mpd)
    return built


@pytest.fixture(scope="session")
def dso(tmp_path_factory):
    """A program that allocates in its own shared library, `library`."""
    directory = tmp_path_factory.mktemp("dso")
    library = directory / "libcatalog.so"
    run("clang++-22", *FRAME_FLAGS, "-g", "-fmemory-profile", "-fPIC", "-shared", "-Wl,--build-id",
        CORPUS / "dso" / "library.cpp", "-o", library)
    built = Profiled(directory, library, source=CORPUS / "dso" / "main.cpp")
    built.library = library
    return built


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an installation that was staged with DESTDIR and then moved."""
    top = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", "/opt/x", env={"DESTDIR": str(top / "stage")})
    return (top / "stage/opt/x").rename(top / "moved")


def build_release(top, commit, *targets, settings=()):
    """The build directory of a release, from the project's history."""
    if not (ROOT / ".git").exists():
        pytest.skip("this copy has no history from which to build an earlier release")
    archive = run("git", "-C", ROOT, "archive", commit, text=False).stdout
    run("tar", "-x", "-C", top, input=archive, text=False)
    run("cmake", "-S", top, "-B", top / "build", "-DCMAKE_BUILD_TYPE=None", *settings)
    run("cmake", "--build", top / "build", "--parallel", os.cpu_count(), "--target", *targets)
    return top / "build"


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    return build_release(tmp_path_factory.mktemp("release"),
                         "d4227901f6ac0c36fb684e6f9cf77d4c411e6ff8", "mpdata", "mpdata_shared")


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    return build_release(tmp_path_factory.mktemp("release"),
                         "350afb5e5c8710b630f1a7a75fba65e33126c71d", "mpdata",
                         settings=["-DMPDATA_ALLOCATOR=OFF", "-DMPDATA_LLVM_CONFIG=OFF"])
