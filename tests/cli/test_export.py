"""mpdata export to folded stacks and pprof, and what all the views must agree on."""
import re

import pytest

from sketches import HOSTILE_NAMES, cold, hostile, shop, sketch
from support import mpdata, mpdata_json, run, summary


def folded(*arguments):
    lines = mpdata("export", "--format=folded", *arguments).stdout.splitlines()
    return [(stack, int(value)) for stack, _, value in (line.rpartition(" ") for line in lines)]


def pprof_top(profile, *options):
    mpdata("export", profile, "-o", "out.pb.gz")
    return run("go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", *options,
               "out.pb.gz").stdout


def test_folded_stacks_are_root_first_and_combined(tmp_path):
    path = sketch(tmp_path / "p.yaml", cold("a+1* b main", 1), cold("a+2 b+1 main", 2),
                  cold("c main", 9, count=4), cold("nothing main", 0))
    assert folded(path) == [("main;c", 9), ("main;b;a", 3)]
    assert folded(path, "--value=count", "--focus=^c$") == [("main;c", 4)]


def test_pprof_keeps_inline_frames_and_classes(tmp_path):
    profile = shop(tmp_path / "shop.yaml")
    table = pprof_top(profile, "-tagfocus=class=cold")
    assert re.search(r"4000B .* std::__new_allocator::allocate \(inline\)", table)
    assert "Type: alloc_space" in table and "xmalloc" not in table


def test_all_views_agree_with_the_summary(dso):
    app = "app.mpd"
    mpdata("merge", *dso.input, "--profiled-binary", dso.library, "-o", app)
    figures = summary(app)
    for group in "contexts", "sites", "functions":
        report = mpdata_json("top", app, "-n", 0, "--group", group)
        assert sum(row["bytes"] for row in report["rows"]) == figures["total_bytes"] > 0
        assert sum(row["cold_bytes"] for row in report["rows"]) == figures["cold_bytes"] > 0
    for value, sample_type, key in [("bytes", "alloc_space", "total_bytes"),
                                    ("count", "alloc_objects", "allocations"),
                                    ("cold-bytes", "cold_space", "cold_bytes")]:
        lines = folded(app, "--value", value)
        assert sum(size for stack, size in lines if "[unattributed]" not in stack) == figures[key]
        table = pprof_top(app, f"-sample_index={sample_type}")
        assert re.search(f"100% of {sum(size for _, size in lines)}B? total", table)


def test_names_stay_text_in_exports(tmp_path):
    profile = hostile(tmp_path)
    assert {stack for stack, _ in folded(profile)} == {
        "main;" + name.replace(";", "\\x3b") for name in HOSTILE_NAMES.values()}
    table = pprof_top(profile)
    assert all(name in table for name in HOSTILE_NAMES.values())


@pytest.mark.parametrize("options", ["", "--stacks", "--group=sites", "--cumulative"])
def test_names_stay_text_in_tables(tmp_path, options):
    profile = hostile(tmp_path)
    commands = [["top", profile], ["diff", sketch(tmp_path / "empty.yaml"), profile]]
    for command in commands[:1] if options == "--cumulative" else commands:
        arguments = [*command, "-n", 0, *options.split()]
        text = mpdata(*arguments).stdout
        assert all(name in text for name in HOSTILE_NAMES.values())
        assert text.replace("\n", "").isprintable()
        report = mpdata_json(*arguments)
        names = {row["site"]["function"] for row in report.get("appeared", report)["rows"]}
        assert {"two\nlines", "bad\\xff\\xc0utf8"} <= names


@pytest.mark.parametrize("options", ["", "-o unknown.txt", "--format=html --value=count",
                                     "--format=pprof --max-contexts=1", "--format=folded second"])
def test_bad_usage(tmp_path, options):
    assert mpdata("export", shop(tmp_path / "p.yaml"), *options.split(), status=2).stdout == ""


@pytest.mark.parametrize("kind", ["html", "pprof", "folded"])
def test_a_failed_write_is_an_error(tmp_path, kind):
    result = mpdata("export", shop(tmp_path / "p.yaml"), "--format", kind, "-o", "/dev/full",
                    status=1)
    assert "/dev/full" in result.stderr
