"""The public headers and the symbols of both libraries."""
import json
import re
import sys
from pathlib import Path

import pytest
from dumps import Dump
from support import BUILD, EXAMPLE, ROOT, merged, mpdata, run, summary, with_keys_of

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


def versions(library):
    return dict(name.split("@@") for name in defined_symbols("-D", library))


def test_the_shared_library_exports_the_baseline_each_in_the_node_of_its_release(first_release):
    released = versions(first_release / "libmpdata.so")
    assert set(released.values()) == {"MPDATA_1.0"}
    second = run("git", "-C", ROOT, "show",
                 "350afb5e5c8710b630f1a7a75fba65e33126c71d:cmake/libmpdata.map").stdout
    released = dict.fromkeys(re.findall(r"(mpd_\w+);", second), "MPDATA_1.1") | released
    assert versions(BUILD / "libmpdata.so") == {
        name: released.get(name, "MPDATA_1.2")
        for name in [*released, *re.findall(r"(?m)^function (\w+)", BASELINE)]}
    assert "[libmpdata.so.1]" in run("readelf", "-d", BUILD / "libmpdata.so").stdout


def test_a_program_built_against_the_first_release_runs_with_this_library(first_release, small):
    """That release's own command, which uses nearly all of its API."""
    objects = (first_release / "tools/CMakeFiles/mpdata.dir").rglob("*.o")
    run("cc", *objects, f"-L{first_release}", "-lmpdata", "-lz", "-liberty", "-o", "old")
    with_new = {"env": {"LD_LIBRARY_PATH": str(BUILD)}}
    assert run("./old", "--version", **with_new).stdout.startswith("mpdata 1.2.")
    # The first release itself reads no debug info with libdw from 0.189 on.
    assert (run("./old", "merge", *small.input, "--text", **with_new).stdout
            == mpdata("merge", *small.input, "--text").stdout)
    for command in (["merge", small.mpd, "--text"], ["show", small.mpd, "--memory"],
                    ["top", small.mpd, "--format=json"], ["diff", small.mpd, EXAMPLE],
                    ["export", small.mpd, "--format=folded"], ["verify", small.mpd],
                    ["match", EXAMPLE, ROOT / "tests/fuzz/calls.yaml", "--format=json"]):
        expected = run(first_release / "mpdata", *command).stdout
        actual = run("./old", *command, **with_new).stdout
        if "--format=json" in command:
            expected = json.loads(expected)
            actual = with_keys_of(expected, json.loads(actual))
        assert actual == expected != ""


@pytest.mark.parametrize("release", ["first_release", "second_release"])
def test_earlier_releases_read_files_with_figures(release, request, small):
    tool = request.getfixturevalue(release) / "mpdata"
    dump = Dump()  # without access counts, and long enough for its blocks to seem cold
    module = dump.module("gone.so")
    for address in range(1500):
        dump.context([dump.frame(module, address)], 10, live=10, held=10)
    Path("dump").write_bytes(bytes(dump))
    Path("uncounted.mpd").write_bytes(merged("dump"))
    Path("hot.mpd").write_bytes(merged("dump", small.mpd, "--use-hot-hints"))
    for path in small.mpd, ROOT / "tests/data/golden-figures.mpd", "hot.mpd", "uncounted.mpd":
        run(tool, "verify", path)
        shown = json.loads(run(tool, "show", "--format=json", path).stdout)["summary"]
        assert {item for item in summary(path).items() if item[1] is not None} <= shown.items()
        assert "section 'figure" in run(tool, "merge", path, "-o", "old.mpd").stderr
    assert (shown["contexts"], shown["cold_contexts"]) == (1500, 0)


def test_the_library_names_no_option_of_the_command():
    """Those in the command's help, that is; compilers' options are advice for any caller."""
    options = set(re.findall(r"--[a-z-]{3,}", mpdata("generate", "bash").stdout))
    strings = run("strings", BUILD / "libmpdata.so").stdout
    assert "--profiled-binary" in options
    assert options & set(re.findall(r"--[a-z-]{3,}", strings)) == set()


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
