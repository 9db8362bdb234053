"""How the HTML page answers what a reader does, in headless Chromium."""
import pytest
from page_support import Page, browser_fixture, export_fixture, page_fixture  # noqa: F401
from selenium.webdriver import ActionChains, Keys

from sketches import cold, context, sketch
from support import Profiled, mpdata_json


def view(page):
    return (page.frames(), page.each("#rows tr", "it.innerText"), page["#flags"].text,
            page.each("input", "[it.value, it.checked]"), page["#matches"].text)


def test_the_address_keeps_the_view(page):
    start = view(page)
    page.enter("#search", "load|cache")
    page.frame("Shop::load").click()
    page.enter("#lifetime", "50")
    page.click("#cold-only", "#by-context", "th[data-key=allocations] button", ".opener")
    before = view(page)
    assert page.amounts() == [500, 4000] and before != start
    page.driver.refresh()
    page.wait_until_loaded()
    assert view(page) == before
    assert view(Page(page.driver, page.driver.current_url)) == before


def test_back_undoes_only_a_zoom(page):
    def go(step, *frames):
        step()
        page.wait_until(lambda: page.each(".frame.ancestor", "it.innerText") == list(frames))
        assert page["#lifetime"].get_property("value") == "50" and page["#by-type"].is_selected()

    page.frame("render").click()
    page.frame("cache").click()
    page.enter("#lifetime", "50")
    page.click("#by-type")
    go(page.driver.back, "all", "main")
    go(page.driver.back)
    go(page.driver.forward, "all", "main")
    page.click("#bottom-up")
    go(page.driver.forward, "all")
    assert page.frames()[1] == "cache 1000"
    before = view(page)
    assert view(Page(page.driver, page.driver.current_url)) == before


def test_an_edited_address_sets_the_whole_view(page):
    page.driver.execute_script("location.hash = 'lifetime=50&group=type'")
    page.wait_until(page["#by-type"].is_selected)
    assert page.sizes("#cold-bytes") == [5500]


def test_coming_back_applies_the_word_in_the_box(page):
    page.enter("#search", "parse")
    before = view(page)
    page.driver.get("about:blank")
    page.driver.back()
    page.wait_until_loaded()
    assert view(page) == before and page.amounts() == [3000]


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
    address += "&figure=peak&kind=grew&pivot=?&rows=many&open=%zz&what=ever"
    assert view(Page(page.driver, address)) == start


def test_zoom_rows_and_focus_outlast_the_filters(page):
    page.frame("Shop::load").click()
    page.click(".opener")
    for control, key in ("#cold-only", Keys.SPACE), ("#lifetime-slider", Keys.LEFT):
        page[control].send_keys(key)
        assert page.each(".frame.ancestor", "it.innerText") == ["only cold", "main"]
        assert page["li.site"].text.startswith("Shop::load")
        assert page.focused() == page[control]
    assert page.amounts() == [4000, 500]
    page.frame("std::vector::push_back").send_keys(Keys.UP, Keys.DOWN)
    ActionChains(page.driver).click(page["#plot"]).click(page["#plot"]).perform()
    assert page.focused().get_attribute("class").startswith("frame ")


def test_a_zoom_outlasts_a_filter_that_empties_it(page):
    page.frame("parse").click()
    page.click("#cold-only")
    assert page.frames() == ["only cold 5000", "main 5000", "parse 0"] and page.rows() == []
    assert "Nothing here passes" in page["#flame-detail"].get_property("textContent")
    page.click("#cold-only")
    assert page.amounts() == [3000]


def test_a_zoom_follows_its_function_when_the_graph_turns(page):
    page.frame("cache").click()
    page.click("#bottom-up")
    assert page.frames() == ["all 10000", "cache 1000", "render 1000", "main 1000"]


@pytest.mark.parametrize("pattern", [
    "parse|cache", "^t", "[[:upper:]]hop", r"\<load\>", "[]a]che", "_ZN4Shop4loadEi", "allocate$"])
def test_search_finds_what_focus_finds(page, tmp_path, pattern):
    page.enter("#search", pattern)
    expected = mpdata_json("top", tmp_path / "shop.yaml", "--focus", pattern)["total"]["bytes"]
    assert page.sizes("#matches") == [expected] == [sum(page.amounts())] and expected


def test_search_uses_each_frames_own_file_and_line(export, tmp_path):
    (tmp_path / "p.cpp").write_text(
        'char *volatile kept;\nint main() {\n    kept = new char[100];\n#line 1 "gen/grammar.y"\n'
        '    kept = new char[200];\n    kept = new char[400];\n}\n')
    built = Profiled(tmp_path, source=tmp_path / "p.cpp")
    page = export(*built.input)
    for pattern, size in [("grammar.y", 600), (r"p\.cpp$", 100), ("grammar.y:2", 400),
                          ("gen/grammar.y:1", 200), ("grammar.y:2:12", 400), ("grammar.y:2:1", 0),
                          ("mar.y:2", 0), ("p.cpp:1", 0)]:
        page.enter("#search", pattern)
        assert page.sizes("#matches") == [size], pattern
        assert mpdata_json("top", *built.input, "--focus", pattern)["total"]["bytes"] == size


def test_search_says_what_matches_in_only_some_places(export, tmp_path):
    twin = "[[gnu::noinline]] static void run() { kept = new char[100]; }\n"
    (tmp_path / "a.cpp").write_text(f"char *volatile kept;\n{twin}void a() {{ run(); }}")
    (tmp_path / "b.cpp").write_text(
        f"extern char *volatile kept; void a();\n{twin}int main() {{ a(); run(); }}")
    page = export(*Profiled(tmp_path, "a.cpp", source=tmp_path / "b.cpp").input)
    page.enter("#search", "a.cpp")
    assert page.sizes("#matches") == [200] and "100 B is uncertain" in page["#matches"].text
    page.enter("#search", "^run$")
    assert page.sizes("#matches") == [200] and "uncertain" not in page["#matches"].text


def test_a_pattern_that_backtracks_is_refused_and_the_page_goes_on(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", cold("a" * 60 + " main", 1), cold("b main", 2)))
    page.enter("#search", r"(\w+:*)+Settings")
    assert "takes too long" in page["#matches"].text and page.amounts() == [2, 1]
    page.enter("#search", "^b")
    assert page.amounts() == [2]


def test_search_says_when_it_is_looser_than_focus(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", cold("_ZN1AixEi main", 1), cold("Run main", 2),
                         cold("run main", 4)))
    for text, size, remark in [("run", 4, "”."), ("RUN", 6, "” in any case."),
                               ("A::operator[]", 1, "”."), ("or[", 1, "” as plain text."),
                               ("(none", 0, "no function, file or line that matches “(none”.")]:
        page.enter("#search", text)
        assert page.sizes("#matches") == [size] and page["#matches"].text.endswith(remark)


def test_a_jump_shows_all_callers_and_callees(export, tmp_path):
    allocate, push_back = "_ZNSa8allocateEm", "_ZNSt6vector9push_backEv"
    page = export(sketch(tmp_path / "p.yaml", context("huge main", 10**9),
                         cold(f"{allocate} {push_back} _ZNSt5stack4pushEv tiny main", 8),
                         cold(f"{push_back} other main", 16), cold(f"own {push_back} tiny", 32)))
    page.enter("#search", "std::vector::push_back")
    assert page.each("#hits button", "it.innerText") == ["std::vector::push_back 56 B"]
    page.click("#hits button")
    assert page.frames() == ["main 8", "main 16", "tiny 8", "tiny 32", "other 16",
                             "std::stack::push 8", "std::vector::push_back 56", "own 32",
                             "std::allocator::allocate 8"]
    assert page.focused() == page["#hits button"] and sum(page.amounts()) == 56
    page.frame("std::vector::push_back").send_keys(Keys.UP, Keys.ENTER)
    assert page.focused().get_attribute("title").startswith("tiny: 40 B")
    page.driver.back()
    page.wait_until(lambda: "std::vector::push_back 56" in page.frames())
    page.click("#unzoom")
    page.enter("#search", "other" + Keys.ENTER)
    assert page.frames() == ["main 16", "other 16", "std::vector::push_back 16"]


def test_search_figures_follow_the_filters(page):
    page.enter("#search", "render")
    assert page["#matches"].text.startswith("2.44 KiB, 25.0% of the 9.77 KiB allocated, passes")
    page.click("#cold-only")
    assert page["#matches"].text.startswith(
        "1000 B, 10.0% of the 9.77 KiB allocated, passes the filters (cold)")


def test_the_lifetime_field_and_the_figures_agree(export, tmp_path):
    page = export(sketch(tmp_path / "p.yaml", *(
        context(f"f{size}", size, seconds=seconds, density=0)
        for size, seconds in [(1, 0.1), (2, 0.7), (4, 3)])))

    def shown():
        return page["#lifetime"].get_property("value"), page.sizes("#cold-bytes")[0]

    page.enter("#lifetime", "0.5")
    assert shown() == ("0.5", 4) and "0.5 counts as 1" in page["#remark"].text
    page.press(Keys.ENTER)
    assert shown() == ("1", 4) and "lifetime-cold-threshold=1" in page["#flags"].text.split()[1]
    page.enter("#lifetime", "-3")
    assert "the figures are for 1" in page["#remark"].text
    page.press(Keys.TAB)
    assert shown() == ("1", 4)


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
