"""All of a file's vibration channels, its tachometer and its unit, from one read."""

import numpy as np
import pandas as pd
import pytest
import scipy.io

from bearing_jax import InputError
from bearing_jax.data.entry import Entry
from bearing_jax.data.inputs import gather, make_hints
from bearing_jax.data.loading import load, load_together

RATE = 4000
TIMES = np.arange(RATE) / RATE
X, Y, NOISE = np.random.default_rng(0).normal(size=(3, RATE))
PULSES = 5.0 * ((20 * TIMES + 5 * TIMES**2) % 1 < 0.1) + 0.05 * NOISE
PULSE_TIMES = np.arange(0.01, 1, 0.04)


@pytest.fixture
def table(tmp_path):
    def read(columns, load=load_together, start=0, **facts):
        frame = pd.DataFrame(
            {"time": start + TIMES} | {n: pd.Series(v) for n, v in columns.items()}
        )
        frame.to_csv(tmp_path / "a.csv", index=False)
        return load(Entry(tmp_path / "a.csv", make_hints(**facts)))

    return read


@pytest.fixture
def mat(tmp_path):
    def read(variables, **facts):
        scipy.io.savemat(tmp_path / "a.mat", {"fs": RATE} | variables)
        return load_together(Entry(tmp_path / "a.mat", make_hints(**facts)))

    return read


def names(recording):
    return [each.channel for each in recording.channels]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Tacho", NOISE),
        ("Microphone", NOISE),
        ("gyro_z", NOISE),
        ("Oil (°C)", NOISE),
        ("c", PULSES),
        ("c", 5 - PULSES),
        ("c", 40 + np.sin(3 * TIMES) + 0.01 * NOISE),
        ("c", np.repeat(NOISE[:100], 40)),
        ("c", np.arange(RATE) % 256),
        ("c", np.full(RATE, 7)),
    ],
)
def test_only_vibration_is_taken(table, name, values):
    assert names(table({"a": X, name: values, "b": Y})) == ["a", "b"]


@pytest.mark.parametrize(
    "values",
    [
        2048 + np.round(3 * NOISE),
        np.sin(150 * TIMES) + 0.01 * NOISE,
        np.clip(X, -0.5, 0.5),
        np.exp(-2000 * (TIMES % 0.01)) * np.sin(6000 * (TIMES % 0.01)) + 0.01 * NOISE,
        NOISE + 50 * (TIMES == 0.5),
    ],
    ids=["counts", "unbalance", "clipped", "impacts", "one spike"],
)
def test_odd_vibration_is_still_taken(table, values):
    assert names(table({"a": X, "b": values})) == ["a", "b"]


def test_each_channel_has_its_own_unit_and_all_share_the_facts(table):
    found = table({"a (g)": X, "b (mm/s)": Y, "c": NOISE}, rpm=900, bearing=6205).channels
    assert [each.unit for each in found] == ["g", "mm/s", None]
    assert {(each.rpm, each.bearings[0].name, each.other_channels) for each in found} == {
        (900, "6205", ())
    }
    np.testing.assert_allclose(found[1].signal, Y)


@pytest.mark.parametrize("channel", [["c", "a"], "c, a", "2+0", [2, "a", "c"]])
def test_several_channels_may_be_named(table, channel):
    assert names(table({"a": X, "b": Y, "c": NOISE}, channel=channel)) == ["c", "a"]


def test_a_name_may_hold_a_comma(table):
    assert names(table({"a": X, "b": Y, "a, b": NOISE}, channel="a, b")) == ["a, b"]


def test_loading_one_channel_refuses_several(table):
    with pytest.raises(InputError, match="Choose one with --channel"):
        table({"a": X, "b": Y}, load)
    with pytest.raises(InputError, match="takes one"):
        table({"a": X, "b": Y}, load, channel=["a", "b"])
    assert table({"a": X, "b": Y}, load, tachometer="a").channel == "b"


def test_an_array_s_channels_go_by_their_index():
    (found,) = gather(np.stack([TIMES, X, PULSES, Y]), make_hints(sample_rate=RATE))
    assert (names(found), found.name) == (["1", "3"], "array")


def test_two_records_in_one_file_are_not_one_recording(mat):
    with pytest.raises(InputError, match="at 1750 and at 1772 rpm"):
        mat({"X098_DE": X, "X098RPM": 1772, "X099_DE": Y, "X099RPM": 1750})


def test_a_saved_spectrum_is_left_out_and_named(mat):
    found = mat({"x": X, "f": np.arange(500.0), "amplitude": np.abs(Y[:500])})
    assert names(found) == ["x"] and "amplitude: holds a spectrum" in found.notes[-1]


@pytest.mark.parametrize(
    ("name", "values", "unit"),
    [("ref", PULSES, ""), ("rpm", 900 + 600 * TIMES, "rpm"), ("shaft (Hz)", 15 + TIMES, "hz")],
)
def test_a_tachometer_beside_the_signal(table, name, values, unit):
    found = table({"a": X, name: values}, tachometer=name, pulses=2)
    assert (names(found), found.tachometer[1:]) == (["a"], (RATE, 2, name, unit))
    np.testing.assert_allclose(found.tachometer.signal, values)


def test_times_of_pulses_are_in_seconds_from_the_first_sample(table, mat):
    for found in (
        mat({"x": X, "tach": PULSE_TIMES}, tachometer="tach"),
        table({"x": X, "pulse_times": 70 + PULSE_TIMES}, start=70, tachometer="pulse_times"),
        table({"x": X, "Marks (ms)": 1000 * PULSE_TIMES}, tachometer="marks"),
    ):
        assert (names(found), found.tachometer.sample_rate) == (["x"], None)
        np.testing.assert_allclose(found.tachometer.signal, PULSE_TIMES)


def test_a_tachometer_may_have_a_rate_of_its_own(mat):
    found = mat({"x": X, "tach": PULSES[::4], "tach_fs": RATE / 4}, tachometer="tach")
    assert (found.sample_rate, found.tachometer.sample_rate) == (RATE, RATE / 4)


@pytest.mark.parametrize(
    ("tach", "facts", "message"),
    [
        (PULSES, {"tachometer": "key"}, "no channel called 'key'.*x, tach"),
        (PULSES, {"tachometer": "tach", "channel": "tach"}, "cannot be the tachometer too"),
        (PULSES[::4], {"tachometer": "tach"}, "no sample rate of its own"),
        (1000 * PULSE_TIMES, {"tachometer": "tach"}, "Give them in seconds"),
    ],
)
def test_a_tachometer_s_mistakes_are_named(mat, tach, facts, message):
    with pytest.raises(InputError, match=message):
        mat({"x": X, "tach": tach}, **facts)


def test_a_given_range_wins_over_the_file_s_speed(mat):
    inside, outside = (mat({"x": X, "rpm": rpm}, rpm="900..1800") for rpm in (1480, 2950))
    assert (inside.rpm, inside.rpm_range, inside.notes) == (None, (900, 1800), ())
    assert "the file says 2950 rpm" in outside.notes[0]


def test_a_sensitivity_that_the_file_states(mat):
    found = mat({"de": X, "fe": Y, "unit": "V", "de_sensitivity_mV_g": 100})
    assert [each.sensitivity for each in found.channels] == ["100mV/g", None]


@pytest.mark.parametrize(
    ("name", "facts", "unit", "note"),
    [
        ("a (g)", {"unit": "m/s2"}, "m/s2", "the file says g"),
        ("a (g)", {"sensitivity": "100mV/g"}, "g", "not used, since the signal is in g"),
        ("a", {"sensitivity": "100mV/g"}, None, "give --unit=V"),
        ("a", {"unit": "V"}, "V", "without --sensitivity"),
    ],
)
def test_a_unit_that_does_not_fit_is_noted(table, name, facts, unit, note):
    found = table({name: X}, **facts)
    assert (found.unit, found.sensitivity) == (unit, None) and note in found.notes[0]
