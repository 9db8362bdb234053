"""mpdata diff."""
import random
from pathlib import Path

import pytest

from sketches import cold, context, sketch
from support import mpdata, mpdata_json

KINDS = "changed_class", "appeared", "vanished", "changed_bytes"


@pytest.fixture
def pair(tmp_path):
    """The cold shares go from 50/25/25/0 to 50/0/0/50."""
    old = sketch(tmp_path / "old.yaml", cold("kept main", 200), cold("woke main", 100),
                 cold("gone main", 100), context("grew main", 10), context("shrank main", 900),
                 context("same main", 5))
    new = sketch(tmp_path / "new.yaml", cold("kept main", 300), context("woke main", 100),
                 cold("born main", 300), context("grew main", 20), context("shrank main", 100),
                 context("same main", 5))
    return old, new


def diff(*arguments):
    return mpdata_json("diff", *arguments)


def names(report):
    return [[row["site"]["function"] for row in report[kind]["rows"]] for kind in KINDS]


def test_changes_come_by_kind_and_size(pair):
    report = diff(*pair)
    assert names(report) == [["woke"], ["born"], ["gone"], ["shrank", "kept", "grew"]]
    assert (report["cold_overlap_percent"], report["unchanged_count"]) == (50, 1)
    woke, = report["changed_class"]["rows"]
    assert (woke["old"]["class"], woke["new"]["class"]) == ("cold", "warm")
    assert report["appeared"]["rows"][0]["old"] is None


def test_a_class_filter_applies_to_either_side(pair):
    assert names(diff(*pair, "--cold")) == [["woke"], ["born"], ["gone"], ["kept"]]


def test_text_and_alias(pair):
    text = " ".join(mpdata("overlap", *pair, "-n", "1").stdout.split())
    assert text.startswith("Cold overlap: 50.0%")
    assert "Cold bytes 400 B 600 B +200 B" in text
    assert "100 B 100 B 0 cold -> warm woke" in text
    assert "3 contexts, the largest 1 listed" in text and "-800 B" in text and "grew" not in text


def test_the_gate(pair, tmp_path):
    mpdata("diff", *pair, "--min-overlap=50")
    mpdata("diff", pair[0], pair[0], "--min-overlap=100")
    result = mpdata("diff", *pair, "--min-overlap=50.1", "-o", tmp_path / "out", status=3)
    assert "50.0% is below" in result.stderr and "woke" in (tmp_path / "out").read_text()


@pytest.mark.parametrize("old, new, options, percent", [
    ([cold("a", 1), cold("b", 2)], [cold("a", 7), cold("b", 14)], [], 100),
    ([cold("a* main", 1), cold("a main", 2)], [cold("a main", 3)], [], 100),
    ([cold("a+1 main", 1)], [cold("a+2 main", 1)], [], 0),
    ([cold("a+1 main", 1)], [cold("a+2 main", 1)], ["--group=functions"], 100),
    ([context("a", 1)], [context("b", 1)], [], 100),
    ([cold("a", 1)], [], [], 0),
    ([cold("a", 2**64 - 1), cold("b", 2**64 - 1)], [cold("a", 2**63), cold("b", 2**63)], [], 100),
], ids=["longer run", "inlining", "moved line", "by function", "nothing cold", "empty", "huge"])
def test_overlap(tmp_path, old, new, options, percent):
    paths = sketch(tmp_path / "old.yaml", *old), sketch(tmp_path / "new.yaml", *new)
    assert diff(*paths, *options)["cold_overlap_percent"] == percent


def test_names_of_one_side_serve_both(pair, tmp_path):
    mpdata("merge", pair[1], "-o", tmp_path / "new.memprofdata")
    assert names(diff(pair[0], tmp_path / "new.memprofdata"))[0] == ["woke"]


def test_different_thresholds_draw_a_warning(pair, tmp_path):
    strict = tmp_path / "strict.mpd"
    mpdata("merge", pair[0], "-o", strict, "--ave-lifetime-cold-threshold=999")
    assert "different thresholds" in mpdata("diff", pair[0], strict).stderr
    agreed = mpdata("diff", pair[0], strict, "--ave-lifetime-cold-threshold=5", "--min-overlap=100")
    assert agreed.stderr == ""


def test_bad_usage(pair):
    for arguments in [pair[0]], ["-", "-"], [*pair, "--min-overlap=101"]:
        assert mpdata("diff", *arguments, status=2).stdout == ""


def crowd(path, seed, shift):
    """Enough contexts for several parts. Some differ only in inlining, and `shift` moves others."""
    rng = random.Random(seed)
    contexts = []
    for number in range(7000):
        inline = rng.choice(["", "", "*"])
        line = number % 3 + (shift if number % 5 == 0 else 0)
        stack = f"new f{number // 3}+{line}{inline} g{number % 7} main"
        for stack in {stack, stack.replace("*", "") if rng.random() < 0.2 else stack}:
            if rng.random() < 0.9:
                contexts.append(rng.choice([cold, context])(stack, 8 * rng.randrange(1, 4)))
    mpdata("merge", sketch(Path(f"{path}.yaml"), *contexts), "-o", path)
    return path


@pytest.fixture(scope="module")
def crowds(tmp_path_factory):
    directory = tmp_path_factory.mktemp("crowds")
    return crowd(directory / "old.mpd", 1, 0), crowd(directory / "new.mpd", 2, 10)


@pytest.mark.parametrize("filters", [[], ["--cold"], ["--ignore", "g3"], ["--short-lived"]])
def test_the_first_rows_found_part_by_part_are_those_of_the_whole(crowds, filters):
    """Without a limit, all contexts are compared at once."""
    whole, first = (diff(*crowds, *filters, "-n", limit) for limit in (0, 40))
    assert whole["moved"]["row_count"] > 40
    for section in *KINDS, "moved":
        del whole[section]["rows"][40:]
    assert first == whole


@pytest.mark.parametrize("options, totals, lines", [
    ([], (1315, 825), ["born", "kept", "grew"]),
    (["--cold"], (400, 600), ["born", "kept"]),
    (["--focus=grew"], (10, 20), ["grew"]),
    (["--by=count", "--ignore=gone"], (5, 6), ["born"])])
def test_growth_is_that_of_what_passes_the_filters(pair, options, totals, lines):
    status = 3 if totals[1] > totals[0] else 0
    gate = mpdata_json("diff", *pair, "--max-growth=10", *options, status=status)["growth"]
    assert (gate["old"], gate["new"]) == totals
    assert [row["function"] for row in gate["rows"]] == lines


def test_a_line_that_only_moved_did_not_grow():
    old = sketch(Path("old.yaml"), context("f+1 main", 100), context("g main", 100))
    new = sketch(Path("new.yaml"), context("f+9 main", 100), context("g main", 100001))
    gate = mpdata_json("diff", old, new, "--max-growth=0", status=3)["growth"]
    assert [row["function"] for row in gate["rows"]] == ["g"]


def test_growth_just_over_the_limit_does_not_read_as_the_limit():
    old, new = (sketch(Path(f"{size}.yaml"), context("f", size)) for size in (100000, 105001))
    assert "(+5.001%)" in mpdata("diff", old, new, "--max-growth=5", status=3).stderr


def test_the_growth_gate_never_passes_for_want_of_data(pair):
    for arguments in [pair[0], sketch(Path("empty.yaml"))], [*pair, "--focus=misspelt"]:
        assert "cannot be judged" in mpdata("diff", *arguments, "--max-growth=5", status=1).stderr
    assert "nothing in" in mpdata("diff", *pair, "--max-growth=5", "--focus=gone").stderr
    Path("counters.proftext").write_text("f\n1\n1\n5\n")
    mpdata("diff", "counters.proftext", "counters.proftext", "--max-growth=5", status=2)
