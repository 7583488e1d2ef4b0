import io
import itertools

import numpy as np
import pytest

from bearing_jax import InputError, fetch_dataset
from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load
from bearing_jax.data.selection import select
from bearing_jax.data.sources import find_entries
from tests.data.datasets.publisher import noise, place

CONDITIONS = list(itertools.product(["0", "+10", "-10"], [20, 40, 60]))


def table(seed, channels=range(11, 17)):
    header = ",".join(f"CH{number}" for number in channels)
    np.savetxt(
        file := io.BytesIO(), noise(seed, 99, len(channels)), "%.6f", ",", "\n", header, "", ""
    )
    return file.getvalue()


def test_the_folder_gives_the_label_and_ch16_the_signal(tmp_path):
    for gearbox, (at, (kn, hz)) in itertools.product([0, 1, 5, 6, 7], enumerate(CONDITIONS)):
        folder = tmp_path / f"bjtu_rao/unpacked/M0_G{gearbox}_LA0_RA0/Sample_{at + 1}"
        mistyped = f"M0_G0_LA0_RA0_{hz}Hz_{kn}kN补.csv"
        place(folder / f"data_gearbox_{mistyped}", table([gearbox, at]))
        place(folder / f"data_motor_{mistyped}", b"CH1\n")
    fetched = fetch_dataset("bjtu_rao", tmp_path)
    assert (fetched.files, fetched.verified) == (36, 0)
    assert all("not 10 s; it may be cut short" in note for note in fetched.notes)
    assert len(fetched.notes) == 36

    entries = select(find_entries(tmp_path / "bjtu_rao", Hints()), "rpm=2400 load_kn=+10")
    assert [entry.label for entry in entries] == ["normal", "inner", "outer", "ball"]
    for gearbox, recording in zip([0, 5, 6, 7], map(load, entries), strict=True):
        assert (recording.sample_rate, recording.rpm) == (64000, 2400)
        assert recording.orders is None  # They would be multiples of another shaft's speed.
        np.testing.assert_allclose(recording.signal, noise([gearbox, 4], 99, 6)[:, 5], atol=1e-6)


@pytest.mark.parametrize("channels", [range(10, 16), range(1, 22)])
def test_the_21_channel_release_is_refused(tmp_path, channels):
    place(tmp_path / "bjtu_rao/M0_G5_LA0_RA0/Sample_1/data_gearbox.csv", table(0, channels))
    with pytest.raises(InputError, match=r"data_gearbox.csv: has the columns .* another sensor"):
        fetch_dataset("bjtu_rao", tmp_path, partial=True)


def test_all_missing_files_are_listed_with_where_to_get_them(tmp_path):
    with pytest.raises(InputError, match="manual download") as raised:
        fetch_dataset("bjtu_rao", tmp_path)
    assert str(raised.value).count("data_gearbox") == 36
    assert "M0_G7_LA0_RA0/Sample_8/data_gearbox_M0_G7_LA0_RA0_40Hz_-10kN.csv" in str(raised.value)
