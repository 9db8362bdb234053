"""Includes follow the table in docs/architecture.md."""
import re

import pytest
from support import ROOT

pytestmark = pytest.mark.unsanitized

MAY_USE = {
    "include": [],
    "format": [],
    "reader": ["format"],
    "summary": ["format"],
    "writer": ["format", "summary"],
    "matcher": ["format", "summary"],
    "tools": [],
    "examples": [],
}
SOURCES = [source for folder in MAY_USE for source in (ROOT / folder).rglob("*.[ch]")]


def includes(source):
    return re.findall(r'(?m)^# *include *["<](.*)[">]', source.read_text())


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_uses_only_what_it_may(folder):
    used = {found.resolve().relative_to(ROOT).parts[0]
            for source in (ROOT / folder).rglob("*.[ch]") for name in includes(source)
            for found in (source.parent / name, ROOT / name, ROOT / "include" / name)
            if found.exists()}
    assert used and used <= {folder, "include", *MAY_USE[folder]}


@pytest.mark.parametrize("pattern, folder", [
    (r"elfutils/.*|(g|lib)?elf\.h|dwarf\.h", "reader/symbolize"), (r"llvm(-c)?/.*", "tools/ir")])
def test_one_folder_knows_a_dependency(pattern, folder):
    users = {source.parent for source in SOURCES
             if any(re.fullmatch(pattern, name) for name in includes(source))}
    assert users == {ROOT / folder}
