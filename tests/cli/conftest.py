import pytest
from support import BUILD, CORPUS, FRAME_FLAGS, Profiled, mpdata, run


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
