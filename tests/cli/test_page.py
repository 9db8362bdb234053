"""What the HTML page shows, in headless Chromium."""
import random
import shlex

import pytest
from page_support import browser_fixture, export_fixture, page_fixture  # noqa: F401
from selenium.webdriver import ActionChains, Keys

from sketches import HOSTILE_NAMES, cold, context, hostile, shop, sketch
from support import CORPUS, DEBUG_FLAGS, FRAME_FLAGS, Profiled, mpdata, mpdata_json, run, summary


def test_summary_and_both_directions(page):
    assert page.sizes("#total-bytes, #cold-bytes") == [10000, 5000]
    assert page.frames()[:5] == ["all 10000", "main 10000", "Shop::load 4500", "parse 3000",
                                 "render 2500"]
    assert page.frames().count("parse 3000") == 1 and "std::vector::push_back 4000" in page.frames()
    page["#bottom-up"].click()
    assert sorted(page.frames()[1:4]) == ["Shop::load 4500", "cache 1000", "xmalloc 4500"]
    page["#fold"].click()
    assert "std::__new_allocator::allocate 4000" in page.frames()[1:4]
    assert page.frames().count("parse 3000") == 3
    page["#cold-only"].click()
    assert page.frames()[0] == "all 5000" and page.sizes("#rows tr") == [4000, 1000]


def test_zoom(page):
    page.frame("render").click()
    assert page.frames() == ["all 10000", "main 10000", "render 2500", "xmalloc 1500", "cache 1000"]
    assert page.frame("render").size == page.frame("all").size
    assert page.sizes("#rows tr") == [1500, 1000]
    page["#unzoom"].click()
    assert "parse 3000" in page.frames()


def test_keyboard(page):
    page["#fold"].send_keys(Keys.TAB)
    page.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.LEFT, Keys.ENTER)
    assert page.sizes("#rows tr") == [3000]
    page.press(Keys.ESCAPE, Keys.UP)
    assert page["#flame-detail"].text.startswith("all: 9.77 KiB")
    page.press("/", "cache")
    assert page.sizes("#rows tr") == [1000]


def test_search_counts_each_context_once(page):
    page.enter("#search", "PARSE")
    assert page.sizes("#matches") == page.sizes(".match") == page.sizes("#rows tr") == [3000]
    page.enter("#search", Keys.BACKSPACE)
    assert len(page.sizes("#rows tr")) == 4 and page.sizes(".match") == []


def test_sort_and_stacks(page):
    page.click("#by-context")
    for key, expected in [("bytes", [500, 1000, 1500, 3000, 4000]),
                          ("allocations", [3000, 500, 1500, 4000, 1000]),
                          ("lifetime", [1500, 4000, 1000, 500, 3000]),
                          ("density", [3000, 1500, 500, 4000, 1000]),
                          ("site", [4000, 500, 1000, 3000, 1500])]:
        page[f"th[data-key={key}] button"].send_keys(Keys.ENTER)
        assert page.sizes("#rows tr") == expected
    page["tbody summary"].click()
    assert page.each("li", "it.textContent")[1:] == [
        "std::vector::push_back line +0, inlined", "Shop::load line +3", "main line +1"]


def test_moving_thresholds(page):
    color = page.frame("render").value_of_css_property("background-color")
    page["#lifetime-slider"].send_keys(Keys.LEFT)
    assert page.sizes("#cold-bytes") == [5500] and "500 B more" in page["#effect"].text
    page.enter("#density", "2")
    assert page.sizes("#cold-bytes") == [5500]
    page.enter("#density", "2.01")
    assert page.sizes("#cold-bytes") == [7000] and "threshold=2.01" in page["#flags"].text
    assert page.frame("render").value_of_css_property("background-color") != color
    page["#restore"].click()
    assert page.sizes("#cold-bytes") == [5000]
    assert page["#density"].get_property("value") == "0.05"
    ActionChains(page.driver).drag_and_drop_by_offset(page["#plot"], -160, -125).perform()
    assert page.sizes("#cold-bytes") == [10000]


def test_light_and_dark(page):
    before = page["body"].value_of_css_property("background-color")
    page["#theme"].click()
    assert page["body"].value_of_css_property("background-color") != before


def test_folded_contexts_stay_in_the_totals(export, tmp_path):
    page = export(shop(tmp_path / "shop.yaml"), "--max-contexts=2")
    assert page.sizes("#total-bytes, #cold-bytes") == [10000, 5000]
    assert page.frames()[:4] == ["all 10000", "main 7000", "(2 smaller warm contexts) 2000",
                                 "(1 smaller cold context) 1000"]
    assert "3 smaller contexts" in page["#folded"].text and len(page.sizes("#rows tr")) == 2


def test_a_page_stays_under_5_mb(export, tmp_path):
    noise = random.Random(1)
    path = sketch(tmp_path / "p.yaml", *(context(["f" + noise.randbytes(4000).hex()], 1 + size)
                                         for size in range(1000)))
    page = export(path)
    assert 4e6 < (tmp_path / "page.html").stat().st_size < 5e6
    assert page.sizes("#total-bytes") == [500500] and page["#folded"].is_displayed()


def test_filtered_empty_and_deep_profiles(export, tmp_path):
    assert "50.0% of" in export(shop(tmp_path / "shop.yaml"), "--cold")["#filtered"].text
    assert "no contexts" in export(sketch(tmp_path / "empty.yaml"))["#status"].text
    page = export(sketch(tmp_path / "deep.yaml", cold("a b " * 10000, 8), context("c", 8, count=0)))
    assert page.frames()[0] == "all 16" and "deeper" in page["#flame-detail"].text


def test_names_stay_text(export, tmp_path):
    page = export(hostile(tmp_path))
    shown = sorted(HOSTILE_NAMES.values())
    assert sorted(page.each("tbody summary", "it.firstChild.data.trimEnd()")) == shown
    assert sorted(page.each(".frame", "it.title.split(': ')[0]")[2:]) == shown
    assert page.driver.execute_script("return [window.hacked, document.images.length]") == [None, 0]


def test_totals_of_a_real_profile(export, small):
    page = export(small.mpd)
    figures = summary(small.mpd)
    assert page.sizes("#total-bytes") == [figures["total_bytes"]]
    assert page.sizes("#cold-bytes") == [figures["cold_bytes"]]
    assert page.frames()[0] == f"all {figures['total_bytes']}"


def test_rows_group_by_line_function_and_context(page):
    assert page.rows()[0] == ["4.39 KiB", "45.0%", "302", "2.65 s", "4967", "0.0%",
                              "xmalloc line +0 in 2 contexts"]
    page.click("tbody summary")
    assert page.each(".inside summary", "it.innerText") == [
        "2.93 KiB xmalloc line +0 from parse < main", "1.46 KiB xmalloc line +0 from render < main"]
    page.click(".inside details:last-child summary")
    assert page.each("li", "it.textContent") == ["xmalloc line +0", "render line +0",
                                                 "main line +3"]
    page.click("#by-function")
    assert sorted((row[-1].split()[0], row[0], row[5]) for row in page.rows()) == [
        ("Shop::load", "4.39 KiB", "88.9%"), ("cache", "1000 B", "100.0%"),
        ("xmalloc", "4.39 KiB", "0.0%")]
    page.click("#by-context")
    assert page.rows()[0][-2:] == [
        "cold", "Shop::load line +3 via std::vector::push_back (+1), from main"]


KEEPER = """// Two instances of one line.

template <int N> __attribute__((noinline)) char *keep() {
    return new char[N];
}
char *volatile kept;
int main() {
    kept = keep<2000>();
    kept = keep<3200>();
    kept = new char[4800];
}
"""


def test_the_leading_cold_line_sums_a_templates_instances(export, tmp_path):
    (tmp_path / "keeper.cpp").write_text(KEEPER)
    built = Profiled(tmp_path, source=tmp_path / "keeper.cpp")
    page = export(*built.input, "--ave-lifetime-cold-threshold=0")
    page.click("#cold-only")
    assert [(row[1], row[-1]) for row in page.rows()] == [
        ("52.0%", "keep keeper.cpp:4 in 2 contexts"), ("48.0%", "main keeper.cpp:10")]


def test_places_are_those_of_top(export, tmp_path):
    (tmp_path / "p.cpp").write_text(
        'char *volatile kept;\nint main() {\n    kept = new char[100];\n#line 1 "grammar.y"\n'
        '    kept = new char[200];\n}\n')
    built = Profiled(tmp_path, source=tmp_path / "p.cpp")
    assert [row[-1] for row in export(*built.input).rows()] == ["main grammar.y:1", "main p.cpp:3"]
    above = sketch(tmp_path / "above.yaml", cold(f"f+{2**32 - 2} main", 8))
    page = export(above)
    page.click("tbody summary")
    assert page.each("li", "it.textContent") == ["f line -2", "main line +0"]


def test_short_lived_keeps_what_top_keeps(export, tmp_path):
    path = sketch(tmp_path / "p.yaml", context("a main", 1, seconds=0.009),
                  context("b main", 2, seconds=0.010), context("c main", 4), cold("d main", 8))
    page = export(path)
    page.click("#short-lived")
    expected = [row["bytes"] for row in mpdata_json("top", path, "--short-lived")["rows"]]
    assert page.sizes("#rows tr") == expected == [4, 1] and page.frames()[0] == "all 5"


@pytest.mark.parametrize("ours, theirs", [("context", "contexts"), ("function", "functions")])
def test_figures_are_rounded_as_by_top(export, tmp_path, ours, theirs):
    """Many of these lie exactly between two roundings; 168,448 bytes are 164.5 KiB."""
    noise = random.Random(2)
    sizes = [168448, 1152, 10496, 1023, 1048064, *(128 * n for n in range(9, 80, 2))]
    path = sketch(tmp_path / "p.yaml", *(
        context(f"f{index % 23}+{index}", size, count=noise.choice([1, 4, 8, 4000]),
                seconds=noise.choice([0.0005, 0.001125, 0.1005, 1.125, 102.5, 12345.6]),
                density=noise.choice([0, 0.125, 102.5, 43912.5, 3e7]))
        for index, size in enumerate(sizes)))
    page = export(path)
    page.click(f"#by-{ours}", "#more")
    text = mpdata("top", path, "-n", 0, "--group", theirs).stdout
    expected = [line.split()[:8] for line in text.splitlines()[3:] if "at line" not in line]
    assert sorted(" ".join(row[:6]).split() for row in page.rows()) == sorted(expected)
    assert ours != "context" or page.rows()[1][0] == "164 KiB"


@pytest.mark.parametrize("options", [[], ["--use-hot-hints"]])
def test_clang_takes_the_copied_options(export, small, options):
    def hints(flags):
        code = run("clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, "-fmemory-profile-use=p.memprofdata",
                   *flags, "-S", "-emit-llvm", CORPUS / "small.cpp", "-o", "-").stdout
        return code.count('"cold"')

    def copied():
        page.click("#copy")
        page.wait_until(lambda: page["#copy"].text == "Copied")
        page.enter("#search", Keys.CONTROL + "v")
        return shlex.split(page["#search"].get_property("value"))

    mpdata("merge", small.mpd, "-o", "p.memprofdata")
    page = export(small.mpd, *options)
    assert hints(page["#flags"].text.split()) == hints([]) > 0
    page.enter("#lifetime", "100000")
    page.enter("#density", "0.0000001")
    assert page.sizes("#cold-bytes") == [0]
    flags = copied()
    assert flags == page["#flags"].text.split() and len(flags) == 4 + 4 * len(options)
    assert hints(flags) == 0


@pytest.mark.parametrize("width", [390, 600, 1100, 1280])
@pytest.mark.parametrize("compared", [False, True])
def test_everything_is_readable_at_any_width(export, browser, tmp_path, width, compared):
    long = "_ZN" + "9namespace" * 8 + "40" + "f" * 40 + "Ev"
    path = sketch(tmp_path / "the-profile-of-a-long-run.yaml",
                  cold(f"{long} {long}+1 b main", 123456789, count=123456789),
                  context(f"{long} c main", 1023 << 10, count=99999999, seconds=123, density=9e6))
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    try:
        page = export(path, *["--base", shop(tmp_path / "shop.yaml")] * compared)
        page.enter("#search", "fff")
        page.click("tbody summary", ".inside summary")
        cut = "it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > innerWidth"
        parts = "html, section, dd, table, td, th, summary, ol, li, #hits, #flags, label"
        assert len(page.each("li", "0")) == 4
        assert not any(page.each(parts, f"it.clientWidth && ({cut}) && it.outerHTML"))
        assert page.each("h1", "it.firstChild.data")[0].strip() == "Heap profile"
        assert page["h1"].size["height"] < 90 and page["tbody summary"].size["width"] > 200
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
