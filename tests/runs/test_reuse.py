"""Work that runs share is done once, and gives each what it would have had alone."""

import jax
import numpy as np
import pytest

from bearing_jax import Study, study, train
from bearing_jax.methods import Method
from bearing_jax.runs import compiled, fit
from bearing_jax.runs.history import read_history
from bearing_jax.runs.once import Once
from bearing_jax.training import devices
from tests.support import on_cpu, relative_error, saved_weights, tiny_config, tiny_recordings

DATA = {"source": tiny_recordings(0), "target": tiny_recordings(1), "figure": False}


def small(**settings):
    config = tiny_config()
    config.train.epochs, config.train.eval_every = 2, 0
    vars(config).update(settings)
    return config


def calls_of(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


@on_cpu
def test_three_weights_by_three_seeds_compile_once(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "_loops", Once(most=32))
    lowered = calls_of(monkeypatch, compiled, "scanned")
    weights = {f"weight {each}": {"loss.alignment_weight": each} for each in (0.5, 1.0, 2)}
    runs = study(Study("sweep", small(), {}, weights, range(3)), workdir=tmp_path, **DATA)["runs"]
    assert sorted(program.method.name for program, _ in lowered) == ["dbda", "source_only"]
    found = {
        (run["method"], run["seed"]): saved_weights(tmp_path / run["folder"]).tobytes()
        for run in runs
    }
    assert len(set(found.values())) == 12
    alone = small(seed=2, compare_source_only=False)
    alone.loss.alignment_weight = 2.0
    train(alone, workdir=tmp_path / "alone", **DATA)
    assert saved_weights(tmp_path / "alone").tobytes() == found["weight 2", 2]


def test_a_loss_may_branch_on_a_hyperparameter_in_python(tmp_path):
    def loss(batch, params, config):
        return batch.source.logits.mean() + (100 if config.level > 1 else 0), {}

    def first_loss(level):
        method = Method("branching", loss, uses_target=False, hyperparameters={"level": level})
        train(
            small(compare_source_only=False), method=method, workdir=tmp_path / str(level), **DATA
        )
        return read_history(tmp_path / str(level))[0]["loss"]

    assert first_loss(2.0) - first_loss(0.5) == pytest.approx(100, abs=1e-3)


@on_cpu
def test_levels_of_test_noise_and_adabn_share_their_training(tmp_path, monkeypatch):
    trained = calls_of(monkeypatch, fit, "_train")
    base = small(compare_source_only=False)
    base.data.noise_in = "test"
    tasks = {f"{each} dB": {"data.snr_db": each} for each in (20.0, -20.0)}
    levels = Study("noise", base, tasks, ["dbda", "adabn"], [0])
    runs = study(levels, workdir=tmp_path, **DATA)["runs"]
    assert len(trained) == 2 and len(runs) == 6
    for run in (each for each in runs if each["task"] == "-20.0 dB"):
        base.method, base.data.snr_db = run["method"], -20.0
        shared, alone = tmp_path / run["folder"], tmp_path / run["method"]
        assert train(base, workdir=alone, **DATA)["target"]["accuracy"] == run["accuracy"]
        np.testing.assert_array_equal(saved_weights(shared), saved_weights(alone))
        assert read_history(shared) == read_history(alone)


def test_noise_in_training_is_shared_with_no_other_level(tmp_path, monkeypatch):
    trained = calls_of(monkeypatch, fit, "_train")
    tasks = {f"{each} dB": {"data.snr_db": each} for each in (20.0, -20.0)}
    study(Study("noise", small(), tasks, ["source_only"], [0]), workdir=tmp_path, **DATA)
    assert len(trained) == 2


@on_cpu
def test_networks_side_by_side_end_as_they_do_in_turn_on_all_devices(tmp_path, monkeypatch):
    if jax.device_count() < 2:
        pytest.skip("needs two devices")
    trained, config = calls_of(monkeypatch, fit, "_train"), small()
    config.train.precision, config.train.optimizer, config.train.epochs = "float32", "sgd", 1
    train(config, workdir=tmp_path / "beside", **DATA)
    monkeypatch.setattr(devices, "_FLOPS_PER_CORE", 1)
    train(config, workdir=tmp_path / "in_turn", **DATA)
    assert [phase.program.mesh.size > 1 for phase, *_ in trained] == [False, False, True, True]
    for name in ("dbda", "source_only"):
        found = (saved_weights(tmp_path / each, name) for each in ("beside", "in_turn"))
        assert relative_error(*found) < 1e-3
    orders = [[row["network"] for row in read_history(each)] for each in tmp_path.iterdir()]
    assert orders[0] == orders[1]
