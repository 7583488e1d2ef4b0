import shutil
import sys

import pytest

from bearing_jax import InputError, train
from bearing_jax.report.curves import curves
from bearing_jax.runs.history import read_history
from tests.support import tiny_config, tiny_recordings

accumulator = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")


def with_curves(workdir):
    config = tiny_config()
    config.train.tensorboard = True
    train(
        config, source=tiny_recordings(0), target=tiny_recordings(1), workdir=workdir, figure=False
    )


def test_a_resumed_run_has_each_step_once(tiny_run, tmp_path):
    shutil.copytree(tiny_run, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "model/dbda")
    shutil.rmtree(max(tmp_path.glob("checkpoints/dbda/*"), key=lambda path: int(path.name)))
    with curves(tmp_path / "tensorboard/dbda", is_wanted=True) as draw:
        draw([{"step": 999, "loss": 1.0}])  # As if killed after its last checkpoint.
    with_curves(tmp_path)
    events = accumulator.EventAccumulator(str(tmp_path / "tensorboard/dbda"), {"tensors": 0})
    found = [(each.step, *each.tensor_proto.float_val) for each in events.Reload().Tensors("loss")]
    rows = [row for row in read_history(tmp_path) if row["network"] == "dbda"]
    assert found == [(row["step"], row["loss"]) for row in rows] and found[0][0] == 1
    assert "target_accuracy" in events.Tags()["tensors"]


def test_without_tensorboard_the_run_does_not_start(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    with pytest.raises(InputError, match="pip install tensorboard"):
        with_curves(tmp_path / "w")
    assert not (tmp_path / "w").exists()
