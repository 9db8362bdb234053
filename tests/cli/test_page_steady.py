"""Nothing on the HTML page moves while it is being used, and the focus stays where it was."""
import pytest
from page_support import browser_fixture, export_fixture, page_fixture, window  # noqa: F401
from selenium.webdriver import ActionChains, Keys

from sketches import cold, context, sketch


@pytest.fixture
def busy_profile(tmp_path):
    """Lowering the lifetime makes the graph deeper, and the table longer."""
    return sketch(tmp_path / "p.yaml", cold("first main", 8), *(
        context([f"f{n}", *(f"g{level}" for level in range(n)), "main"], 100 + n,
                seconds=1.5 ** n / 10, density=0.01) for n in range(18)))


def scroll_to(page, selector):
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", page[selector])


@pytest.mark.parametrize("width", [390, 1280])
def test_a_drag_to_the_left_keeps_the_plot_and_the_density(export, browser, busy_profile, width):
    with window(browser, width):
        page = export(busy_profile)
        page.click("#cold-only")
        scroll_to(page, "#plot")
        place = page.box("#plot")
        hand = ActionChains(browser, duration=0)
        hand.move_to_element_with_offset(page["#plot"], 120, 40).click_and_hold().perform()
        for step, rows in (-50, 5), (-90, 12), (139, 1):
            hand.move_by_offset(step, 1).perform()
            assert page.box("#plot") == pytest.approx(place, abs=1)
            assert len(page.amounts()) >= rows if step < 0 else len(page.amounts()) == rows
        hand.release().perform()
        assert page["#density"].get_property("value") == "0.05"


def test_a_click_that_leaves_a_field_reaches_its_target(page):
    def type_and_click(text, selector):
        page.enter("#lifetime", text)
        scroll_to(page, selector)
        place = page.box(selector)
        hand = ActionChains(page.driver, duration=0)
        hand.click_and_hold(page[selector]).perform()
        assert page.box(selector) == place
        hand.release().perform()

    type_and_click("0.5", "#copy")
    page.wait_until(lambda: page["#copy"].text == "Copied")
    page.enter("#search", Keys.CONTROL + "v")
    assert "-memprof-ave-lifetime-cold-threshold=1 " in page["#search"].get_property("value")
    page.enter("#search", Keys.BACKSPACE)
    type_and_click("-1", ".opener")
    assert len(page.inner_rows()) == 2
    type_and_click("2.5", ".frame[title^=parse]")
    assert page.amounts() == [3000]


@pytest.mark.parametrize("width", [390, 1280])
def test_every_control_keeps_its_place_and_the_focus(export, browser, busy_profile, tmp_path,
                                                     width):
    base = sketch(tmp_path / "old.yaml", context("first main", 8))
    with window(browser, width, 600):
        page = export(busy_profile, "--base", base)
        page.enter("#search", "^[fg]")
        for selector, key in [
                ("#hits button", Keys.ENTER), ("#unzoom", Keys.ENTER), ("#bottom-up", Keys.SPACE),
                ("#by-context", Keys.SPACE), ("th[data-key=old] button", Keys.ENTER),
                ("#rows tr:nth-child(9) .opener", Keys.ENTER), ("#by-type", Keys.SPACE),
                ("#by-line", Keys.SPACE), ("#cold-only", Keys.SPACE),
                ("#lifetime-slider", Keys.HOME), ("#restore", Keys.ENTER),
                ("#turned-cold", Keys.ENTER)]:
            scroll_to(page, selector)
            place, address = page.box(selector), browser.current_url
            browser.execute_script("arguments[0].focus()", page[selector])
            page.press(key)
            assert browser.current_url != address, selector
            assert page.box(selector) == pytest.approx(place, abs=1), selector
            assert page.focused() == page[selector], selector


def test_selecting_text_opens_nothing(page):
    scroll_to(page, ".source")
    hand = ActionChains(page.driver, duration=0)
    start = -page[".source"].size["width"] // 2 + 1
    hand.move_to_element_with_offset(page[".source"], start, 0).click_and_hold()
    hand.move_by_offset(120, 0).release().perform()
    assert page.driver.execute_script("return String(getSelection())").startswith("take line")
    hand.move_by_offset(0, 24).move_to_element_with_offset(page[".source"], start + 20, 0)
    hand.double_click().perform()
    assert page.driver.execute_script("return String(getSelection())").strip() == "take"
    assert page.inner_rows() == []
    hand.move_to_element(page.frame("cache")).move_to_element(page["#flame-detail"]).perform()
    assert page["#flame-detail"].text.startswith("cache: 1000 B")
