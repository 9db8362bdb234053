"""The tree follows the table in docs/architecture.md."""
import graphlib
import re

import pytest
from support import ROOT

pytestmark = pytest.mark.unsanitized

MAY_USE = {
    "include": [],
    "base": [],
    "format": ["base"],
    "pgo": ["base", "format"],
    "reader": ["base", "format", "pgo"],
    "merge": ["base", "format", "pgo", "reader"],
    "sample": ["base", "format", "pgo", "reader", "writer"],
    "summary": ["base", "format"],
    "writer": ["base", "format", "pgo", "summary"],
    "matcher": ["base", "format", "summary"],
    "tools": ["base", "recorder"],
    "allocator": [],
    "recorder": ["base", "format"],
    "examples": [],
}
SUBFOLDERS = {
    "pgo": {"order", "read", "write"},
    "reader": {"correlate", "llvm", "mpd", "raw", "record", "symbolize", "yaml"},
    "reader/symbolize": {"dwarf", "types"},
    "writer": {"export", "llvm", "mpd", "tune", "yaml"},
    "summary": {"names"},
    "allocator": {"entry", "heap", "link", "paging"},
    "recorder": {"access", "entry", "shared", "tables", "unwind", "watch"},
    "matcher": {"audit", "program", "salvage"},
    "tools": {"cli", "commands", "ir", "own-strings", "page", "plugin", "text", "view"},
}


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")]


SOURCES = [source for folder in MAY_USE for source in sources(folder)]


def includes(source):
    return re.findall(r'(?m)^# *include *["<](.*)[">]', source.read_text())


def own_includes(source):
    return {found.resolve().relative_to(ROOT) for name in includes(source)
            for found in (source.parent / name, ROOT / name, ROOT / "include" / name)
            if found.is_file() and found.resolve().is_relative_to(ROOT)}


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_uses_only_what_it_may(folder):
    used = {found.parts[0] for source in sources(folder) for found in own_includes(source)}
    assert used and used <= {folder, "include", *MAY_USE[folder]}


@pytest.mark.parametrize("folder", SUBFOLDERS)
def test_a_folder_has_its_subfolders(folder):
    assert {path.name for path in (ROOT / folder).iterdir() if path.is_dir()} == SUBFOLDERS[folder]


def test_the_top_of_tools_holds_only_main():
    assert [path.name for path in (ROOT / "tools").glob("*.[ch]")] == ["main.c"]


def test_base_knows_nothing_of_profiles():
    public = {found.name for source in sources("base") for found in own_includes(source)
              if found.parts[0] == "include"}
    assert public == {"base.h", "text.h"}


def test_no_files_include_each_other_in_a_circle():
    """A source file and its header count as one."""
    uses = {}
    for source in SOURCES:
        part = source.relative_to(ROOT).with_suffix("")
        uses.setdefault(part, set()).update(
            {found.with_suffix("") for found in own_includes(source)} - {part})
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) == len(uses)


def test_types_lie_between_the_unit_reader_and_the_frames():
    """The types read entries through unit_reader.h, which must know nothing of them."""
    folder = ROOT.joinpath("reader", "symbolize")

    def used_by(paths):
        return {str(found.relative_to("reader/symbolize")) for path in paths
                for found in own_includes(path) if found.is_relative_to("reader/symbolize")}

    outside = {name for name in used_by(sources(folder / "types")) if not name.startswith("types/")}
    assert outside == {"unit_reader.h"}
    beneath = [*folder.glob("unit_reader.*"), folder / "split_units.c", *sources(folder / "dwarf")]
    assert {name for name in used_by(beneath) if re.match(r"types/|unit\.h", name)} == set()


def test_no_struct_is_defined_twice():
    names = [name for source in SOURCES
             for name in re.findall(r"(?m)^(?:typedef )?struct (mpd_\w+) \{", source.read_text())]
    assert "mpd_module" in names
    assert {name for name in names if names.count(name) > 1} == set()


@pytest.mark.parametrize("pattern, folder", [
    (r"(g|lib)?elf\.h", "reader/symbolize"), (r"llvm-c/.*", "tools/ir"),
    (r"(llvm/Demangle|libiberty)/.*", "summary/names"),
    (r"llvm/(?!Demangle|Config).*", "tools/plugin"),
    (r"yaml\.h", "reader/yaml")])
def test_one_folder_knows_a_dependency(pattern, folder):
    users = [source for source in SOURCES
             if any(re.fullmatch(pattern, name) for name in includes(source))]
    assert users and all(source.is_relative_to(ROOT / folder) for source in users)
