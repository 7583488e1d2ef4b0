import dataclasses
import json
import re
import shutil

import filelock
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bearing_jax import DivergedError, InputError, diagnose, train
from bearing_jax.methods import Method, source_only
from bearing_jax.runs.history import read_history
from tests.support import on_cpu, saved_weights, tiny_config, tiny_recordings


def run(workdir, config=None, **arguments):
    arguments = {"source": tiny_recordings(0), "target": tiny_recordings(1)} | arguments
    return train(config or tiny_config(), workdir=workdir, figure=False, **arguments)


def relabelled(labels):
    pairs = zip(tiny_recordings(1), labels, strict=True)
    return [dataclasses.replace(each, label=label) for each, label in pairs]


def test_a_run_learns_and_records_what_it_is(tiny_run):
    result = json.loads((tiny_run / "result.json").read_text())
    assert result["target"]["accuracy"] == result["target"]["balanced_accuracy"] == 1
    sizes = ("steps", "resumed_from_step", "batch_size", "window", "labelled_target_windows")
    assert [result[name] for name in sizes] == [48, 0, 16, 256, 0]
    record = json.loads((tiny_run / "run.json").read_text())
    assert record["format_version"] == 2
    assert record["classes"] == ["inner", "normal", "outer"]
    assert record["config"]["train"]["learning_rate"] == 3e-3
    assert record["versions"]["jax"] == jax.__version__
    assert len({each["sha256"] for domain in record["data"].values() for each in domain}) == 6
    assert [row["step"] for row in read_history(tiny_run)] == 2 * list(range(1, 49))
    assert (tiny_run / "figure.png").read_bytes().startswith(b"\x89PNG")


@on_cpu
@pytest.mark.parametrize("labels", [("outer", "inner", "cage"), (None, None, None)])
def test_target_labels_and_file_order_change_no_weight(tiny_run, tmp_path, labels):
    result = run(tmp_path, target=relabelled(labels)[::-1])
    np.testing.assert_array_equal(saved_weights(tmp_path), saved_weights(tiny_run))
    assert result["target"]["accuracy"] == 0 if labels[0] else "target" not in result


@on_cpu
def test_evaluating_and_saving_change_no_weight(tiny_run, tmp_path):
    config = tiny_config()
    config.train.eval_every = config.train.checkpoint_every = 0
    run(tmp_path, config)
    np.testing.assert_array_equal(saved_weights(tmp_path), saved_weights(tiny_run))
    assert [row["step"] for row in read_history(tmp_path) if "target_accuracy" in row] == [48, 48]


def test_checkpoints_follow_the_clock_by_default(tmp_path, monkeypatch):
    config = tiny_config()
    config.train.checkpoint_every = None
    for seconds, steps in ((3600, {"48"}), (0, {"40", "48"})):
        monkeypatch.setattr("bearing_jax.runs.loop._CHECKPOINT_SECONDS", seconds)
        run(tmp_path / str(seconds), config)
        assert {each.name for each in tmp_path.glob(f"{seconds}/checkpoints/dbda/*")} == steps


def test_a_target_may_lack_classes(tmp_path):
    assert list(run(tmp_path, target=tiny_recordings(1)[2:])["target"]["recall"]) == ["outer"]


@on_cpu
def test_the_source_only_network_never_sees_the_target(tmp_path):
    config = tiny_config()
    assert run(tmp_path / "both", config)["source_only"]["accuracy"] > 0.9
    run(tmp_path / "alone", method=source_only(), target=None)
    beside = saved_weights(tmp_path / "both", "source_only")
    np.testing.assert_array_equal(beside, saved_weights(tmp_path / "alone"))


def test_a_damaged_model_is_restored_by_training_again(tiny_run, tmp_path):
    shutil.copytree(tiny_run, tmp_path, dirs_exist_ok=True)
    for path in (tmp_path / "model").rglob("*"):
        if path.is_file():
            path.write_bytes(b"")
    with pytest.raises(InputError, match="Run its train command again"):
        saved_weights(tmp_path)
    run(tmp_path)
    np.testing.assert_allclose(saved_weights(tmp_path), saved_weights(tiny_run), atol=1e-3)


def test_adapting_to_a_healthy_target_raises_no_false_alarm_and_is_noted(tmp_path):
    config, healthy = tiny_config(), tiny_recordings(1)[1]
    notes = run(tmp_path, config, target=dataclasses.replace(healthy, label=None))["notes"]
    assert "source_only network disagrees" in notes[-1]
    assert diagnose(healthy, tmp_path)[0].verdict in ("normal", "uncertain")


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("batch_size", None, "type must be int"),
        ("epochs", True, "type must be int"),
        ("epochs", 2.0, "type must be int"),
        ("learning_rate", np.inf, "finite"),
        ("decay_every", np.int64(0), "at least 1"),
    ],
)
def test_a_wrong_value_from_a_script_is_refused(tmp_path, field, value, message):
    config = tiny_config()
    setattr(config.train, field, value)
    with pytest.raises(InputError, match=message):
        run(tmp_path, config)


def test_a_tilde_is_the_home_folder_and_an_empty_path_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run("~/mine")["workdir"] == str(tmp_path / "mine")
    assert diagnose(tiny_recordings(2)[0], "~/mine")[0].verdict == "inner"
    with pytest.raises(InputError, match="path is empty"):
        run("")


def test_a_finished_run_is_not_trained_again(tiny_run, tmp_path):
    shutil.copytree(tiny_run, tmp_path, dirs_exist_ok=True)
    result = run(tmp_path)
    assert (result["resumed_from_step"], result["target"]["accuracy"]) == (48, 1)
    assert read_history(tmp_path) == read_history(tiny_run)


@on_cpu
def test_a_damaged_newest_checkpoint_gives_way_to_the_one_before(tiny_run, tmp_path):
    shutil.copytree(tiny_run, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("model"))
    for path in (tmp_path / "checkpoints/dbda/48").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:10])
    with pytest.warns(UserWarning, match="damaged"):
        assert run(tmp_path)["resumed_from_step"] == 40
    np.testing.assert_array_equal(saved_weights(tmp_path), saved_weights(tiny_run))


def test_a_workdir_with_another_run_is_refused_and_left_alone(tiny_run):
    def contents():
        return {path: path.read_bytes() for path in tiny_run.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(InputError, match=r"config\.seed is 0 there and 1 here"):
        run(tiny_run, dataclasses.replace(tiny_config(), seed=1))
    with pytest.raises(InputError, match="the target recordings or their labels differ"):
        run(tiny_run, target=tiny_recordings(2))
    assert contents() == before


def test_a_step_that_would_not_fit_is_refused_with_a_batch_size_that_does(tmp_path, monkeypatch):
    config = tiny_config()
    config.method, config.train.batch_size = "source_only", 4096
    config.train.epochs, config.augment.enabled = 1, False
    monkeypatch.setattr("bearing_jax.runs.memory.host_bytes", lambda: 40_000_000)
    with pytest.raises(InputError, match=r"room for 0\.03\b.*batch_size=\d+") as refusal:
        run(tmp_path / "run", config)
    assert not (tmp_path / "run").exists()
    config.train.batch_size = int(re.findall(r"batch_size=(\d+)", str(refusal.value))[0])
    assert run(tmp_path / "run", config)["batch_size"] >= 128


def test_other_files_and_other_processes_are_respected(tmp_path):
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another process"):
        run(tmp_path)
    (tmp_path / "result.json").write_text("mine")
    with pytest.raises(InputError, match=r"holds result\.json"):
        run(tmp_path)


def test_a_non_finite_loss_names_its_step_and_keeps_the_last_checkpoint(tmp_path):
    def loss(batch, params, config):
        value = jnp.square(batch.source.features @ params["direction"]).mean()
        return jnp.where(batch.progress * 48 > 18.5, jnp.nan, value), {}

    def init(key, features, classes):
        return {"direction": jax.random.normal(key, (features,))}

    with pytest.raises(DivergedError, match="step 20: the loss is not finite"):
        run(tmp_path, method=Method("mine", loss, uses_target=False, init=init))
    assert {each.name for each in (tmp_path / "checkpoints/mine").iterdir()} == {"8", "16"}
    with pytest.raises(InputError, match="not finished"):
        diagnose(tiny_recordings(0), tmp_path)


@on_cpu
def test_keeping_features_draws_them_over_the_epochs_and_changes_no_weight(tiny_run, tmp_path):
    config = tiny_config()
    config.train.keep_features, config.train.eval_every = True, 3
    train(config, source=tiny_recordings(0), target=tiny_recordings(1), workdir=tmp_path)
    kept = {each.name for each in (tmp_path / "features").iterdir()}
    assert kept == {"3.npz", "6.npz", "epochs.png"}
    np.testing.assert_array_equal(saved_weights(tmp_path), saved_weights(tiny_run))
