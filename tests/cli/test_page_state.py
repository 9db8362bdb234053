"""How the HTML page answers what a reader does, in headless Chromium."""
import pytest
from page_support import Page, browser_fixture, export_fixture, page_fixture  # noqa: F401
from selenium.webdriver import ActionChains, Keys

from sketches import cold, context, shop, sketch
from support import mpdata_json


def view(page):
    return (page.frames(), page.each("#rows tr", "it.innerText"), page["#flags"].text,
            page.each("input", "[it.value, it.checked]"), page["#matches"].text)


def test_the_address_keeps_the_view(page):
    start = view(page)
    page.enter("#search", "load|cache")
    page.frame("Shop::load").click()
    page.enter("#lifetime", "50")
    page.click("#cold-only", "#by-context", "th[data-key=allocations]", "tbody summary")
    before = view(page)
    assert page.sizes("#rows tr:not(.inside)") == [500, 4000] and before != start
    page.driver.refresh()
    page.wait_until_loaded()
    assert view(page) == before
    assert view(Page(page.driver, page.driver.current_url)) == before


def test_back_undoes_a_zoom(page):
    start = view(page)
    page.frame("render").click()
    zoomed = view(page)
    page.frame("cache").click()
    page.enter("#search", "parse")
    for expected in zoomed, start:
        page.driver.back()
        page.wait_until(lambda: view(page) == expected)
    page.driver.forward()
    page.wait_until(lambda: view(page) == zoomed)


def test_coming_back_applies_the_word_in_the_box(page):
    page.enter("#search", "parse")
    before = view(page)
    page.driver.get("about:blank")
    page.driver.back()
    page.wait_until_loaded()
    assert view(page) == before and page.sizes("#rows tr") == [3000]


def test_a_long_drag_reaches_the_address(page):
    page.driver.execute_script("""
        const field = document.getElementById('lifetime');
        for (field.value = 1; field.value < 400; field.value++) {
            field.dispatchEvent(new Event('input'));
        }""")
    page.wait_until(lambda: page.driver.current_url.endswith("#lifetime=399"))


def test_a_damaged_address_gives_the_defaults(page):
    start = view(page)
    address = page.driver.current_url + "#zoom=<b>&group=__proto__&sort=x&lifetime=1e99&density=-1"
    assert view(Page(page.driver, address + "&rows=many&open=%zz&what=ever")) == start


def test_zoom_rows_and_focus_outlast_the_filters(page):
    page.frame("Shop::load").click()
    page.click("tbody summary")
    for control, key in ("#cold-only", Keys.SPACE), ("#lifetime-slider", Keys.LEFT):
        page[control].send_keys(key)
        assert page.each(".frame.ancestor", "it.innerText") == ["all", "main"]
        assert page["li.site"].text.startswith("Shop::load")
        assert page.driver.switch_to.active_element == page[control]
    assert page.sizes("#rows tr:not(.inside)") == [4000, 500]
    page.frame("std::vector::push_back").send_keys(Keys.UP, Keys.DOWN)
    ActionChains(page.driver).click(page["#plot"]).click(page["#plot"]).perform()
    assert page.driver.switch_to.active_element.get_attribute("class") == "frame"


def test_a_zoom_outlasts_a_filter_that_empties_it(page):
    page.frame("parse").click()
    page.click("#cold-only")
    assert page.frames() == ["all 5000", "main 5000", "parse 0"] and page.rows() == []
    assert "Nothing here passes" in page["#flame-detail"].get_property("textContent")
    page.click("#cold-only")
    assert page.sizes("#rows tr") == [3000]


def test_a_zoom_follows_its_function_when_the_graph_turns(page):
    page.frame("cache").click()
    page.click("#bottom-up")
    assert page.frames() == ["all 10000", "cache 1000", "render 1000", "main 1000"]


@pytest.mark.parametrize("pattern", [
    "parse|cache", "^x", "[[:upper:]]hop", r"\<load\>", "[]a]che", "_ZN4Shop4loadEi", "allocate$"])
def test_search_finds_what_focus_finds(page, tmp_path, pattern):
    page.enter("#search", pattern)
    expected = mpdata_json("top", shop(tmp_path / "shop.yaml"),
                           "--focus", pattern)["total"]["bytes"]
    assert page.sizes("#matches") == [expected] == [sum(page.sizes("#rows tr"))] and expected


def test_search_finds_files(export, small):
    page = export(small.mpd)
    for pattern in "small.cpp", "stl_vector.h", r"bits/.*\.h$":
        page.enter("#search", pattern)
        expected = mpdata_json("top", small.mpd, "--focus", pattern)["total"]["bytes"]
        assert page.sizes("#matches") == [expected] and expected


def test_search_says_when_it_is_looser_than_focus(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", cold("_ZN1AixEi main", 1), cold("Run main", 2),
                         cold("run main", 4)))
    for text, size, remark in [("run", 4, "”."), ("RUN", 6, "” in any case."),
                               ("A::operator[]", 1, "”."), ("or[", 1, "” as plain text."),
                               ("(none", 0, "no function or file that matches “(none”.")]:
        page.enter("#search", text)
        assert page.sizes("#matches") == [size] and page["#matches"].text.endswith(remark)


def test_jumping_to_a_small_or_folded_function(export, tmp_path):
    allocate, push_back = "_ZNSa8allocateEm", "_ZNSt6vector9push_backEv"
    page = export(sketch(tmp_path / "p.yaml", context("huge main", 10**9),
                         cold(f"{allocate} {push_back} tiny other main", 8)))
    page.enter("#search", "tiny" + Keys.ENTER)
    assert page.each(".frame.ancestor", "it.innerText") == ["all", "main", "other"]
    assert page.driver.switch_to.active_element == page.frame("tiny")
    page.enter("#search", "allocate")
    assert page.each("#hits button", "it.innerText") == ["std::allocator::allocate 8 B"]
    page.click("#hits button")
    assert page.driver.switch_to.active_element == page.frame("std::allocator::allocate")
    assert not page["#fold"].is_selected()


def test_search_figures_are_of_what_is_shown(page):
    page.enter("#search", "render")
    assert page["#matches"].text.startswith("2.44 KiB, 25.0% of the 9.77 KiB in all")
    page.click("#cold-only")
    assert page["#matches"].text.startswith("1000 B, 20.0% of the 4.88 KiB of cold memory")
    page.click("#cold-only")
    page.frame("render").click()
    page.enter("#search", "xmalloc")
    assert page["#matches"].text.startswith("1.46 KiB, 60.0% of the 2.44 KiB through render")
    assert "Outside the zoom, 2.93 KiB" in page["#matches"].text


def test_the_lifetime_field_and_the_figures_agree(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", *(
        context(f"f{size}", size, seconds=seconds, density=0)
        for size, seconds in [(1, 0.1), (2, 0.7), (4, 3)])))

    def shown():
        return page["#lifetime"].get_property("value"), page.sizes("#cold-bytes")[0]

    page.enter("#lifetime", "0.5")
    assert shown() == ("0.5", 6) and "whole seconds" in page["#remark"].text
    page.press(Keys.ENTER)
    assert shown() == ("1", 4) and "0.5 became 1" in page["#remark"].text
    assert "lifetime-cold-threshold=1 " in page["#flags"].text
    page.enter("#lifetime", "-3")
    assert "the figures are for 1" in page["#remark"].text
    page.press(Keys.TAB)
    assert shown() == ("1", 4) and not page["#remark"].is_displayed()


def test_a_right_click_or_a_finger_leaves_the_thresholds(page):
    before = page["#flags"].text
    ActionChains(page.driver).context_click(page["#plot"]).perform()
    page.driver.execute_script("document.body.style.paddingBottom = '2000px'")
    top = page.driver.execute_script("return scrollY")
    box, = page.each("#plot", "it.getBoundingClientRect()")
    for kind, up in [("touchStart", 0), *(("touchMove", up) for up in range(20, 160, 20))]:
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {
            "type": kind, "touchPoints": [{"x": box["x"] + 150, "y": box["y"] + 180 - up}]})
    page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_until(lambda: page.driver.execute_script("return scrollY") > top)
    assert page["#flags"].text == before
