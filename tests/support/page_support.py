"""The HTML page, open in headless Chromium."""
import contextlib
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from sketches import shop
from support import mpdata, need

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--window-size=1280,1000"]


@pytest.fixture(name="browser", scope="module")
def browser_fixture():
    need("chromium")
    need("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@contextlib.contextmanager
def window(browser, width, height=800):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    try:
        yield
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


class Page:
    def __init__(self, driver, address):
        self.driver = driver
        # Going to the same file again would not load it anew.
        driver.get("about:blank")
        driver.get(address)
        self.wait_until_loaded()

    def wait_until(self, condition):
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def wait_until_loaded(self):
        self.wait_until(lambda: "Loading" not in self["#status"].text)
        self.wait_for_search()

    def wait_for_search(self):
        self.wait_until(lambda: self["#search-results"].get_attribute("aria-busy") != "true")

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.driver.execute_script(script, selector)

    def sizes(self, selector):
        return self.each(selector, "Number(it.dataset.bytes)")

    def rows(self):
        """The text of each cell of the table, without what is inside open rows."""
        return self.each("#rows .figures:not(.inside)", "[...it.cells].map(cell => cell.innerText)")

    def inner_rows(self):
        return self.each(".figures.inside", "[it.cells[0].innerText, it.lastChild.innerText]")

    def amounts(self):
        return self.sizes("#rows .figures:not(.inside)")

    def box(self, selector):
        """Where an element is in the window."""
        return self.each(selector, "['x', 'y'].map(key => it.getBoundingClientRect()[key])")[0]

    def focused(self):
        return self.driver.switch_to.active_element

    def shades(self):
        return dict(self.each(".frame", "[it.title.split(': ')[0], it.classList[1].slice(6)]"))

    def click(self, *selectors):
        for selector in selectors:
            self[selector].click()

    def frames(self):
        return self.each(".frame", "[it.title.split(': ')[0], Number(it.dataset.bytes)].join(' ')")

    def frame(self, name):
        return self[f".frame[title^='{name}: ']"]

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.wait_for_search()

    def enter(self, selector, text):
        self[selector].send_keys(Keys.CONTROL, "a", Keys.NULL, text)
        self.wait_for_search()


@pytest.fixture(name="export")
def export_fixture(browser, tmp_path):
    def opened(profile, *options):
        mpdata("export", profile, "-o", tmp_path / "page.html", *options)
        return Page(browser, (tmp_path / "page.html").as_uri())

    yield opened
    # Script errors end up here, and so would any request, which the page's policy blocks.
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture(name="page")
def page_fixture(export, tmp_path):
    return export(shop(tmp_path / "shop.yaml", wrapper="take"))
