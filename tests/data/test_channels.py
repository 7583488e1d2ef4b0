import numpy as np
import pandas as pd
import pytest
import scipy.io

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.loading import survey
from bearing_jax.errors import InputError
from tests.data.writers import RATE, SIGNAL, read

TIMES = np.arange(len(SIGNAL)) / RATE


@pytest.fixture
def table(tmp_path):
    def save(header, *columns):
        pd.DataFrame(dict(enumerate(columns))).to_csv(
            tmp_path / "a.csv", header=header, index=False
        )
        return tmp_path / "a.csv"

    return save


def test_unnamed_columns_are_named_by_their_place(table):
    path = table(False, 17, 9, 29, 65664 + np.round(1e6 * TIMES), SIGNAL, 2 * SIGNAL)
    assert survey(Entry(path)).channels == tuple(f"column_{at}" for at in (0, 1, 2, 4, 5))
    with pytest.raises(InputError, match=r"4 may be column_4, .* or column_5, "):
        read(path, channel="4", sample_rate=RATE)
    for channel, scale in [("column_4", 1), ("column 4", 1), ("5", 2)]:
        signal = read(path, channel=channel, sample_rate=RATE).signal
        np.testing.assert_allclose(signal, scale * SIGNAL)


def test_a_column_of_text_has_its_place_too(table):
    path = table(False, "DE", SIGNAL, -SIGNAL)
    assert survey(Entry(path)).channels == ("column_1", "column_2")


@pytest.mark.parametrize("channel", ["0", "1"])
def test_the_only_channel_answers_to_its_index_and_to_its_place(table, channel):
    np.testing.assert_allclose(read(table(False, TIMES, SIGNAL), channel=channel).signal, SIGNAL)


@pytest.mark.parametrize("names", [("CH1", "CH2"), ("Accel 1 (m/s2)", "Accel 2 (m/s2)")])
def test_an_index_does_not_overrule_the_number_in_a_name(table, names):
    path = table(["t", *names], TIMES, SIGNAL, -SIGNAL)
    with pytest.raises(InputError, match=r"1 may be .*1.*, or .*2"):
        read(path, channel="1")
    assert [survey(Entry(path, Hints(channel=each))).channel for each in "02"] == list(names)


def test_a_matrix_s_columns_are_numbered_likewise(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"data": np.c_[TIMES, SIGNAL, -SIGNAL]})
    with pytest.raises(InputError, match=r"data\.1, .* or data\.2"):
        read(tmp_path / "a.mat", channel="1")


def test_a_name_that_two_columns_share_chooses_neither(table):
    path = table(["t", "accel", "accel"], TIMES, -SIGNAL, SIGNAL)
    with pytest.raises(InputError, match=r"2 channels called 'accel'.*accel \(0\), accel \(1\)"):
        read(path, channel="accel")
    np.testing.assert_allclose(read(path, channel="1").signal, SIGNAL)


@pytest.mark.parametrize("name", ["High speed shaft", "speed_reducer_accel", "Force rig vibration"])
def test_a_word_in_a_sensor_s_place_does_not_rule_it_out(table, name):
    with pytest.raises(InputError, match="has 2 channels"):
        read(table(["t", name, "Motor"], TIMES, SIGNAL, -SIGNAL))


@pytest.mark.parametrize("name", ["acc_temp", "Temp. bearing", "phase_current_1", "Force (N)"])
def test_other_quantities_are_not_vibration(table, name):
    assert survey(Entry(table(["t", name, "DE"], TIMES, SIGNAL, -SIGNAL))).channel == "DE"


def test_structs_name_their_channels(tmp_path):
    def structs(*pairs):
        return np.array(list(pairs), [("Name", "O"), ("Data", "O")])

    times = structs(("", TIMES[::8]), ("", TIMES))
    slow = SIGNAL[::8]
    values = structs(("force", slow), ("speed", 900 + slow), ("vibration_1", SIGNAL))
    scipy.io.savemat(tmp_path / "a.mat", {"run": {"X": times, "Y": values}})
    found = survey(Entry(tmp_path / "a.mat"))
    assert (found.channels, found.channel) == (("force", "speed", "vibration_1"), "vibration_1")
    assert found.recording.sample_rate == RATE
    assert read(tmp_path / "a.mat", channel="run.Y.0.Data").sample_rate == RATE / 8


def test_an_array_that_is_no_waveform_is_named(tmp_path):
    np.savez(tmp_path / "a.npz", x=SIGNAL, windows=np.zeros((4, 5, 6)), fs=RATE)
    assert "windows is float64 of shape (4, 5, 6)" in read(tmp_path / "a.npz").notes[0]


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Accel (g)", "g"),
        ("a [m/s²]", "m/s2"),
        ("X (m/s^2)", "m/s2"),
        ("Velocity / mm/s", "mm/s"),
        ("Vel in in/s", "in/s"),
        ("CH1 (Volts)", "V"),
        ("acc_x_mg", "mg"),
        ("vel_in_s", "in/s"),
        ("Accel (DE)", None),
        ("vib_v", None),
        ("ch_g", None),
        ("accel", None),
    ],
)
def test_a_heading_s_unit_is_kept_and_none_is_guessed(table, name, unit):
    assert read(table(["t", name], TIMES, SIGNAL)).unit == unit


def test_a_unit_saved_beside_the_signal(tmp_path):
    rig = {"de": {"x": SIGNAL, "unit": "m/s^2"}, "fe": {"x": SIGNAL}, "time_unit": "s"}
    scipy.io.savemat(tmp_path / "a.mat", rig | {"fs": RATE})
    units = [read(tmp_path / "a.mat", channel=end).unit for end in ("de", "fe")]
    assert units == ["m/s2", None]


def test_a_speed_s_unit_in_its_heading_counts_once(table):
    assert read(table(["t", "Speed (Hz)", "x"], TIMES, 30, SIGNAL)).rpm == 1800


@pytest.mark.parametrize(
    ("name", "times", "start"),
    [
        ("timestamp", 1.7e9 + TIMES, "2023-11-14T22:13:20+00:00"),
        ("time_ms", 1.7e12 + 1e3 * TIMES, "2023-11-14T22:13:20+00:00"),
        ("time_us", 1.7e9 + 1e6 * TIMES, None),
        ("time", TIMES, None),
    ],
)
def test_time_since_1970_gives_the_start(table, name, times, start):
    assert read(table([name, "x"], times, SIGNAL)).time == start
