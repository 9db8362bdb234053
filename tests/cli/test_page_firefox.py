"""The page works in Firefox. Debian has no geckodriver, so this speaks Marionette itself."""
import itertools
import json
import socket
import subprocess
import time

import pytest

from sketches import cold, shop, sketch
from support import mpdata, need

pytestmark = pytest.mark.unsanitized

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False}


def wait_for(probe):
    deadline = time.monotonic() + 120
    while not (result := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.ask("NewSession")

    def receive(self):
        digits = itertools.takewhile(bytes.isdigit, iter(lambda: self.stream.read(1), None))
        return json.loads(self.stream.read(int(b"".join(digits))))

    def ask(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def find(self, selector):
        return next(iter(self.ask("FindElement", using="css selector", value=selector).values()))

    def texts(self, selector):
        return self.ask("ExecuteScript", args=[selector], script="return [...document."
                        "querySelectorAll(arguments[0])].map(it => it.textContent)")

    def open(self, path):
        self.ask("Navigate", url=path.as_uri())
        wait_for(lambda: self.texts("#status") != ["Loading…"])
        assert self.texts("#status") == [""]


@pytest.fixture
def firefox(tmp_path):
    need("firefox-esr")
    profile = tmp_path / "firefox"
    profile.mkdir()
    (profile / "user.js").write_text("".join(
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
        for key, value in PREFERENCES.items()))
    port = profile / "MarionetteActivePort"
    with subprocess.Popen(["firefox-esr", "--headless", "--no-remote", "--marionette", "--profile",
                           profile], env={"HOME": str(profile), "PATH": "/usr/bin:/bin"},
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            number = int(wait_for(lambda: port.exists() and port.read_text()))
            with socket.create_connection(("127.0.0.1", number), timeout=120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


def test_search_zoom_back_and_compare(firefox, tmp_path):
    profile = shop(tmp_path / "shop.yaml", wrapper="take")
    mpdata("export", profile, "-o", "page.html")
    firefox.open(tmp_path / "page.html")
    assert firefox.texts("#cold-bytes") == ["4.88 KiB50.0% of 9.77 KiB"]
    firefox.ask("ElementSendKeys", id=firefox.find("#search"), text="parse|cache")
    wait_for(lambda: firefox.texts("#rows td:first-child") == ["2.93 KiB", "1000 B"])
    firefox.ask("ElementClick", id=firefox.find(".frame[title^=render]"))
    assert firefox.texts("#rows td:first-child") == ["1000 B"]
    colour = firefox.ask("GetElementCSSValue", id=firefox.find(".frame"),
                         propertyName="background-color")
    assert colour.startswith("oklab(")
    firefox.ask("Back")
    wait_for(lambda: firefox.texts("#rows td:first-child") == ["2.93 KiB", "1000 B"])

    base = sketch(tmp_path / "old.yaml", cold("cache+1 render+4 main+3", 9000))
    mpdata("export", profile, "--base", base, "-o", "change.html")
    firefox.open(tmp_path / "change.html")
    assert firefox.texts("#rows td:first-child")[:2] == ["-7.81 KiB", "+4.39 KiB"]
