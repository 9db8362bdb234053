"""The man page, and the completions as a user meets them: by pressing Tab."""
import os
import pty
import re
from pathlib import Path

import pytest
from support import mpdata, run

TYPED = {
    "mer\t": "merge",
    "merge --profiled-b\t": "merge --profiled-binary",
    "merge --format ya\t": "merge --format yaml",
    "merge --format=ya\t": "merge --format=yaml",
    "merge -o hea\t": "merge -o heap.mpd",
    "merge --profiled-binary=hea\t": "merge --profiled-binary=heap.mpd",
    "show hea\t": "show heap.mpd",
    "show heap.mpd --summa\t": "show heap.mpd --summary",
    "export --format pp\t": "export --format pprof",
    "generate zs\t": "generate zsh",
    "help veri\t": "help verify",
    "--vers\t": "--version",
}
SHELLS = {
    "bash": (["--norc", "-i"], "source ./_mpdata"),
    "zsh": (["-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
}


@pytest.fixture(autouse=True)
def a_file_to_complete(in_empty_directory):
    Path("heap.mpd").touch()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, tmp_path):
    flags, setup = SHELLS[shell]
    Path("_mpdata").write_text(mpdata("generate", shell).stdout)
    lines = [setup, 'mpdata() { echo "$*" >>log; }', *(f"mpdata {keys}" for keys in TYPED), "exit"]
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "".join(f"{line}\n" for line in lines).encode())
        run("setsid", "--wait", "--ctty", shell, *flags, stdin=terminal, stdout=terminal,
            timeout=60, env={"HOME": str(tmp_path), "TERM": "dumb"})
    finally:
        os.close(keyboard)
        os.close(terminal)
    completed = [line.rstrip("=") for line in Path("log").read_text().splitlines()]
    assert completed == list(TYPED.values())


def test_fish_completes(tmp_path):
    script = mpdata("generate", "fish").stdout
    script += "".join(f"complete -C 'mpdata {keys.strip()}'\n" for keys in TYPED)
    done = run("fish", "--no-config", "-c", "function mpdata; end\n" + script,
               env={"HOME": str(tmp_path)})
    offered = [line.split("\t")[0] for line in done.stdout.splitlines()]
    assert [word for word in (line.split()[-1] for line in TYPED.values())
            if word not in offered] == []
    assert not done.stderr


def test_the_man_page_renders_every_command_and_option():
    page = mpdata("generate", "man").stdout
    done = run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", input=page)
    assert not done.stderr
    commands = re.findall(r"(?m)^   (\w+)$", done.stdout)
    assert {"merge", "show", "match", "top", "diff", "export", "verify"} <= set(commands)
    for command in commands:
        options = re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", mpdata(command, "--help").stdout)
        assert options and [name for name in options if name not in done.stdout] == []
