"""mpdata show, and the habits of the command line."""
import re
from pathlib import Path

import pytest
from model import from_yaml, guid
from support import EXAMPLE, mpdata, mpdata_json


def test_the_overview_fits_a_screen(small):
    lines = mpdata("show", small.mpd).stdout.splitlines()
    assert len(lines) <= 24 and all(len(line) <= 80 for line in lines[1:])
    assert ["cold", "3", "1.31", "MiB"] in [line.split()[:4] for line in lines]


def test_the_summary_starts_with_llvms_lines():
    assert mpdata("show", "--summary", input=EXAMPLE.read_text()).stdout.splitlines()[:9] == [
        "# MemProfSummary:",
        "#   Total contexts: 5",
        "#   Total cold contexts: 3",
        "#   Total hot contexts: 0",
        "#   Maximum cold context total size: 1048576",
        "#   Maximum warm context total size: 32000",
        "#   Maximum hot context total size: 0",
        "#   Total bytes: 1412352",
        "#   Cold bytes: 1376256"]


@pytest.mark.parametrize("name", [
    "_Z12reserveSparem", "reserveSpare", "reserveSpare(unsigned long)",
    guid("_Z12reserveSparem"), hex(guid("_Z12reserveSparem"))])
def test_a_function_by_any_of_its_names(small, name):
    text = mpdata("show", small.mpd, "--function", name).stdout
    assert "cold: 1048576 bytes in 1 allocation" in text and "small.cpp:36" in text
    record, = mpdata_json("show", small.mpd, "--function", name)["records"]
    assert [frame["name"] for frame in record["contexts"][0]["frames"]] == [
        "_Z12reserveSparem", "main"]
    only = mpdata("show", small.mpd, "--memory", "--function", name).stdout
    assert list(from_yaml(only)) == [guid("_Z12reserveSparem")]


def test_an_unknown_function(small):
    assert "did you mean 'reserveSpare'" in mpdata("show", small.mpd, "--function", "spare",
                                                   status=1).stderr


def test_output_to_a_file(small):
    assert mpdata("show", "-memory", small.mpd, "-o=out").stdout == ""
    assert Path("out").read_text() == mpdata("show", "--memory", small.mpd).stdout


def test_nothing_cold_is_explained():
    said = mpdata("merge", EXAMPLE, "--ave-lifetime-cold-threshold", 301, "-o", "x.mpd").stderr
    assert "the longest is 300 s" in said and "--memprof-ave-lifetime-cold-threshold" in said
    assert "nothing is cold" in mpdata("show", "x.mpd").stderr
    tuned = mpdata("merge", "x.mpd", "--tune", "-o", "x.memprofdata").stderr
    assert "lifetime of 301 s, and the longest is 300 s" in tuned
    said = mpdata("merge", EXAMPLE, "--lifetime-access-density-cold-threshold=0", "-o", "x").stderr
    assert "--memprof-lifetime-access-density-cold-threshold" in said
    assert not mpdata("merge", "-q", EXAMPLE, "--ave-lifetime-cold-threshold=301", "-o=x").stderr


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage"), (["mrege"], "did you mean 'merge'"), (["merge", "x"], "-o"),
    (["merge", "--profile-binary=x"], "did you mean --profiled-binary"),
    (["top", "--json"], "did you mean --format json?"), (["top", "--peak"], "mean --by peak?"),
    (["merge", "x", "-o"], "needs a value"), (["merge", "-j", "many"], "whole number"),
    (["merge", "x", "-o", "y", "--memprof-version=1"], "0, 2, 3 or 4"),
    (["show", "--format=xml"], "text|json"), (["show", "a", "b"], "one profile")])
def test_bad_usage_exits_2(arguments, message):
    assert message in mpdata(*arguments, status=2).stderr


def test_help_and_version():
    assert mpdata("--version").stdout.startswith("mpdata 1.")
    overview = mpdata("--help").stdout
    assert "Find what uses memory:\n  record " in overview
    assert max(map(len, overview.splitlines())) <= 80
    commands = re.findall(r"(?m)^  (\w+)  ", overview)
    assert len(commands) == 15
    for command in commands:
        text = mpdata(command, "--help").stdout
        assert f"mpdata {command}" in text.split("Examples:")[1]
        assert text == mpdata("help", command).stdout


def test_options_end_at_two_dashes():
    Path("-x").write_text(EXAMPLE.read_text())
    assert "5 contexts" in mpdata("verify", "--", "-x").stdout
