import numpy as np
import pytest

from bearing_jax.store.arrays import load_arrays, save_arrays


@pytest.mark.parametrize(
    ("saved", "moved"), [("pump [old]", "plain"), ("plain", "pump [old]"), ("a #1?%é*", "b&c=d")]
)
def test_arrays_open_whatever_their_folder_is_called(tmp_path, saved, moved):
    tree = {"kernel": np.arange(3.0)}
    save_arrays(tmp_path / saved / "model", tree)
    assert load_arrays(tmp_path / saved / "model", tree)["kernel"].tolist() == [0, 1, 2]
    (tmp_path / saved).rename(tmp_path / moved)
    assert load_arrays(tmp_path / moved / "model", tree)["kernel"].tolist() == [0, 1, 2]
