"""`monitor` night after night, through its call and its command."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import msgspec
import numpy as np
import pytest

from bearing_jax import InputError, monitor
from bearing_jax.cli.main import main
from bearing_jax.monitoring import measuring
from bearing_jax.monitoring.reading import Reading
from bearing_jax.monitoring.workdir import opened
from benchmarks.monitoring import real_histories
from benchmarks.monitoring_cases import RPM, day, vibration, write_point
from tests import support

RATE = 12_000
FACTS = {"sample_rate": RATE, "rpm": RPM, "bearing": 6205}
FLAGS = [f"--{name}={value}" for name, value in FACTS.items()]
SOUND = [vibration(seed, rate=RATE) for seed in range(7)]
FAULTY = [vibration(seed, fault=1, rate=RATE) for seed in range(3)]


@pytest.fixture(autouse=True)
def _inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that are read."""
    names, load = [], measuring.load_together
    monkeypatch.setattr(measuring, "load_together", lambda e: names.append(e.path.name) or load(e))
    return names


def run(route="route", workdir="kept", **options):
    return {each.machine: each for each in monitor(route, workdir, **FACTS | options)}


def states(status):
    return "".join(step.state[0] for step in status.history)


def write_manifest(header, rows):
    Path("list.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def save(names, signals):
    for name, signal in zip(names, signals, strict=False):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        np.save(name, signal)


def test_the_command_ranks_the_points_and_exits_with_3_for_an_alarm(capsys):
    write_point(Path("route/fan"), SOUND)
    assert main(["monitor", "route", "--workdir=kept", *FLAGS]) == 0
    assert "Unchanged" in capsys.readouterr().out
    write_point(Path("route/pump"), SOUND[:5] + FAULTY)
    assert main(["monitor", "route", "--workdir=kept", "--json", *FLAGS]) == 3
    pump, fan = map(json.loads, capsys.readouterr().out.splitlines())
    assert [pump[key] for key in ("machine", "state", "since", "fault")] == [
        "pump",
        "alarm",
        day(7),
        "outer",
    ]
    assert pump["history"][4] == {"time": day(4), "state": "ok"}
    assert (fan["state"], fan["since"], fan["fault"]) == ("ok", day(4), None)


def test_an_alarm_outlasts_a_stop_in_the_exit_status_until_a_repair_is_marked(capsys):
    command = ["monitor", "route", "--workdir=kept", "--json", *FLAGS]
    write_point(Path("route/pump"), [*SOUND[:5], *FAULTY[:3], 0 * SOUND[0]])
    assert main(command) == 3
    pump = json.loads(capsys.readouterr().out)
    assert (pump["state"], pump["has_alarm"]) == ("no_data", True)
    assert main([*command, f"--repaired=pump@{day(9)}"]) == 0


def test_a_night_reads_only_new_files_and_old_ones_may_go(reads):
    history = SOUND[:6] + FAULTY
    write_point(Path("whole/pump"), history)
    at_once = run("whole", "other")
    reads.clear()
    for number, signal in enumerate(history):
        shutil.rmtree("route", ignore_errors=True)
        write_point(Path("route/pump"), [signal], number)
        nightly = run()
    assert reads == [f"{day(number)}.npy" for number in range(9)]
    shutil.rmtree("route/pump")
    assert nightly == at_once == run()
    assert Path("kept/report.html").read_text("utf-8").count('class="spectrum"') == 2


def test_several_processes_measure_as_one_does(monkeypatch):
    write_point(Path("route/pump"), SOUND[:5] + FAULTY)
    alone = run()
    monkeypatch.setattr(measuring, "_WORTH_PROCESSES", 8)
    assert run(workdir="shared") == alone


def test_a_late_file_a_moved_one_and_a_rewritten_one_take_their_places():
    write_point(Path("route/pump"), SOUND[:5] + FAULTY)
    late = Path(f"route/pump/{day(6)}.npy").rename("late.npy")
    assert states(run()["pump"]) == "lllloow"
    late.rename(f"route/pump/{day(6)}.npy")
    Path(f"route/pump/{day(0)}.npy").rename(f"route/pump/old_{day(0)}.npy")
    assert states(run()["pump"]) == "lllloowa"
    write_point(Path("route/pump"), SOUND[5:], 6)
    assert states(run()["pump"]) == "lllloooo"


def test_a_manifests_rows_may_be_corrected_after_their_files_are_gone(reads):
    names = [f"{number}.npy" for number in range(8)]
    save(names, SOUND[:3] + FAULTY + SOUND[3:])
    write_manifest("path,machine,time", [(name, "Pmup", day(n)) for n, name in enumerate(names)])
    assert run("list.csv")["Pmup"].state == "alarm"
    reads.clear()
    for name in names[:6]:
        Path(name).unlink()
    rows = [(name, "Pump", day(n), "yes" if n >= 6 else "") for n, name in enumerate(names)]
    write_manifest("path,machine,time,repaired", rows)
    (found,) = run("list.csv").values()
    assert (found.machine, states(found), reads) == ("Pump", "llllwall", [])
    assert "2 of the 5" in found.reasons[0]


def test_dates_that_a_spreadsheet_has_turned_into_numbers():
    save(["a.npy", "b.npy"], SOUND)
    write_manifest("path,machine,date", [("a.npy", "Pump", 45717.25)])
    assert run("list.csv")["Pump"].since == "2025-03-01T06:00:00"
    write_manifest("path,machine,time", [("b.npy", "Pump", 45718)])
    with pytest.raises(InputError, match="may be a spreadsheet's date, 2025-03-02"):
        run("list.csv")
    write_manifest("path,machine,time", [("b.npy", "Pump", 12)])
    with pytest.raises(InputError, match="earlier ones were dates"):
        run("list.csv")


def test_other_facts_measure_the_files_again():
    write_point(Path("route/pump"), SOUND[:2])
    assert run()["pump"].velocity_mm_s is None
    found = run(unit="g")["pump"]
    assert (found.velocity_mm_s > 0, len(found.history)) == (True, 2)


def test_a_run_without_facts_takes_those_last_given_for_its_route(reads):
    write_point(Path("route/pump"), SOUND)
    first = run(unit="g", rpm=np.float32(RPM), machine_class=(2.3, 4.5, 7.1))
    assert monitor("route", "kept") == [first["pump"]] and len(reads) == 7


def test_a_night_with_a_flag_forgotten_spoils_no_history():
    write_point(Path("route/pump"), SOUND[:2])
    run()
    write_point(Path("route/pump"), SOUND[2:3], 2)
    (forgetful,) = monitor("route", "kept", rpm=RPM)
    assert (states(forgetful), "--sample_rate" in forgetful.reasons[0]) == ("lln", True)
    assert states(run()["pump"]) == "lll"


def test_a_repair_by_flag_is_remembered_and_can_be_taken_back():
    write_point(Path("route/pump/DE"), FAULTY)
    assert run(repaired={"Pump": day(3)})["pump/DE"].state == "learning"
    write_point(Path("route/pump/DE"), SOUND[:2], 3)
    assert states(run()["pump/DE"]) == "lwall"
    assert states(run(repaired={"pump": "never"})["pump/DE"]) == "lwaaa"
    for mark, message in (({"mill": day(3)}, "no point"), ({"pump": 12}, "a time like")):
        with pytest.raises(InputError, match=message):
            run(repaired=mark)


def test_each_point_has_its_own_baseline_and_a_faulty_one_is_not_used():
    for name, gain in (("pump", 1), ("fan", 5)):
        write_point(Path("before", name), [gain * SOUND[6]])
        write_point(Path("route", name), [5 * each for each in SOUND[:3]])
    write_point(Path("before/pump"), [5 * FAULTY[0]], 1)
    found = run(baseline="before")
    assert (states(found["pump"]), states(found["fan"])) == ("owa", "ooo")
    assert f"{day(1)}.npy is not used: it shows a fault" in found["pump"].reasons[-1]
    shutil.rmtree("before")
    assert run() == found


@pytest.mark.parametrize("seconds", [1, 0.1])
@pytest.mark.parametrize("kind", ["flat", "noise", "hum", "stopped", "cut"])
def test_a_dead_sensor_or_a_stopped_machine_is_no_data(kind, seconds):
    samples = round(seconds * RATE)
    noise = np.random.default_rng(0).normal(0, 0.05, samples)
    hum = noise + np.sin(2 * np.pi * 50 * np.arange(samples) / RATE)
    last = {"flat": 0 * noise, "hum": hum, "stopped": SOUND[6][:samples] / 20}.get(kind, noise)
    write_point(Path("route/pump"), [*(each[:samples] for each in SOUND[:5]), last])
    if kind == "cut":
        os.truncate(f"route/pump/{day(5)}.npy", 200)
    assert states(run()["pump"]) == "llllon"


def test_one_dead_channel_of_two_is_not_ok():
    pairs = [np.stack([each, np.roll(each, 999)], 1) for each in SOUND[:6]]
    write_point(Path("route/pump"), [*pairs[:5], pairs[5] * [1, 0]])
    found = run()["pump"]
    assert (found.state, "has no signal" in found.reasons[0]) == ("no_data", True)


def test_a_rough_machine_on_sound_bearings_is_never_ok():
    unbalance = 0.4 * np.sin(2 * np.pi * RPM / 60 * np.arange(RATE) / RATE)
    write_point(Path("route/fan"), [each + unbalance for each in SOUND])
    found = run(unit="g", machine_class="2-rigid")["fan"]
    assert (states(found), found.zone, found.fault) == ("wwaaaaa", "D", None)
    assert "(1x)" in found.reasons[0]


@pytest.mark.parametrize(
    ("names", "point", "times"),
    [
        (
            ["p/a_20250302_0800", "p/b_20250301T143005"],
            "p",
            ["2025-03-01 14:30:05", "2025-03-02 08:00"],
        ),
        (["p/2025/03/02/x", "p/2025/02/28/x"], "p", ["2025-02-28", "2025-03-02"]),
        (["p/2025-03/20250302", "p/2025-02/20250228"], "p", ["2025-02-28", "2025-03-02"]),
        (["2025-03-02/p", "2025-03-01/p"], "p", ["2025-03-01", "2025-03-02"]),
        (["p/01-03-2025", "p/28-02-2025"], "p", ["28/02/2025", "01/03/2025"]),
        (["p/2025-03-02_1480rpm", "p/1740787200"], "p", ["2025-03-01 00:00:00", "2025-03-02"]),
        (["p/2025-03-02_take8", "p/2025-03-02_take7"], "p", ["2025-03-02"] * 2),
        (["p/07042025", "p/13032025"], "p", ["13/03/2025", "07/04/2025"]),
        (["p/07Apr2025", "p/13March2025"], "p", ["13 Mar 2025", "07 Apr 2025"]),
        (["p/run10", "p/run9"], "p", ["9", "10"]),
        (
            ["2004.02.12.10.42.39", "2004.02.12.10.32.39"],
            "route",
            ["2004-02-12 10:32:39", "2004-02-12 10:42:39"],
        ),
    ],
)
def test_points_and_times_come_from_names(names, point, times):
    save([f"route/{name}.npy" for name in names], SOUND)
    assert {k: [s.time for s in v.history] for k, v in run().items()} == {point: times}


def test_files_of_two_machines_in_one_folder_are_two_points():
    save([f"route/{name}_{day(n)}.npy" for name in ("pump", "fan") for n in (0, 1)], SOUND)
    assert set(run()) == {"route, pump", "route, fan"}


@pytest.mark.parametrize("form", ["pump{0}_{1}_09{0}0", "{1}_09{0}0_pump{0}", "pump{0}_00{2}"])
def test_a_name_that_recurs_beside_another_is_a_point_also_night_by_night(form):
    for n in range(3):
        save([f"route/{form.format(at, day(n), n)}.npy" for at in (1, 2)], [FAULTY[n], SOUND[n]])
        found = run()
    assert {name: states(each) for name, each in found.items()} == {
        "route, pump1": "lwa",
        "route, pump2": "lll",
    }


@pytest.mark.parametrize("cell", ["pending", "not repaired", day(9)])
def test_only_a_plain_mark_ends_an_alarm(cell):
    save(["a.npy", "b.npy", "c.npy"], FAULTY)
    rows = [
        ("a.npy", "Pump 3", day(0), ""),
        ("b.npy", "pump3", day(1), ""),
        ("c.npy", "Pump-3", day(2), cell),
    ]
    write_manifest("path,machine,time,repaired", rows)
    (found,) = run("list.csv").values()
    assert (found.state, f"{cell!r} marks no repair" in found.reasons[-1]) == ("alarm", True)
    with pytest.raises(InputError, match="in the future"):
        run("list.csv", repaired={"Pump 3": "2099-01-01"})


def test_a_logger_that_is_stuck_or_whose_clock_is_wrong_is_pointed_out():
    write_point(Path("route/stuck"), [SOUND[0]] * 2)
    save([f"route/clock/{name}.npy" for name in ("1970-01-01", day(0), "2099-01-01")], SOUND)
    stuck, clock = (" ".join(run()[name].reasons) for name in ("stuck", "clock"))
    assert "the same samples" in stuck
    assert "lies in the future" in clock
    assert "1970-01-01.npy: nothing tells its time" in clock


def test_a_files_own_time_counts_unless_it_is_that_of_copying():
    save(["route/pump/april.npy", "route/pump/march.npy"], SOUND)
    with pytest.raises(InputError, match="nothing tells its time"):
        run()
    os.utime("route/pump/march.npy", (0, 1_741_000_000))
    assert run()["pump"].history[0].time.startswith("2025-03-0")


def test_a_logger_may_overwrite_one_file():
    for number in range(3):
        save(["route/pump/latest.npy"], SOUND[number:])
        os.utime("route/pump/latest.npy", (0, 1_741_000_000 + 86_400 * number))
        found = run()["pump"]
    os.utime("route/pump/latest.npy")
    assert len(found.history) == 3
    assert run()["pump"] == found


def test_an_undated_stray_file_and_a_silent_logger_are_pointed_out():
    write_point(Path("route/pump"), SOUND[:2])
    write_point(Path("route/fan"), SOUND[:2], 30)
    save(["route/fan/spare.npy"], FAULTY)
    found = run()
    assert "overdue" in found["pump"].reasons[-1]
    assert "spare.npy: nothing tells its time" in found["fan"].reasons[-1]


def test_a_trained_model_may_judge(tiny_run):
    write_point(Path("route/pump"), [support.tone("inner", seed) for seed in (0, 1, 2)])
    (found,) = monitor("route", "kept", model=tiny_run, sample_rate=support.RATE)
    assert (found.state, found.fault) == ("alarm", "inner")


def test_a_route_that_cannot_be_read_says_why():
    write_point(Path("route/pump"), SOUND[:2])
    with pytest.raises(InputError, match="--sample_rate"):
        monitor("route", "kept")
    assert len(run()["pump"].history) == 2


def test_a_workdir_that_is_busy_newer_or_damaged_is_refused():
    write_point(Path("route/pump"), SOUND[:1])
    with opened(Path("kept")), pytest.raises(InputError, match="Another process"):
        run()
    connection = sqlite3.connect("kept/monitor.sqlite")
    connection.execute("PRAGMA user_version = 2")
    connection.close()
    with pytest.raises(InputError, match="has format 2"):
        run()
    Path("kept/monitor.sqlite").write_text("x" * 5000)
    with pytest.raises(InputError, match="damaged"):
        run()


def test_a_reading_of_format_1_still_opens():
    levels = {"channel": "x", "bands": [0.0] * 13, "sample_rate": 1e4, "calibration": [False, 1.0]}
    severity = {"velocity_mm_s": 3.0, "band": [10.0, 1000.0], "zone": "C", "peak_g": 0.5}
    severity |= {"machine_class": "2-rigid", "carrier": "1x", "strongest_hz": 25.0, "channel": "x"}
    vitals = {"channels": [levels], "rpm": 1480.0, "depths": {"outer": 0.4}, "asked": None}
    stored = {"verdict": "outer", "reason": "so", "fault": "outer", "is_clean": False}
    reading = msgspec.convert(stored | {"vitals": vitals, "severity": severity}, Reading)
    assert (reading.fault, reading.severity.is_rough, reading.is_blank) == ("outer", True, False)


def test_a_full_disk_and_a_kill_lose_nothing():
    write_point(Path("route/pump"), SOUND[:5])
    run()
    write_point(Path("route/pump"), FAULTY, 5)
    write_point(Path("route/fan"), SOUND)
    size, page = Path("kept/monitor.sqlite").stat().st_size, Path("kept/report.html").read_bytes()
    arguments = support.command("monitor", "route", "--workdir=kept", *FLAGS)
    limited = ["sh", "-c", f'ulimit -f {size // 512} && exec "$@"', "sh", *arguments]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert (done.returncode, "Free some space" in done.stderr) == (1, True)
    assert Path("kept/report.html").read_bytes() == page
    with subprocess.Popen(arguments) as process:
        while process.poll() is None and not _is_writing():
            pass
        process.kill()
    assert run() == run(workdir="fresh")


def _is_writing():
    with contextlib.suppress(FileNotFoundError):
        return any(Path("kept/monitor.sqlite-journal").read_bytes()[:512])
    return False


def test_real_runs_to_failure(data_dir, tmp_path):
    assert [each for each in real_histories(data_dir, tmp_path) if not each[-1]] == []
