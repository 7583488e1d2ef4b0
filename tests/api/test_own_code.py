"""A researcher's own method or network, when it misbehaves or changes."""

import dataclasses
import json
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from bearing_jax import InputError, Study, diagnose, load_config, load_model, methods, study, train
from bearing_jax.cli.main import main
from bearing_jax.config import ModelConfig
from bearing_jax.methods import Method
from bearing_jax.runs.history import read_history
from bearing_jax.runs.registry import METHODS, NETWORKS, make_method
from tests.support import TONES, StockNetwork, on_cpu, saved_weights, tiny_config, tiny_recordings

DATA = {"source": tiny_recordings(0), "target": tiny_recordings(1)}


class Interrupted(Exception):
    pass


def interrupt(progress):
    raise Interrupted


def run(workdir, method=None, network="cnn"):
    """Stops at the first report of progress, before the step is compiled."""
    config = dataclasses.replace(tiny_config(), model=ModelConfig(network, width=4))
    train(config, method=method, workdir=workdir / "run", on_progress=interrupt, **DATA)


@pytest.mark.parametrize(
    ("returns", "message"),
    [
        (lambda x: x.mean(), "scalar and a dictionary"),
        (lambda x: (x.mean(1), {}), "scalar and a dictionary"),
        (lambda x: (x.argmax(), {}), "scalar and a dictionary"),
        (lambda x: (x.mean(), None), "scalar and a dictionary"),
        (lambda x: (x.mean(), {"rows": x.mean(1)}), "'rows', which is not a scalar"),
        (lambda x: (x.mean(), {"step": x.mean()}), "'step', which the trainer logs"),
        (lambda x: (x.mean(), {"loss": 0.0}), "'loss', which the trainer logs"),
    ],
)
def test_a_loss_of_the_wrong_form_is_refused_before_anything_is_written(tmp_path, returns, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, Method("mine", lambda batch, params, config: returns(batch.source.logits)))
    assert not (tmp_path / "run").exists()


def test_parameters_that_cannot_train_are_refused(tmp_path):
    with pytest.raises(InputError, match="floating-point arrays"):
        run(tmp_path, Method("mine", None, init=lambda *_: {"count": jnp.zeros(3, int)}))


class Unpooled(nnx.Module):
    def __init__(self, config, num_classes, rngs):
        self.head = nnx.Linear(1, num_classes, rngs=rngs)

    def __call__(self, windows, mode):
        return self.head(windows[..., None]), windows


class TooFew(nnx.Module):
    def __init__(self, num_classes, *, rngs):
        self.head = nnx.Linear(256, 2, rngs=rngs)

    def __call__(self, windows):
        return self.head(windows), windows


@pytest.mark.parametrize(
    ("network", "message"), [(Unpooled, "one axis more"), (TooFew, "2 logits")]
)
def test_a_network_of_the_wrong_form_is_refused(tmp_path, monkeypatch, network, message):
    monkeypatch.setitem(NETWORKS, "mine", network)
    with pytest.raises(InputError, match=message):
        run(tmp_path, network="mine")
    assert not (tmp_path / "run").exists()


def small(**changes):
    config = dataclasses.replace(tiny_config(), compare_source_only=False, **changes)
    config.model, config.augment.enabled = ModelConfig("cnn", width=2), False
    config.train.epochs, config.train.eval_every = 2, 0
    return config


def test_a_network_of_stock_layers_predicts_a_window_alone_as_among_others(tmp_path, monkeypatch):
    monkeypatch.setitem(NETWORKS, "stock", StockNetwork)
    config = small(method="source_only")
    config.model.name, config.train.epochs, config.train.learning_rate = "stock", 10, 0.03
    config.loss.margin, config.loss.divisor = 0, 1
    assert train(config, workdir=tmp_path, figure=False, **DATA)["target"]["accuracy"] == 1
    verdicts = diagnose(DATA["target"], load_model(tmp_path))
    assert [max(each.probabilities, key=each.probabilities.get) for each in verdicts] == list(TONES)


WEIGHT = 1.0
SETTINGS = types.SimpleNamespace(weight=1.0)


@jax.custom_vjp
def scaled_gradient(x):
    return x


scaled_gradient.defvjp(lambda x: (x, None), lambda _, cotangent: (SETTINGS.weight * cotangent,))
READS_A_GLOBAL = Method(
    "mine", lambda batch, *_: (WEIGHT + scaled_gradient(jnp.sin(batch.source.logits)).mean(), {})
)


def test_a_value_that_the_loss_reads_from_anywhere_makes_another_run(tmp_path, monkeypatch):
    def trained(workdir=None):
        result = train(small(), method=READS_A_GLOBAL, workdir=workdir, figure=False, **DATA)
        return result["workdir"], read_history(tmp_path / result["workdir"])[0]["loss"]

    monkeypatch.chdir(tmp_path)
    first, loss = trained()
    assert trained() == (first, loss)
    monkeypatch.setitem(globals(), "WEIGHT", 3.0)
    second, later = trained()
    assert second != first and later == pytest.approx(loss + 2)
    monkeypatch.setattr(SETTINGS, "weight", -1.0)
    with pytest.raises(InputError, match="a value that it reads"):
        trained(second)


def test_an_edit_of_a_built_in_method_makes_another_run(tmp_path, monkeypatch):
    for _ in range(2):
        with pytest.raises(Interrupted):
            run(tmp_path, methods.mcc)
    monkeypatch.setattr("bearing_jax.losses.mcc", lambda logits, temperature: logits.mean())
    with pytest.raises(InputError, match="the code of its method"):
        run(tmp_path, methods.mcc)


def test_a_factory_s_own_margin_is_not_taken_for_the_classification_s(tmp_path):
    with pytest.raises(InputError, match="takes margin, which every"):
        run(tmp_path, lambda margin=0.2: Method("triplet", methods.mmd().loss))


def test_a_made_method_takes_from_the_config_what_it_was_not_given():
    config = small()
    config.loss = dataclasses.replace(config.loss, mu=0.5, warmup=0.1)
    made = make_method(methods.dbda(warmup=0.2), config).hyperparameters
    assert (made["mu"], made["warmup"]) == (0.5, 0.2)


def test_a_config_imports_a_file_beside_it(tmp_path):
    (tmp_path / "beside_a_config.py").write_text("from bearing_jax import Config as get_config")
    (tmp_path / "mine.py").write_text("from beside_a_config import get_config")
    assert load_config(tmp_path / "mine.py").name == "run"


def counting(step=1.0, label="steps"):
    def loss(batch, params, config):
        supervised = methods.classification(batch.source.logits, batch.labels, config)
        return supervised, {label: batch.state, "domains": batch.domains.max() + 1}

    def update(count, weights, batch, config):
        return count + step

    own = {"init_state": lambda *_: 0.0, "update_state": update}
    return Method("counting", loss, uses_target=False, after=methods.source_only(), **own)


@on_cpu
def test_a_method_s_state_and_phases_resume_exactly(tmp_path):
    def stop(progress):
        if progress.network == "counting" and progress.step >= 8:
            raise Interrupted

    options = {"method": counting, "figure": False, **DATA}
    assert train(small(), workdir=tmp_path / "whole", **options)["steps"] == 32
    with pytest.raises(Interrupted):
        train(small(), workdir=tmp_path / "broken", on_progress=stop, **options)
    assert train(small(), workdir=tmp_path / "broken", **options)["resumed_from_step"] == 24
    assert [row["steps"] for row in read_history(tmp_path / "broken")[16:]] == list(range(16))
    np.testing.assert_array_equal(*(saved_weights(tmp_path / e) for e in ("whole", "broken")))


def test_a_factory_s_keywords_are_flags_and_columns(tmp_path, monkeypatch, tiny_flags, capsys):
    monkeypatch.setitem(METHODS, "counting", counting)
    settings = "method=counting model.name=cnn model.width=2 augment.enabled=false train.epochs=2"
    flags = [*tiny_flags, *(f"--config.{each}" for each in settings.split())]
    flags += [f"--workdir={tmp_path / 'run'}", tiny_flags[3].replace("--target", "--source")]
    for flag, message in (("stepp=2", "counting has: step, label"), ("step=two", "like 1.0")):
        assert main([*flags, f"--config.loss.{flag}"]) == 2
        assert message in capsys.readouterr().err
    assert main([*flags, "--config.loss.step=2", "--config.loss.label=twice"]) == 0
    last = read_history(tmp_path / "run")[-1]
    assert (last["twice"], last["domains"]) == (2 * (last["step"] - 1), 2)
    assert json.loads((tmp_path / "run/run.json").read_text())["config"]["loss"]["step"] == 2

    columns = {"counting": {}, "by three": {"method": "counting", "loss.step": 3}}
    sweep = Study("sweep", small(), methods=columns, seeds=[0])
    runs = study(sweep, workdir=tmp_path, figure=False, **DATA)["runs"][1:]
    assert [read_history(tmp_path / each["folder"])[-1]["steps"] for each in runs] == [15, 45]
