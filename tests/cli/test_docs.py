"""The documentation works as written.

The ```sh blocks of a page run in order, with `bash -e`, in one fresh directory. It holds copies of
examples/ and bench/corpus/, the corpus's small.cpp and idle.h, `prog` (small.cpp,
instrumented), its profile as run.memprofraw, and small.mpd. mpdata and its
library are installed. Other blocks are not run.
"""
import os
import re
import shutil
from pathlib import Path

import pytest
from support import CORPUS, ROOT, run

pytestmark = pytest.mark.unsanitized

README = ROOT / "README.md"
MANUAL = [README, *sorted(ROOT.glob("docs/*.md"))]
PAGES = MANUAL + [page for folder in ("spec", "bench", "examples", "tests")
                  for page in sorted((ROOT / folder).rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
RUN_BY_CI = re.compile(r"^ *(scripts/(?:demo|test))(?: quick)? *(?:#.*)?$", re.MULTILINE)


def name_of(page):
    return str(page.relative_to(ROOT))


def commands(page):
    blocks = BLOCK.findall(page.read_text())
    return "".join(re.sub(f"(?m)^{indent}", "", text) for indent, kind, text in blocks
                   if kind == "sh")


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ +(.*)$", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in MANUAL if page.exists() and commands(page)],
                         ids=name_of)
def test_commands_run(page, small, installed):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(CORPUS, "bench/corpus")
    for file in (CORPUS / "small.cpp", CORPUS / "idle.h", small.prog,
                 small.raw, small.mpd):
        shutil.copy(file, ".")
    script = RUN_BY_CI.sub("", commands(page)) if page == README else commands(page)
    [pkgconfig] = installed.glob("lib*/**/pkgconfig")
    run("bash", "-e", "-o", "pipefail", "-x", "-c", script, errors="replace",
        env={"PATH": f"{installed}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": str(pkgconfig),
             "LD_LIBRARY_PATH": str(pkgconfig.parent)})


def test_ci_runs_the_scripts_of_the_readme():
    shown = set(RUN_BY_CI.findall(commands(README)))
    assert shown == {"scripts/demo", "scripts/test"}
    assert shown <= set(RUN_BY_CI.findall((ROOT / ".ci" / "run").read_text()))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\(([^):\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    listed = {Path(link) for link in re.findall(r"\]\((docs/[^)#]+\.md)", README.read_text())}
    assert listed == {page.relative_to(ROOT) for page in MANUAL[1:]}
