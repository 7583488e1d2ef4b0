"""Which baselines `diagnose` uses."""

import numpy as np
import pytest

from bearing_jax import Recording, diagnose, load_model
from bearing_jax.data.points import pair_baselines
from tests import support
from tests.report.machine import RATE, RPM, simulated

MACHINE = {"sample_rate": RATE, "rpm": RPM, "bearing": 6205}


def sound(level, start=0):
    return level * np.roll(simulated("normal"), start)


def manifest(path, rows):
    for at, (_, signal) in enumerate(rows):
        np.save(path.with_name(f"{path.stem}{at}.npy"), signal)
    lines = [f"{path.stem}{at}.npy,{machine}" for at, (machine, _) in enumerate(rows)]
    path.write_text("\n".join(["path,machine", *lines]))
    return path


def test_a_baseline_that_shows_a_fault_or_is_the_recording_is_named_and_not_used(tmp_path):
    history = {"january": sound(1), "march": simulated("outer", 11), "april": simulated("outer")}
    for name, signal in history.items():
        np.save(tmp_path / f"{name}.npy", signal)
    (found,) = diagnose(tmp_path / "april.npy", baseline=tmp_path, **MACHINE)
    unused = " ".join(each for each in found.reasons if "not used" in each)
    assert found.verdict == "outer"
    assert ["march" in unused, "april" in unused, "january" in unused] == [True, True, False]


def test_a_copy_of_the_recording_does_not_hide_its_change():
    loud = Recording(sound(8), RATE, name="today")
    baseline = [Recording(sound(1, 480), RATE), Recording(sound(8), RATE, name="copy")]
    (found,) = diagnose(loud, baseline=baseline, **MACHINE)
    assert found.verdict == "uncertain"
    assert any("copy is not used" in each for each in found.reasons)


def test_a_baseline_that_a_trained_model_calls_faulty_is_not_used(tiny_run):
    now, before = (Recording(support.tone("inner", seed), support.RATE) for seed in (1, 2))
    (found,) = diagnose(now, load_model(tiny_run), baseline=before)
    assert found.verdict == "inner"


def test_each_machine_has_its_own_baseline(tmp_path):
    before = manifest(tmp_path / "before.csv", [("Pump", sound(1)), ("Fan", sound(4.5))])
    louder = sound(4.5, 480)
    now = manifest(tmp_path / "now.csv", [("pump", louder), ("Fan", louder), ("Mill", louder)])
    pump, fan, mill = diagnose(now, baseline=before, **MACHINE)
    assert (pump.verdict, fan.verdict, mill.verdict) == ("uncertain", "normal", "normal")
    assert any("no baseline is used" in each for each in mill.reasons)


PUMP, FAN = {"machine": "Pump"}, {"machine": "Fan"}


@pytest.mark.parametrize(
    ("recordings", "baselines", "pairs"),
    [
        ([PUMP, PUMP], [{}], [[0], [0]]),
        ([{}], [PUMP, PUMP], [[0, 1]]),
        ([PUMP, FAN], [{}], [[], []]),
        ([{}], [PUMP, FAN], [[]]),
        ([PUMP, {}], [FAN, {}], [[1], [1]]),
        ([{"specimen": "a"}, {"specimen": "b"}], [{"specimen": "c"}], [[0], [0]]),
        ([PUMP | {"point": "DE"}], [PUMP | {"point": "NDE"}, FAN, PUMP], [[2]]),
        ([{"channel": "x"}], [{"channel": "y"}, {"channel": "x"}], [[1]]),
    ],
)
def test_a_row_that_names_no_machine_is_paired_only_with_the_one_it_can_mean(
    recordings, baselines, pairs
):
    assert pair_baselines(recordings, baselines) == pairs
