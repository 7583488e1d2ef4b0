import numpy as np
import pytest

import bearing_jax
from bearing_jax.errors import InputError
from tests.data.writers import RATE, SIGNAL, csv


def test_a_good_file(tmp_path):
    csv(tmp_path / "a.csv", SIGNAL + 5, RATE)
    (found,) = bearing_jax.inspect(tmp_path / "a.csv")
    assert (found.channels, found.channel) == (["accel"], "accel")
    assert (found.sample_rate, found.samples) == (RATE, 3000)
    assert found.rms == pytest.approx(SIGNAL.std())
    assert (found.usable, found.warnings) == (True, [])


def test_what_is_unsettled_is_shown_with_its_flag(tmp_path):
    np.savez(tmp_path / "a.npz", x=SIGNAL, y=2 * SIGNAL)
    (found,) = bearing_jax.inspect(tmp_path / "a.npz")
    assert (found.channels, found.channel, found.usable) == (["x", "y"], None, False)
    assert "--channel" in found.warnings[0]
    (found,) = bearing_jax.inspect(tmp_path / "a.npz", channel=1)
    assert (found.channel, found.samples, found.sample_rate) == ("y", 3000, None)
    assert "--sample_rate" in found.warnings[0]


def test_an_array_with_a_nan():
    (found,) = bearing_jax.inspect(np.r_[SIGNAL, np.nan], sample_rate=RATE)
    assert (found.rms, found.usable) == (None, False)
    assert "NaN" in found.warnings[0]


def test_an_unreadable_file_gets_its_own_row_unless_it_is_alone(tmp_path):
    csv(tmp_path / "a.csv", SIGNAL, RATE)
    (tmp_path / "b.mat").touch()
    assert [found.usable for found in bearing_jax.inspect(tmp_path)] == [True, False]
    with pytest.raises(InputError, match=r"b.mat: the file is empty"):
        bearing_jax.inspect(tmp_path / "b.mat")


@pytest.mark.parametrize(
    ("count", "name", "message"),
    [(1, "a.csv", "must end in"), (1, "no/a.png", "does not exist"), (13, "a.png", "up to 12")],
)
def test_a_plot_that_cannot_be_made(tmp_path, count, name, message):
    with pytest.raises(InputError, match=message):
        bearing_jax.inspect([SIGNAL] * count, sample_rate=RATE, plot=tmp_path / name)


@pytest.mark.parametrize(
    "array", [np.ones((2000, 2)), np.array(1.0), np.array(["a", "b"]), np.ones(2000, complex)]
)
def test_an_array_that_is_no_signal_has_no_length_or_level(array):
    (found,) = bearing_jax.inspect(array, sample_rate=12000)
    assert (found.usable, found.samples, found.rms) == (False, None, None)
    assert ("2 channels" if array.ndim == 2 else "one-dimensional") in found.warnings[0]


def test_it_shows_how_the_facts_were_understood(tmp_path):
    np.savez(tmp_path / "a.npz", x=SIGNAL, tacho=np.sign(SIGNAL))
    facts = {"rpm": "900..1800", "tachometer": "tacho", "bearing": 6309, "unit": "m/s²"}
    (found,) = bearing_jax.inspect(tmp_path / "a.npz", sample_rate=RATE, **facts)
    assert (found.channel, found.tachometer, found.unit) == ("x", "tacho", "m/s2")
    assert (found.rpm_range, found.bearings) == ((900, 1800), ["6309"])
