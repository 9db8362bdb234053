"""The HTML page of programs that `mpdata record` ran, in headless Chromium."""
import re

import pytest
from page_support import browser_fixture, export_fixture, window  # noqa: F401
from selenium.webdriver import Keys

from support import mpdata, mpdata_json, run

pytestmark = pytest.mark.unsanitized

PROGRAM = """#include <stdlib.h>
#include <unistd.h>
void *volatile kept;
void churn(void) { for (int i = 0; i < 1000; i++) free(kept = malloc(10000)); }
void table(void) { kept = malloc(1 << 20); usleep(50000); free(kept); }
static void leak(int size) { kept = malloc(size); }
void again(void) { leak(1); }
int main(int count, char **words) {
    churn();
    leak(atoi(words[1]));
#ifdef TWICE
    again();
#endif
    table();
    usleep(50000);
}
"""


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    (folder / "p.c").write_text(PROGRAM)
    for name, flags, leaked in [("old", ["-g"], 1000), ("new", ["-g"], 5000), ("named", [], 1000),
                                ("stripped", ["-s"], 1000),
                                ("exported", ["-s", "-rdynamic", "-DTWICE"], 1000)]:
        run("cc", "-O0", *flags, "p.c", "-o", name, cwd=folder)
        mpdata("record", "-o", folder / f"{name}.mpd", folder / name, leaked)
    return folder


def lines(page):
    return [(row[-1].split()[0], size) for row, size in zip(page.rows(), page.amounts())]


def test_a_recording_opens_on_the_peak_and_calls_nothing_cold(export, recordings):
    page = export(recordings / "old.mpd")
    assert lines(page) == [("table", 1 << 20), ("leak", 1000)]
    assert page.frames()[0] == f"all {(1 << 20) + 1000}"
    assert "of the 1.00 MiB live at the peak" in page["#table-scope"].text
    assert not re.search("cold|warm|density|threshold", page["body"].text, re.IGNORECASE)
    assert not any("cold" in title for title in page.each(".frame", "it.title"))
    page.click("#show-live")
    assert lines(page) == [("leak", 1000)]
    page.click("#show-bytes")
    assert lines(page) == [("churn", 10**7), ("table", 1 << 20), ("leak", 1000)]
    page.click("#show-held")
    held = mpdata_json("top", recordings / "old.mpd", "--by", "held")["rows"]
    assert page.amounts() == [row["held_bytes"] for row in held if row["held_bytes"]]
    assert lines(export(recordings / "old.mpd", "--by", "live")) == [("leak", 1000)]


def test_live_bytes_over_time(export, recordings):
    page = export(recordings / "old.mpd")
    assert re.fullmatch(r"Highest, at .*s: 1\.00 MiB", page["#timeline-detail"].text)
    page["#timeline"].send_keys(Keys.RIGHT * 256)
    assert page["#timeline-detail"].text.endswith(": 1000 B")


def test_a_small_context_that_is_all_of_a_figure_is_not_folded(export, recordings):
    page = export(recordings / "old.mpd", "--max-contexts=1", "--by=live")
    assert lines(page) == [("leak", 1000)]
    assert page.sizes("#peak-bytes") == [(1 << 20) + 1000]


def test_two_recordings_are_compared_by_each_figure(export, browser, recordings):
    with window(browser, 390):
        page = export(recordings / "new.mpd", "--base", recordings / "old.mpd")
        page.click("#show-live")
        assert [row[:4] for row in page.rows()] == [["+3.91 KiB", "1000 B", "4.88 KiB", "0"]]
        assert page.each("#change-kinds b", "[it.parentNode.id, it.innerText]") == [
            ["appeared", "0"], ["vanished", "0"], ["grew", "1"], ["shrank", "0"]]
        assert len(page.each("#timeline path", "0")) == 2
        assert "cold" not in page["body"].text.lower()
        assert page.each("html", "it.scrollWidth <= innerWidth") == [True]


def test_frames_without_debug_info(export, recordings):
    assert export(recordings / "named.mpd").rows()[0][-1].startswith("table named from main")
    page = export(recordings / "stripped.mpd")
    assert re.match(r"stripped\+0x\w+ from stripped\+0x", page.rows()[0][-1])
    page = export(recordings / "exported.mpd", "--by=live")
    assert re.fullmatch(r"main exported via exported\+0x\w+", page.rows()[0][-1])


def test_an_estimate_and_a_part_are_marked(export, recordings, small):
    page = export(small.mpd)
    assert page.each("#figure label", "it.innerText.trim()") == ["Allocated", "Held (estimate)"]
    page.click("#show-held")
    assert "held on average (estimate)" in page["#table-scope"].text
    assert not page["#timeline"].is_displayed()
    mpdata("merge", small.mpd, recordings / "old.mpd", "-o", "both.mpd")
    page = export("both.mpd")
    assert "Peak (some runs only)" in page["#figure"].text
    assert page["#show-bytes"].is_selected()
    assert "some runs only" in page["#timeline-heading"].text
    assert "Live*: some runs only." in page["#table-scope"].text
    page = export(small.mpd, "--base", small.mpd, "--by", "held")
    assert "Sizes are bytes held on average (estimate)." in page["#table-scope"].text
