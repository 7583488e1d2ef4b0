import numpy as np
import pytest

from bearing_jax.errors import InputError
from tests.data.writers import RATE, SIGNAL, read


@pytest.mark.parametrize("slower", [1.25, 2])
def test_times_that_change_their_rate_give_no_rate_in_between(tmp_path, slower):
    times = np.cumsum(np.repeat([1, slower], len(SIGNAL))) / RATE
    np.savez(tmp_path / "a.npz", time=times, accel=np.tile(SIGNAL, 2))
    assert f"between {RATE / slower:.5g} and 51200 Hz" in read(tmp_path / "a.npz").problems[0]


def test_a_list_of_rates_gives_no_rate_in_between(tmp_path):
    np.savez(tmp_path / "a.npz", x=SIGNAL, y=-SIGNAL, fs=[12000, 48000])
    with pytest.raises(InputError, match="more than one sample rate: 12000 and 48000"):
        read(tmp_path / "a.npz", channel="x")
