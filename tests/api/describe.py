#!/usr/bin/python3
"""Prints the public API, a fact on each line: prototypes, enum values, layouts and macros.

To accept a change: tests/api/describe.py > tests/api/baseline.txt
"""
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

INCLUDE = Path(__file__).resolve().parents[2] / "include"
CLANG = ["clang-22", "-std=c11", f"-I{INCLUDE}", "-xc", "-"]
PRELUDE = "#include <mpdata/mpdata.h>\n#include <stdio.h>\n"


def clang(source: str, *flags: str) -> str:
    return subprocess.check_output([*CLANG, *flags], input=source, text=True)


def printing(fact: str, *values: str) -> str:
    """A C statement that prints `fact`, each {} replaced by the value of an expression."""
    arguments = "".join(f", (long long){value}" for value in values)
    return f'printf("{fact.replace("{}", "%lld")}\\n"{arguments});\n'


def statements(node: dict[str, Any]) -> Iterator[str]:
    name, kind = node["name"], node["kind"]
    members = [(member["name"], member["type"]["qualType"]) for member in node.get("inner", [])
               if member["kind"] in ("FieldDecl", "EnumConstantDecl")]
    if kind == "FunctionDecl":
        yield printing(f"function {name}: {node['type']['qualType']}")
    elif kind == "TypedefDecl" and "(" in node["type"]["qualType"]:
        yield printing(f"callback {name}: {node['type']['qualType']}")
    elif kind == "EnumDecl":
        for member, _ in members:
            yield printing(f"enum {name}: {member} = {{}}", member)
    elif kind == "RecordDecl" and members:
        yield printing(f"struct {name}: {{}} bytes", f"sizeof({name})")
        for member, spelling in members:
            yield printing(f"field {name}.{member}: {spelling}, {{}} bytes at {{}}",
                           f"sizeof((({name} *)0)->{member})", f"offsetof({name}, {member})")


def declarations() -> str:
    tree = json.loads(clang(PRELUDE, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    ours = [node for node in tree["inner"] if node.get("name", "").startswith("mpd_")]
    ours.sort(key=lambda node: str(node["name"]))
    body = "".join(statement for node in ours for statement in statements(node))
    with tempfile.TemporaryDirectory() as directory:
        program = f"{directory}/describe"
        clang(f"{PRELUDE}int main(void) {{\n{body}}}\n", "-o", program)
        return subprocess.check_output([program], text=True)


def macros() -> str:
    found = re.findall(r"(?m)^#define (MPD_(?!VERSION_)\w+) *(.*)$", clang(PRELUDE, "-E", "-dM"))
    return "".join(f"macro {name}: {value.replace(' ', '')}\n" for name, value in sorted(found))


if __name__ == "__main__":
    print(declarations() + macros(), end="")
