import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from bearing_jax import InputError, Recording, diagnose
from bearing_jax.api import diagnose as diagnosing
from bearing_jax.api import report as reporting
from bearing_jax.cli.main import main
from tests import support
from tests.report.machine import RATE, RPM, simulated, write_history

MACHINE = {"sample_rate": RATE, "rpm": RPM, "bearing": 6205}
FLAGS = [f"--{name}={value}" for name, value in MACHINE.items()]
HISTORY = [
    ("new.npy", "normal", 0, "31/01/2025"),
    ("=1+1.npy", "outer", 12, "01/03/2025"),
    ("late.npy", "outer", 30, "01/04/2025"),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_history(tmp_path, HISTORY)
    return tmp_path


def table(path):
    with open(path, newline="", encoding="utf-8") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def points(page):
    return re.findall(r'<a href="#p\d+">(.*?)</a>', page)


def route_page(rows):
    """Of (machine, file, day of March) rows."""
    lines = [f"{name},{machine},2025-03-{day:02}" for machine, name, day in rows]
    Path("list.csv").write_text("\n".join(["path,machine,time", *lines]))
    diagnose("list.csv", report="page.html", **MACHINE)
    return Path("page.html").read_text(encoding="utf-8")


def test_the_command_writes_what_it_prints(folder, capsys):
    np.save("also.npy", 1.1 * simulated("normal"))
    outputs = ["--report=page.html", "--csv=out.csv", "--json"]
    baselines = ["--baseline=new.npy", "--baseline=also.npy"]
    assert main(["diagnose", "manifest.csv", *baselines, *outputs, *FLAGS]) == 0
    printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    rows = table("out.csv")
    assert [row["path"] for row in rows] == ["new.npy", "'=1+1.npy", "late.npy"]
    assert [row["verdict"] for row in rows] == ["normal", "outer", "outer"]
    for row, verdict in zip(rows, printed, strict=True):
        assert float(row["probability_outer"]) == pytest.approx(
            verdict["probabilities"]["outer"], rel=1e-5
        )
        assert row["reasons"] == "; ".join(verdict["reasons"])
    assert float(rows[2]["rms"]) == pytest.approx(simulated("outer", 30).std(), rel=1e-5)
    page = Path("page.html").read_text(encoding="utf-8")
    assert "healthy baseline" in page
    assert "<dt>Baseline</dt><dd>new.npy, also.npy</dd>" in page
    assert "<dt>Bearing</dt><dd>6205</dd>" in page


def test_a_table_left_among_the_recordings_is_not_taken_for_one(folder):
    Path("manifest.csv").unlink()
    first = diagnose(".", csv="out.csv", report="page.html", **MACHINE)
    np.save("newer.npy", simulated("inner"))
    again = diagnose(".", csv="out.csv", report="page.html", **MACHINE)
    assert (len(first), len(again), len(table("out.csv"))) == (3, 4, 4)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"csv": "manifest.csv"}, "one of the inputs"),
        ({"csv": "./late.npy"}, "one of the inputs"),
        ({"csv": "earlier.csv"}, "one of the inputs"),
        ({"report": "link.html"}, "one of the inputs"),
        ({"report": "baseline.html"}, "one of the inputs"),
        ({"csv": "other.csv"}, "not written by --csv"),
        ({"report": "other.csv"}, "not written by --report"),
        ({"report": "page.pdf"}, "must end in .html"),
        ({"report": "absent/page.html"}, "folder that does not exist"),
        ({"csv": "."}, "is a folder"),
        ({"csv": "x" * 300}, "cannot be written"),
        ({"csv": ""}, "empty"),
        ({"report": "page.html", "csv": "page.html"}, "name one file"),
    ],
)
def test_an_unfit_output_is_refused_before_the_work(folder, monkeypatch, outputs, message):
    Path("link.html").symlink_to("late.npy")
    Path("baseline.html").write_text("0.1\n0.2\n")
    Path("other.csv").write_text("time,accel\n0,1\n")
    Path("earlier.csv").write_text("path,verdict,confidence\nnew.npy,normal,1\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(diagnosing, "findings", None)
    with pytest.raises(InputError, match=message):
        diagnose(iter(["manifest.csv", "earlier.csv"]), baseline="baseline.html", **outputs)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_doubtful_time_stops_only_the_page(folder):
    manifest = write_history(folder, HISTORY[1:])
    with pytest.raises(InputError, match="'01/03/2025', may mean 2025-03-01 or 2025-01-03"):
        diagnose(manifest, report="page.html")
    assert len(diagnose(manifest, csv="out.csv")) == 2


def test_only_the_worst_are_drawn(folder, monkeypatch):
    monkeypatch.setattr(reporting, "MAX_DRAWN", 2)
    diagnose(["new.npy", "late.npy", "new.npy", "=1+1.npy"], report="page.html", **MACHINE)
    page = Path("page.html").read_text(encoding="utf-8")
    assert re.findall(r'<a href="#r\d">(.*?)</a>', page) == ["late.npy", "=1+1.npy"]
    assert page.count("<details") == 2
    assert "new.npy (3)" in page


def test_channels_recorded_together_have_a_trend_each(folder):
    np.save("two.npy", np.stack([simulated("normal"), simulated("outer")], 1))
    rows = [f"two.npy,{channel},{hours},Pump" for channel in (0, 1) for hours in (5, 50)]
    Path("list.csv").write_text("\n".join(["path,channel,time,machine", *rows]))
    diagnose("list.csv", report="page.html", **MACHINE)
    page = Path("page.html").read_text(encoding="utf-8")
    assert points(page) == ["Pump, 1", "Pump, 0"]


@pytest.mark.filterwarnings("error")
def test_any_unusable_recording_has_its_place(folder):
    Path("cut.wav").write_bytes(b"RIFF")
    signals = [np.zeros(5000), np.full(5000, np.nan), np.r_[np.inf, simulated("inner")]]
    signals += [np.zeros(0), np.ones((3, 4, 5)), np.array(["a"]), 1e308 * np.sin(np.arange(9))]
    odd = [*(Recording(each, RATE) for each in signals), Recording(np.ones(9), 0, name="\udcff")]
    found = diagnose([*odd, "cut.wav", "new.npy"], report="page.html", csv="out.csv", **MACHINE)
    assert [each.verdict for each in found] == ["unusable"] * 9 + ["normal"]
    assert len(table("out.csv")) == Path("page.html").read_text("utf-8").count("<details") == 10


def test_a_trained_model_needs_no_speed_for_a_page(tiny_run, tmp_path):
    diagnose(support.tiny_recordings(2)[::2], tiny_run, report=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<b>Spectrum</b>") == 2


def test_a_faulty_pump_leads_the_repaired_fans_with_its_first_and_latest_charts(
    folder, monkeypatch
):
    monkeypatch.setattr(reporting, "MAX_DRAWN", 1)
    fans = [(f"Fan {n}", *each) for n in range(3) for each in (("late.npy", 1), ("new.npy", 2))]
    pump = [("Pump", "=1+1.npy", 4), ("Pump", "=1+1.npy", 3), ("Pump", "=1+1.npy", 2)]
    page = route_page([*fans, *pump, ("Pump", "new.npy", 1)])
    assert points(page)[0] == "Pump"
    assert re.search(r"Sound until 2025-03-01; outer race since 2025-03-02; \d+ dB up since", page)
    assert re.findall(r"<h3>(.*?) <", page)[:2] == [
        "Latest: 2025-03-04",
        "First faulty: 2025-03-02",
    ]
    assert "It has no charts" not in page


def test_one_days_route_has_no_trend(folder):
    assert "over time" not in route_page([("Fan", "new.npy", 1), ("Pump", "late.npy", 2)])


def test_a_point_whose_last_recordings_are_unusable_is_not_shown_as_sound(folder):
    np.save("flat.npy", np.zeros(RATE))
    page = route_page([("Fan", "new.npy", 1), ("Fan", "flat.npy", 8), ("Fan", "flat.npy", 15)])
    assert re.search(r'Fan</a><td><span class="badge no_data">Unusable', page)
    assert "no usable recording since 2025-03-08" in page


def test_a_machine_in_zone_d_is_not_green_whatever_its_bearings_say(folder):
    (found,) = diagnose(
        0.4 * simulated("normal"), report="page.html", csv="out.csv", unit="g", **MACHINE
    )
    assert (found.verdict, found.zone, table("out.csv")[0]["zone"]) == ("normal", "D", "D")
    assert found.velocity_mm_s == pytest.approx(18, rel=0.05)
    assert "(1x)" in found.reasons[0]
    page = Path("page.html").read_text(encoding="utf-8")
    assert re.findall(r'class="verdict (\w+)"', page) == ["alarm"]
    assert "99%" not in page.partition("<main>")[2].partition("<figure")[0]


def test_the_measured_order_stands_apart_from_the_expected_one(folder):
    (found,) = diagnose(
        "late.npy", report="page.html", sample_rate=RATE, rpm=RPM, orders="3.64,5.36,2.36,0.4"
    )
    row = re.search(r'<tr class="named">(.*)', Path("page.html").read_text(encoding="utf-8"))[1]
    expected, measured, *_, depth = row.split("<td>")[2:]
    assert (expected, float(measured)) == ("3.64", pytest.approx(3.585, abs=0.011))
    assert depth == f"{found.faults[0].depth:.2f}"


def test_the_length_that_a_page_asks_for_is_enough(folder):
    diagnose(simulated("outer", seconds=0.17), report="page.html", **MACHINE)
    page = Path("page.html").read_text(encoding="utf-8")
    seconds = float(re.search(r"Next:</b> Record for at least ([\d.]+) s", page)[1])
    assert diagnose(simulated("outer", seconds=seconds), **MACHINE)[0].verdict != "unusable"


@pytest.mark.parametrize(
    "facts", [{}, {"rpm": RPM}, {"rpm": RPM, "bearing": [6203, 6205, "NU216"]}]
)
def test_a_page_needs_no_facts_and_takes_several_bearings(folder, facts):
    pair = np.stack([simulated("normal"), simulated("outer")], 1)
    diagnose(pair, report="page.html", sample_rate=RATE, **facts)
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<b>Envelope spectrum</b>" in page
    assert "<dd>1 (also judged: 0)</dd>" in page
