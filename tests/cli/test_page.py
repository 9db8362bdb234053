"""What the HTML page shows, in headless Chromium."""
import random
import shlex

import pytest
from page_support import browser_fixture, export_fixture, page_fixture, window  # noqa: F401
from selenium.webdriver import ActionChains, Keys

from sketches import HOSTILE_NAMES, cold, context, hostile, shop, sketch
from support import CORPUS, DEBUG_FLAGS, FRAME_FLAGS, Profiled, mpdata, mpdata_json, run, summary


def test_summary_and_both_directions(page):
    assert page.sizes("#total-bytes, #cold-bytes") == [10000, 5000]
    assert page.frames()[:5] == ["all 10000", "main 10000", "Shop::load 4500", "parse 3000",
                                 "render 2500"]
    assert page.frames().count("parse 3000") == 1 and "std::vector::push_back 4000" in page.frames()
    page["#bottom-up"].click()
    assert sorted(page.frames()[1:4]) == ["Shop::load 4500", "cache 1000", "take 4500"]
    page["#fold"].click()
    assert "std::__new_allocator::allocate 4000" in page.frames()[1:4]
    assert page.frames().count("parse 3000") == 3
    page["#cold-only"].click()
    assert page.frames()[0] == "only cold 5000" and page.amounts() == [4000, 1000]


def test_zoom(page):
    page.frame("render").click()
    assert page.frames() == ["all 10000", "main 10000", "render 2500", "take 1500", "cache 1000"]
    assert page.frame("render").size == page.frame("all").size
    assert page.amounts() == [1500, 1000]
    page["#unzoom"].click()
    assert "parse 3000" in page.frames()


def test_keyboard(page):
    page["#unzoom"].send_keys(Keys.TAB)
    page.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.LEFT, Keys.ENTER)
    assert page.amounts() == [3000]
    page.press(Keys.ESCAPE, Keys.UP)
    assert page["#flame-detail"].text.startswith("all: 9.77 KiB")
    page.press("/", "cache")
    assert page.amounts() == [1000]


def test_search_counts_each_context_once(page):
    page.enter("#search", "PARSE")
    assert page.sizes("#matches") == page.sizes(".match") == page.amounts() == [3000]
    page.enter("#search", Keys.BACKSPACE)
    assert len(page.amounts()) == 4 and page.sizes(".match") == []


def test_sort_and_stacks(page):
    page.click("#by-context")
    for key, expected in [("bytes", [500, 1000, 1500, 3000, 4000]),
                          ("allocations", [3000, 500, 1500, 4000, 1000]),
                          ("lifetime", [1500, 4000, 1000, 500, 3000]),
                          ("density", [3000, 1500, 500, 4000, 1000]),
                          ("site", [4000, 500, 1000, 3000, 1500])]:
        page[f"th[data-key={key}] button"].send_keys(Keys.ENTER)
        assert page.amounts() == expected
    page[".opener"].click()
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
    top_left = ActionChains(page.driver).move_to_element_with_offset(page["#plot"], -120, -100)
    top_left.click().perform()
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
    assert "3 smaller contexts" in page["#folded"].text and len(page.amounts()) == 2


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
    assert sorted(page.each(".source", "it.firstChild.data.trimEnd()")) == shown
    assert sorted(page.each(".frame", "it.title.split(': ')[0]")[2:]) == shown
    assert page.driver.execute_script("return [window.hacked, document.images.length]") == [None, 0]


def test_totals_of_a_real_profile(export, small):
    page = export(small.mpd)
    figures = summary(small.mpd)
    whole = figures["total_bytes"] + mpdata_json("top", small.mpd)["unattributed_bytes"]
    assert page.sizes("#total-bytes") == [whole]
    assert page.sizes("#cold-bytes") == [figures["cold_bytes"]]
    assert page.frames()[0] == f"all {whole}"


def test_rows_group_by_line_function_and_context(page):
    assert page.rows()[0] == ["4.39 KiB", "45.0%", "302", "2.65 s", "4967", "0 B",
                              "take line +0 in 2 contexts"]
    page.click(".opener")
    assert page.inner_rows() == [["2.93 KiB", "from parse < main"],
                                 ["1.46 KiB", "from render < main"]]
    page.click(".inside + .inside .opener")
    assert page.each("li", "it.textContent") == ["take line +0", "render line +0",
                                                 "main line +3"]
    page.click("#by-function")
    assert sorted((row[-1].split()[0], row[0], row[5]) for row in page.rows()) == [
        ("Shop::load", "4.39 KiB", "3.91 KiB"), ("cache", "1000 B", "1000 B"),
        ("take", "4.39 KiB", "0 B")]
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
    assert [(row[0], row[-1]) for row in page.rows()] == [
        ("5.08 KiB", "keep keeper.cpp:4 in 2 contexts"), ("4.69 KiB", "main keeper.cpp:10")]


TYPED = """struct Item { long id[4]; };
void *volatile kept;
[[gnu::noinline]] void often() { kept = new Item; }
[[gnu::noinline]] void seldom() { kept = new Item; }
int main() {
    often(); often(); often();
    for (volatile int i = 0; i < 2; i = i + 1) seldom();
}
"""


def test_a_type_opens_to_its_lines(export, tmp_path):
    """The largest single context is on the lesser line."""
    (tmp_path / "p.cpp").write_text(TYPED)
    page = export(*Profiled(tmp_path, source=tmp_path / "p.cpp", debug=["-g"]).input)
    page.click("#by-type", ".opener")
    assert page.rows()[0][-1] == "Item from often, seldom"
    assert page.inner_rows() == [["96 B", "often p.cpp:3 in 3 contexts"],
                                 ["64 B", "seldom p.cpp:4 from main p.cpp:7"]]
    page.click(".inside .opener")
    assert page.inner_rows()[1:4] == [["32 B", "from main p.cpp:6"]] * 3


def test_missing_frames_show_in_the_graph_and_the_stack(export, tmp_path):
    (tmp_path / "bare.cpp").write_text(
        "char *volatile kept; void inner();\n"
        "void leaf() { kept = new char[10]; }\nvoid middle() { inner(); }")
    (tmp_path / "p.cpp").write_text(
        "void leaf(), middle();\nvoid inner() { leaf(); }\nint main() { middle(); }")
    run("clang++-22", *FRAME_FLAGS, "-c", "bare.cpp", cwd=tmp_path)
    page = export(*Profiled(tmp_path, "bare.o", source=tmp_path / "p.cpp").input)
    leaf, middle = (f"[no debug info: {name} in prog]" for name in ("leaf", "middle"))
    page.enter("#search", "inner")
    assert page.each(".frame", "it.innerText")[1:] == ["main", middle, "inner", leaf]
    page.click(".opener")
    assert page.each("#rows li", "it.innerText.trim()") == [
        leaf, "inner p.cpp:2", middle, "main p.cpp:3"]
    assert page["li.site"].text.startswith("inner") and "middle in prog" in page.rows()[0][-1]


def test_an_open_row_lists_more_on_request(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", *(cold(f"f g+{n}", n) for n in range(1, 21))))
    page.click(".opener")
    assert len(page.inner_rows()) == 8 and page[".more"].text == "Show more (12 contexts left)"
    page.click(".more")
    assert page.sizes(".inside") == list(range(20, 0, -1))


def test_percentages_are_of_one_named_whole(export, dso):
    """The library is not given, so its bytes are unattributed."""
    page = export(*dso.input, "--no-library-search")
    top = mpdata_json("top", *dso.input, "--no-library-search")
    assert f"(unattributed) {top['unattributed_bytes']}" in page.frames()
    size, share, *_, source = page.rows()[0]
    whole = f"the {page['#total-bytes'].text.splitlines()[0]} allocated"
    total = top["profile_bytes"] + top["unattributed_bytes"]
    assert share == f"{100 * page.amounts()[0] / total:.1f}%"
    page.enter("#search", source.split()[1])
    assert page.rows()[0][:2] == [size, share] and whole in page["#table-scope"].text
    assert page["#matches"].text.startswith(f"{size}, {share} of {whole}")
    assert page[".frame"].get_attribute("title").startswith(
        f"only matching: {size}, {share} of {whole}")


def test_cold_sorts_by_bytes_and_the_limit_is_named(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", cold("all main", 10), cold("half a main", 300),
                         context("half b main", 400, seconds=150, density=9)))
    page.click("th[data-key=class] button")
    assert [row[5] for row in page.rows()] == ["300 B", "10 B"] and page["#limits"].text == ""
    page.enter("#lifetime", "100")
    assert page["#effect"].text == "310 B is cold, the same as with the profile’s thresholds."
    assert page["#limits"].text == "400 B lives long enough, but is used too often to be cold."
    page.enter("#lifetime", "200")
    page.enter("#density", "10")
    assert page["#limits"].text == "400 B is rarely used, but is freed too soon to be cold."


def test_places_are_those_of_top(export, tmp_path):
    (tmp_path / "p.cpp").write_text(
        'char *volatile kept;\nint main() {\n    kept = new char[100];\n#line 1 "grammar.y"\n'
        '    kept = new char[200];\n}\n')
    built = Profiled(tmp_path, source=tmp_path / "p.cpp")
    assert [row[-1] for row in export(*built.input).rows()] == ["main grammar.y:1", "main p.cpp:3"]
    above = sketch(tmp_path / "above.yaml", cold(f"f+{2**32 - 2} main", 8))
    page = export(above)
    page.click(".opener")
    assert page.each("li", "it.textContent") == ["f line -2", "main line +0"]


def test_short_lived_keeps_what_top_keeps(export, tmp_path):
    path = sketch(tmp_path / "p.yaml", context("a main", 1, seconds=0.009),
                  context("b main", 2, seconds=0.010), context("c main", 4), cold("d main", 8))
    page = export(path)
    page.click("#short-lived")
    expected = [row["bytes"] for row in mpdata_json("top", path, "--short-lived")["rows"]]
    assert page.amounts() == expected == [4, 1] and page.frames()[0] == "only short-lived 5"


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
    assert page.focused() == page["#rows tr:nth-child(13) .opener"]
    text = mpdata("top", path, "-n", 0, "--group", theirs).stdout
    expected = [line.split()[:7] for line in text.splitlines()[3:] if "at line" not in line]
    assert sorted(" ".join(row[:5]).split() for row in page.rows()) == sorted(expected)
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
    with window(browser, width):
        page = export(path, *["--base", shop(tmp_path / "shop.yaml")] * compared)
        page.enter("#search", "fff")
        page.click(".opener", ".inside .opener")
        cut = "it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > innerWidth"
        parts = "html, section, dd, table, td, th, .source, ol, li, #hits, #flags, label"
        assert len(page.each("li", "0")) == 4
        cut_off = page.each(parts, f"it.clientWidth && ({cut}) && it.outerHTML")
        assert not list(filter(None, cut_off))
        assert page.each("h1", "it.firstChild.data")[0].strip() == "Heap profile"
        assert page["h1"].size["height"] < 90 and page[".source"].size["width"] > 200
