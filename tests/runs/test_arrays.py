import numpy as np
import pytest

from bearing_jax import InputError
from bearing_jax.runs.arrays import load_arrays, save_arrays


@pytest.mark.parametrize(
    ("saved", "moved"), [("pump [old]", "plain"), ("plain", "pump [old]"), ("a #1?%é*", "b&c=d")]
)
def test_arrays_open_whatever_their_folder_is_called(tmp_path, saved, moved):
    tree = {"kernel": np.arange(3.0)}
    save_arrays(tmp_path / saved / "model", tree)
    assert load_arrays(tmp_path / saved / "model", tree)["kernel"].tolist() == [0, 1, 2]
    (tmp_path / saved).rename(tmp_path / moved)
    assert load_arrays(tmp_path / moved / "model", tree)["kernel"].tolist() == [0, 1, 2]


def test_changed_bytes_are_noticed(tmp_path):
    tree = {"kernel": np.random.default_rng(0).standard_normal(50_000, np.float32)}
    save_arrays(tmp_path / "a", tree)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    with max(files, key=lambda path: path.stat().st_size).open("r+b") as file:
        file.seek(90_000)
        file.write(b"\x7f")
    with pytest.raises(InputError, match="damaged"):
        load_arrays(tmp_path / "a", tree)
