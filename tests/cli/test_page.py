"""The HTML page, in headless Chromium."""
import os
import random
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from sketches import HOSTILE_NAMES, cold, context, hostile, shop, sketch
from support import mpdata, need, summary

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--window-size=1280,1000"]


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    need("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get(path.as_uri())
        WebDriverWait(driver, 30, 0.02).until(lambda _: "Loading" not in self["#status"].text)

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.driver.execute_script(script, selector)

    def sizes(self, selector):
        return self.each(selector, "Number(it.dataset.bytes)")

    def frames(self):
        return self.each(".frame", "[it.title.split(': ')[0], Number(it.dataset.bytes)].join(' ')")

    def frame(self, name):
        return self[f".frame[title^='{name}: ']"]

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def enter(self, selector, text):
        self[selector].send_keys(Keys.CONTROL, "a", Keys.NULL, text)


@pytest.fixture
def export(browser, tmp_path):
    def opened(profile, *options):
        mpdata("export", profile, "-o", tmp_path / "page.html", *options)
        return Page(browser, tmp_path / "page.html")

    yield opened
    # Script errors end up here, and so would any request, which the page's policy blocks.
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture
def page(export, tmp_path):
    return export(shop(tmp_path / "shop.yaml"))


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
    page["#cold-only"].send_keys(Keys.TAB)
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
    assert len(page.sizes("#rows tr")) == 5 and page.sizes(".match") == []


def test_sort_and_stacks(page):
    for key, expected in [("bytes", [500, 1000, 1500, 3000, 4000]),
                          ("allocations", [3000, 500, 1500, 4000, 1000]),
                          ("lifetime", [1500, 4000, 1000, 500, 3000]),
                          ("density", [3000, 1500, 500, 4000, 1000]),
                          ("site", [4000, 500, 1000, 3000, 1500])]:
        page[f"th[data-key={key}] button"].send_keys(Keys.ENTER)
        assert page.sizes("#rows tr") == expected
    page["summary"].click()
    WebDriverWait(page.driver, 5, 0.02).until(lambda _: page["li.site"])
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
    assert sorted(page.each("summary", "it.firstChild.data.trimEnd()")) == shown
    assert sorted(page.each(".frame", "it.title.split(': ')[0]")[2:]) == shown
    assert page.driver.execute_script("return [window.hacked, document.images.length]") == [None, 0]


def test_totals_of_a_real_profile(export, small):
    page = export(small.mpd)
    figures = summary(small.mpd)
    assert page.sizes("#total-bytes") == [figures["total_bytes"]]
    assert page.sizes("#cold-bytes") == [figures["cold_bytes"]]
    assert page.frames()[0] == f"all {figures['total_bytes']}"
