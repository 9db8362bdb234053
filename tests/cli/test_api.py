"""The public headers and the symbols of both libraries."""
import re
import sys

import pytest
from support import BUILD, ROOT, run

pytestmark = pytest.mark.unsanitized

HEADERS = sorted((ROOT / "include" / "mpdata").glob("*.h"))
BASELINE = (ROOT / "tests" / "api" / "baseline.txt").read_text()
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror",
          f"-I{ROOT / 'include'}"]


def defined_symbols(*arguments):
    listing = run("nm", "--defined-only", "--extern-only", *arguments).stdout
    return set(re.findall(r"(?m)^\w+ [^A] (\S+)$", listing))


def test_the_api_equals_the_baseline():
    described = run(sys.executable, ROOT / "tests" / "api" / "describe.py").stdout
    assert described.splitlines() == BASELINE.splitlines(), "see docs/library.md on compatibility"


def test_the_shared_library_exports_the_baseline_with_versions():
    exported = dict(name.split("@@") for name in defined_symbols("-D", BUILD / "libmpdata.so"))
    assert set(exported) == set(re.findall(r"(?m)^function (\w+)", BASELINE))
    assert all(version.startswith("MPDATA_1.") for version in exported.values())
    assert "[libmpdata.so.1]" in run("readelf", "-d", BUILD / "libmpdata.so").stdout


def test_the_static_library_defines_only_prefixed_names():
    names = defined_symbols(BUILD / "libmpdata.a")
    assert "mpd_merge" in names
    assert [name for name in names if not name.startswith("mpd_")] == []


def test_structs_that_grow_end_without_padding():
    """A later field could land in the padding, which an older caller leaves uninitialised."""
    growing = re.findall(r"(?m)^field (\w+)\.size: size_t, 8 bytes at 0$", BASELINE)
    assert "mpd_read_options" in growing
    for name in growing:
        size, offset = re.findall(rf"(?m)^field {name}\..*, (\d+) bytes at (\d+)$", BASELINE)[-1]
        assert f"struct {name}: {int(size) + int(offset)} bytes" in BASELINE


def test_one_header_includes_the_others():
    included = re.findall(r"<mpdata/(\S+)>", (ROOT / "include/mpdata/mpdata.h").read_text())
    assert {*included, "mpdata.h"} == {header.name for header in HEADERS}


@pytest.mark.parametrize("compiler, standard, suffix", [
    ("gcc", "c11", ".c"), ("clang-22", "c11", ".c"),
    ("g++", "c++11", ".cpp"), ("clang++-22", "c++20", ".cpp")])
def test_each_header_compiles_alone(tmp_path, compiler, standard, suffix):
    for header in HEADERS:
        macros = re.findall(r"#define (MPD_\w+)_INIT", header.read_text())
        uses = "".join(f"{name.lower()} a_{name} = {name}_INIT;\n" for name in macros)
        source = tmp_path / (header.stem + suffix)
        source.write_text(f"#include <mpdata/{header.name}>\n" * 2 + uses)
    run(compiler, f"-std={standard}", *STRICT, "-fsyntax-only", *tmp_path.iterdir())


def test_cpp_links_with_the_library():
    source = '#include <mpdata/mpdata.h>\nint main() { printf("%s", mpd_class_name(MPD_COLD)); }\n'
    run("g++", *STRICT, "-xc++", "-", f"-L{BUILD}", "-lmpdata", "-o", "prog", input=source)
    assert run("sh", "-c", "./prog", env={"LD_LIBRARY_PATH": str(BUILD)}).stdout.lower() == "cold"
