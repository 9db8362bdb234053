"""mpdata top."""
from pathlib import Path

import pytest

from sketches import cold, context, shop, sketch
from support import BUILD, PROFDATA, Profiled, mpdata, mpdata_json, run


@pytest.fixture
def profile(tmp_path):
    """Its wrapper of malloc has a name that mpdata does not know as one."""
    path = shop(tmp_path / "shop.yaml")
    path.write_text(path.read_text().replace("xmalloc", "acquire"))
    return path


def top(*arguments):
    return mpdata_json("top", *arguments)


def ranked(*arguments):
    return [(row["site"]["function"], row["bytes"]) for row in top(*arguments)["rows"]]


@pytest.mark.parametrize("options, expected", [
    ("", [("Shop::load", 4000), ("acquire", 3000), ("acquire", 1500), ("cache", 1000),
          ("Shop::load", 500)]),
    ("--cold", [("Shop::load", 4000), ("cache", 1000)]),
    ("--hot", [("acquire", 3000)]),
    ("--warm --use-hot-hints", [("acquire", 1500), ("Shop::load", 500)]),
    ("--cold --ave-lifetime-cold-threshold=100 --reverse -n 1", [("Shop::load", 500)]),
    ("--by count -n 2", [("acquire", 3000), ("Shop::load", 500)]),
    ("--by lifetime -n 1", [("acquire", 1500)]),
    ("--by density -n 2", [("acquire", 3000), ("acquire", 1500)]),
    ("--short-lived", [("acquire", 3000)]),
    ("--shorter-than 100001", [("acquire", 3000), ("Shop::load", 500)]),
    ("--never-accessed", [("Shop::load", 4000)]),
    ("--focus ^rend", [("acquire", 1500), ("cache", 1000)]),
    ("--focus render --focus push_back --ignore cache", [("Shop::load", 4000), ("acquire", 1500)]),
    ("--focus _ZN4Shop4loadEi", [("Shop::load", 4000), ("Shop::load", 500)]),
    ("--hide acquire --short-lived", [("parse", 3000)]),
    ("--all-frames -n 1", [("std::__new_allocator::allocate", 4000)]),
    ("--full-names -n 1", [("Shop::load(int)", 4000)]),
    ("--group sites -n 2", [("acquire", 4500), ("Shop::load", 4000)]),
    ("--group functions --ignore acquire", [("Shop::load", 4500), ("cache", 1000)]),
    ("--cumulative --hide acquire", [("main", 10000), ("Shop::load", 4500), ("parse", 3000),
                                     ("render", 2500), ("cache", 1000)]),
    ("--cumulative --group sites --focus parse --hide acquire|main", [("parse", 3000)] * 2),
])
def test_options_choose_the_rows(profile, options, expected):
    assert ranked(profile, *options.split()) == expected


def test_a_row_gives_the_site_the_library_call_and_the_callers(profile):
    result = mpdata("top", profile, "--cold", "-n", "1")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0] == "4.88 KiB in 2 matching contexts, 50.0% of the profile's 9.77 KiB"
    assert lines[3:] == ["3.91 KiB 80.0% 1 300 s 0.00 cold Shop::load",
                         "at line +3 via std::vector::push_back (+1), from main",
                         "The top 1 of 2 contexts by bytes; -n lists more."]


def test_stacks_are_whole_on_request(profile):
    lines = mpdata("top", profile, "--stacks", "-n", "1").stdout.splitlines()
    assert [line.strip() for line in lines[4:8]] == [
        "std::__new_allocator::allocate +0 (inlined)", "std::vector::push_back +0 (inlined)",
        "> Shop::load +3", "main +1"]


def test_lines_fit_the_terminal_and_keep_the_end_of_a_name(tmp_path):
    path = sketch(tmp_path / "p.yaml", cold(["x" * 200 + "::tail", "y" * 200], 8))
    for options in [], ["--stacks"], ["--group=sites"]:
        text = mpdata("top", path, *options, env={"COLUMNS": "80"}).stdout
        assert max(map(len, text.splitlines())) <= 80 and "...::tail" in text
    assert "y" * 200 in mpdata("top", path).stdout


def test_colour_is_off_in_a_pipe_unless_forced(profile):
    assert "\x1b" not in mpdata("top", profile).stdout
    assert "\x1b[36m" in mpdata("top", profile, "--color=always").stdout


def test_a_histogram_shows_the_bytes_in_use(tmp_path):
    source = tmp_path / "gaps.cpp"
    source.write_text("int main() { volatile long *p = new long[8]; p[0] = p[1] = 1; p[4] = 1; }")
    built = Profiled(tmp_path, "-mllvm", "-memprof-histogram", source=source)
    assert "[##..#...] uses 24 of 64 bytes: 0-15, 32-39" in mpdata("top", *built.input).stdout
    row, = top(*built.input, "--group=functions")["rows"]
    assert [count > 0 for count in row["histogram"]] == [1, 1, 0, 0, 1, 0, 0, 0]


def test_guids_gain_names_and_lines_from_the_binary(small):
    run(PROFDATA, "merge", *small.input, "-o", "small.memprofdata")
    nameless = mpdata("top", "small.memprofdata", "--cold")
    assert " 0x" in nameless.stdout and "--profiled-binary" in nameless.stderr
    site = top("small.memprofdata", "--profiled-binary", small.prog)["rows"][0]["site"]
    assert site == top(small.mpd)["rows"][0]["site"] and site["function"] == "reserveSpare"
    lines = Path(site["file"]).read_text().splitlines()
    assert "reserveSpare" in lines[site["line"] - site["line_offset"] - 1]


def test_system_headers_are_passed_over(dso):
    rows = top(*dso.input, "--profiled-binary", dso.library, "-n", 0)["rows"]
    assert {Path(row["site"]["file"]).name for row in rows} <= {"library.cpp", "main.cpp"}
    assert any(row["site_depth"] > 5 for row in rows)


def test_never_accessed_needs_access_counts(tmp_path):
    result = mpdata("top", sketch(tmp_path / "p.yaml", cold("f", 8)), "--never-accessed", status=1)
    assert "no access counts" in result.stderr


def test_an_empty_result_is_explained(profile, tmp_path):
    assert "no context passes" in mpdata("top", profile, "--focus", "absent").stderr
    assert "no contexts" in mpdata("top", sketch(tmp_path / "empty.yaml")).stderr


def test_extreme_counters_saturate_and_stay_valid_json(tmp_path):
    most = 2**64 - 1
    path = sketch(tmp_path / "p.yaml", context("f a", most, count=0), context("f b", most, count=0))
    row, = top(path, "--group=functions", "--by=density")["rows"]
    assert (row["bytes"], row["density"]) == (most, None)
    assert "nan" not in mpdata("top", path).stdout


@pytest.mark.parametrize("options", ["--focus=(", "--cumulative --group=contexts",
                                     "--stacks --group=sites", "second.mpd"])
def test_bad_usage(profile, options):
    assert mpdata("top", profile, *options.split(), status=2).stdout == ""


def test_show_lists_the_largest_contexts(profile):
    assert mpdata("top", profile, "-n", "2").stdout in mpdata("show", profile, "--topn=2").stdout
    shown = mpdata_json("show", profile, "--topn=2")
    assert shown["top"] == top(profile, "-n", "2")["rows"]


def doubling_types():
    """Types that each use the one before twice."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    numbers = [high + low for high in ("", "1") for low in digits][1:60]
    return "1A1BIS_S_E" + "".join(f"S0_IS{number}_S{number}_E" for number in numbers)


WITH_LLVM = pytest.mark.skipif(
    "MPDATA_LLVM_DEMANGLER_FITS:INTERNAL=TRUE" not in (BUILD / "CMakeCache.txt").read_text(),
    reason="this build lacks LLVM's demangler")


@pytest.mark.parametrize("mangled, short", [
    ("_ZN1A1BIiElsIcEEvT_", "A::B::operator<<"),
    ("_ZNK1AIiEclEi", "A::operator()"),
    ("_ZN1AIPFviEEltERKS2_", "A::operator<"),
    ("_ZN12_GLOBAL__N_14makeB5cxx11Ev.llvm.123", "make"),
    ("_ZZNK1A3runEiENKUliE_clEi", "A::run::{lambda#1}::operator()"),
    ("_ZNSt7__cxx114listIiSaIiEE5clearEv", "std::list::clear"),
    pytest.param("_ZN1A6createIDnTnNSt9enable_ifIXsr1BIT_EE5valueEiE4typeELi0EEEvv", "A::create",
                 marks=WITH_LLVM),
    ("_ZN4shop4load17h0123456789abcdefE", "shop::load"),
    ("_RINvCs1234_4shop4loadmE", "shop::load"),
    pytest.param("_Z4longI" + "N5outer5innerE" * 400 + "Evv", "long", marks=WITH_LLVM),
    ("_Znot mangled<int>", "_Znot mangled<int>"),
], ids=lambda text: text[:20])
def test_names_are_shortened(tmp_path, mangled, short):
    assert ranked(sketch(tmp_path / "p.yaml", cold([mangled], 8))) == [(short, 8)]


@pytest.mark.parametrize("mangled", [
    "_Z1f" + doubling_types(),
    "_Z1fDpFv" + doubling_types() + "E",
    "_Z1f" + "P" * 12000 + "i",
    "_Z1f" + "P" * 500000 + "i",
    "_ZN" + "1a" * 30000 + "E",
], ids=["long", "slow", "deep", "deeper", "nested"])
def test_explosive_names_stay_mangled(tmp_path, mangled):
    assert ranked(sketch(tmp_path / "p.yaml", cold([mangled], 8)), "--full-names") == [(mangled, 8)]
