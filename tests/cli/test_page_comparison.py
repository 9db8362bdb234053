"""The page of `export NEW --base OLD`, in headless Chromium."""
import pytest
from page_support import browser_fixture, export_fixture  # noqa: F401

from sketches import HOSTILE_NAMES, cold, context, hostile, sketch
from support import Profiled, mpdata, mpdata_json


@pytest.fixture
def pair(tmp_path):
    old = sketch(tmp_path / "old.yaml", cold("woke main", 100), cold("gone main", 150),
                 context("grew main", 10), context("shrank main", 900), context("same main", 50),
                 context("moved+1 main", 70))
    new = sketch(tmp_path / "new.yaml", context("woke main", 100), cold("born main", 300),
                 context("grew main", 40, count=3), context("shrank main", 100),
                 context("same main", 50), context("moved+4 main", 70))
    return [new, "--base", old]


def test_the_table_lists_differences(export, pair):
    page = export(*pair)
    assert page["#title"].text == "new.yaml against old.yaml"
    assert page["#total-bytes"].text.split("\n") == ["660 B", "-620 B from 1.25 KiB"]
    assert [[*row[:5], row[5].partition(" from")[0]] for row in page.rows()] == [
        ["-800 B", "900 B", "100 B", "0", "0", "shrank line +0"],
        ["+300 B", "–", "300 B", "+1", "+300 B", "born line +0"],
        ["-150 B", "150 B", "–", "-1", "-150 B", "gone line +0 (old)"],
        ["+30 B", "10 B", "40 B", "+2", "0", "grew line +0"],
        ["0", "100 B", "100 B", "0", "-100 B", "woke line +0"]]
    assert page["#table-scope"].text == "5 of 7 lines changed. Sizes are bytes allocated."
    assert page["#contexts"].text.split("\n") == ["6", "unchanged"]
    page.click("#cold-only")
    assert [(row[0], row[5].split()[0]) for row in page.rows()] == [
        ("+300 B", "born"), ("-150 B", "gone"), ("0", "woke")]


def test_the_graph_is_coloured_by_change(export, pair):
    page = export(*pair)
    assert page.shades() == {"all": "shrank", "main": "shrank", "born": "appeared",
                             "grew": "doubled", "gone": "vanished", "shrank": "halved",
                             "same": "unchanged", "woke": "unchanged", "moved": "unchanged"}
    paint = "getComputedStyle(it).background"
    key = dict(page.each("#legend i", f"[it.className, {paint}]"))
    assert len(set(key.values())) == len(key) == 7
    assert all(key[shade] == colour
               for shade, colour in page.each(".frame", f"[it.classList[1], {paint}]"))
    assert page.frame("gone").get_attribute("title").startswith("gone: 150 B → 0 B (-150 B)")
    assert page.frame("born").size["width"] == pytest.approx(
        2 * page.frame("gone").size["width"], abs=2)


def test_what_turned_cold(export, tmp_path):
    kept = [cold("kept main", 400), context("grew main", 5)]
    old = sketch(tmp_path / "old.yaml", *kept, context("slept main", 100, seconds=150, density=0),
                 cold("woke main", 100), context("gone main", 7), context("left main", 9))
    new = sketch(tmp_path / "new.yaml", *kept, cold("slept main", 120), context("woke main", 100),
                 cold("born main", 280))
    page = export(new, "--base", old)

    def overlap(*options):
        return f"{mpdata_json('diff', old, new, *options)['cold_overlap_percent']:.1f}%"

    assert page.each("#change-kinds button", "it.innerText") == [
        "1 appeared\n+280 B", "2 vanished\n-16 B", "1 turned cold\n120 B",
        "1 no longer cold\n100 B", "0 grew\n0 B", "0 shrank\n0 B"]
    assert page["#cold-overlap"].text.split()[0] == overlap() == "50.0%"
    page.click("#cold-only")
    assert [row[-1] for row in page.rows()][0] == "born line +0 from main appeared"
    page.click("#turned-cold")
    assert page.rows() == [
        ["+20 B", "100 B", "120 B", "0", "+120 B", "slept line +0 from main warm → cold"]]
    assert page.shades()["slept"] == "grew"
    page.enter("#lifetime", "100")
    assert page.rows() == [] and page["#grew b"].text == "1"
    assert page["#cold-overlap"].text.split()[0] == "65.0%"
    assert overlap("--ave-lifetime-cold-threshold=100") == "65.0%"


def test_a_class_filter_applies_to_either_side(export, pair):
    page = export(*pair, "--cold")
    assert [(row[0], row[5].split()[0]) for row in page.rows()] == [
        ("+300 B", "born"), ("-150 B", "gone"), ("0", "woke")]


def test_folded_contexts_stay_in_both_totals(export, pair):
    page = export(*pair, "--max-contexts=1")
    assert page["#total-bytes"].text.split("\n") == ["660 B", "-620 B from 1.25 KiB"]
    assert "5 smaller contexts with 380 B (29.7% of the 1.25 KiB allocated) in old.yaml" in (
        page["#folded"].text)


def test_an_edit_moves_lines_without_changing_them(export, tmp_path):
    def built(name, *calls, blank=""):
        (tmp_path / name).mkdir()
        source = tmp_path / name / "p.cpp"
        source.write_text(
            f"char *volatile kept;\n{blank}__attribute__((noinline)) void make(int n) {{\n{blank}"
            "kept = new char[n];\n}\n" + "void __attribute__((noinline)) once() { make(64); }\n"
            "int main() {\n" + "".join(f"{call};\n" for call in calls) + "}\n")
        mpdata("merge", *Profiled(source.parent, source=source).input, "-o", f"{name}.mpd")
        return f"{name}.mpd"

    old = built("old", "make(100)", "make(200)", "once()")
    page = export(built("new", "", "make(100)", "make(200)", blank="\n"), "--base", old)
    assert page.rows() == [
        ["-64 B", "364 B", "300 B", "-1", "0", "make p.cpp:5 in 3 contexts 1 vanished"]]
    page.click("#by-context")
    assert [row[0] for row in page.rows()] == ["-64 B"]


def test_names_of_the_base_stay_text(export, tmp_path):
    page = export(sketch(tmp_path / "empty.yaml"), "--base", hostile(tmp_path))
    page.enter("#search", ".")
    assert sorted(page.each(".source", "it.firstChild.data.trimEnd()")) == sorted(
        HOSTILE_NAMES.values())
    assert page.driver.execute_script("return [window.hacked, document.images.length]") == [None, 0]


def test_bad_usage(pair):
    assert "only for --format html" in mpdata("export", *pair, "-o", "p.pb.gz", status=2).stderr
    assert "standard input" in mpdata("export", "--base", "-", "-o", "p.html", status=2).stderr
    assert "absent" in mpdata("export", pair[0], "--base=absent", "-o", "p.html", status=1).stderr
