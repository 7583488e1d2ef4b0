import base64
import subprocess
from itertools import pairwise

import pytest
from selenium.webdriver.common.by import By

from bearing_jax import diagnose, monitor
from benchmarks.monitoring_cases import RPM, vibration, write_point
from tests.report import browsers
from tests.report.machine import RATE, write_history

MARKUP = "<img src=x onerror=alert(1)> {{ 7*7 }} &amp; 'é'"
LONG = "pump_" * 30
HISTORY = [
    (f"{MARKUP}.npy", "inner", 12, "3 March 2025"),
    ("worst.npy", "outer", 40, "2025-04-01 08:00"),
    (f"{LONG}.npy", "normal", 0, "31/01/2025"),
    *((f"day{day}.npy", "normal", 0, f"2025-02-{day:02}") for day in (3, 10, 17)),
]
# The screen position of the highest point of the first spectrum.
PEAK = """
const path = document.querySelector(".spectrum .line"), length = path.getTotalLength();
const points = Array.from({length: 2000}, (_, i) => path.getPointAtLength(length * i / 2000));
const frame = path.closest(".plot").getBoundingClientRect();
return frame.x + frame.width * points.reduce((a, b) => b.y < a.y ? b : a).x / 1000;
"""
# For each chart that shows, the left and right edges of the labels under it.
LABELS = """
return [...document.querySelectorAll("details[open] .plot")].map(plot =>
  [...plot.querySelectorAll("text.x")].map(text => text.getBoundingClientRect())
    .map(box => [box.left, box.right]));
"""
IN_VIEW = (
    "const top = arguments[0].getBoundingClientRect().top; return top > -1 && top < innerHeight"
)


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        with request.param() as opened:
            yield opened


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    diagnose(write_history(folder, HISTORY), report=folder / "diagnose.html")
    sound = [vibration(seed, rate=RATE) for seed in range(5)]
    write_point(folder / "route" / LONG, sound)
    write_point(folder / "route/fan", sound)
    write_point(
        folder / "route" / MARKUP, [*sound, *(vibration(n, 1, rate=RATE) for n in range(3))]
    )
    facts = {"sample_rate": RATE, "rpm": RPM, "bearing": 6205, "unit": "g"}
    monitor(folder / "route", folder / "kept", report=folder / "monitor.html", **facts)
    return folder


@pytest.fixture
def show(browser, folder):
    def opened(command, width=360):
        browsers.set_width(browser, width)
        browser.get((folder / f"{command}.html").as_uri())
        return browser

    return opened


def select(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("command", ["diagnose", "monitor"])
def test_it_fits_the_screen_fetches_nothing_and_keeps_names_as_text(show, command, width):
    page = show(command, width)
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert not select(page, "img, script")
    assert any(each.text.startswith(MARKUP) for each in select(page, ".overview .name"))
    charts = page.execute_script(LABELS)
    assert len(charts) > 8
    for labels in charts:
        assert len(labels) > 1
        assert all(left[1] < right[0] for left, right in pairwise(labels))
        assert labels[0][0] >= 0 and labels[-1][1] <= width


def test_the_named_faults_mark_stands_on_the_peak(show):
    page = show("diagnose")
    mark = select(page, ".comb.outer.named .harmonic")[0].rect["x"]
    assert page.execute_script(PEAK) == pytest.approx(mark, abs=2)
    assert len(select(page, ".comb.inner.named .guide.sideband")) == 12


def test_the_trend_runs_in_order_of_time(show):
    dots = select(show("diagnose"), ".trend figure:last-child circle")
    across = [dot.rect["x"] for dot in dots]
    assert [dot.get_attribute("class") for dot in dots] == ["ok"] * 4 + ["alarm"] * 2
    days = [60.33 * (at - across[0]) / (across[-1] - across[0]) for at in across]
    assert days == pytest.approx([0, 3, 10, 17, 31, 60.33], abs=0.3)
    assert dots[-1].rect["y"] < dots[-2].rect["y"] < dots[0].rect["y"]


@pytest.mark.parametrize("command", ["diagnose", "monitor"])
def test_a_name_in_the_table_opens_its_evidence_and_a_link_leads_back(show, command):
    page = show(command)
    name, back = select(page, ".overview a")[-1], select(page, "details nav a")[-1]
    assert not back.is_displayed()
    name.click()
    assert select(page, "details .verdict")[-1].text.count("No bearing fault seen") == 1
    back.click()
    assert page.execute_script(IN_VIEW, name)


def test_a_print_has_every_point_and_says_what_it_leaves_out(show):
    document = base64.b64decode(show("monitor").print_page())
    reader = [browsers.program("pdftotext"), "-", "-"]
    text = " ".join(subprocess.check_output(reader, input=document).decode().split())
    assert "leaves out the charts of 2 folded" in text
    assert (text.count("Unchanged up to"), text.count("Envelope spectrum")) == (2, 2)
    assert "Back to the table" not in text
