import dataclasses

import jax
import numpy as np
import optax
import pytest

import bearing_jax
from bearing_jax.config import TrainConfig
from bearing_jax.data.task import build_task
from bearing_jax.runs.compiled import init_state, take_steps
from bearing_jax.runs.optimizer import Pace, make_optimizer, make_schedule
from bearing_jax.runs.recipe import prepare
from bearing_jax.training.devices import Devices, replicate
from tests.support import flat, on_cpu, relative_error, tiny_config, tiny_recordings

DATA = {"source": tiny_recordings(0), "target": tiny_recordings(1)}
ONE_DEVICE = Devices(tuple(jax.devices()[:1]))


def small():
    config = dataclasses.replace(tiny_config(), compare_source_only=False)
    config.train.precision, config.train.optimizer = "float32", "sgd"
    config.loss.warmup = 0.0
    return config


@pytest.fixture(scope="module")
def phase():
    return prepare(small(), build_task(*DATA.values(), small().data), "dbda").phases[0]


def take(phase, counts):
    state, first = init_state(phase.program, 0), 0
    state, signal = replicate((state, phase.sampler.buffer()), phase.program.mesh)
    for count in counts:
        before, draws = state, phase.sampler.draw(0, first, count)
        state, metrics = take_steps(phase.program, state, signal, draws, phase.sampler.pace)
        assert all(leaf.is_deleted() for leaf in jax.tree.leaves(before.weights))  # Donated.
        first += count
    return state, metrics


@on_cpu
def test_calls_of_any_length_share_one_compilation_and_one_result(phase):
    at_once, _ = take(phase.on(Devices()), [6])
    with jax.no_tracing():
        in_parts, _ = take(phase.on(Devices()), [1, 3, 2])
    np.testing.assert_array_equal(flat(at_once), flat(in_parts))


def test_two_devices_take_the_step_that_one_takes(phase):
    if jax.device_count() < 2:
        pytest.skip("needs two devices")
    one, one_metrics = take(phase.on(ONE_DEVICE), [1])
    two, two_metrics = take(phase.on(Devices(tuple(jax.devices()[:2]))), [1])
    assert relative_error(two_metrics, one_metrics) < 1e-5
    assert relative_error(two.weights.statistics, one.weights.statistics) < 1e-5
    gradients = (optax.tree.get(each.opt_state, "trace") for each in (two, one))
    assert relative_error(*gradients) < 1e-3


def test_a_loop_of_ones_own_over_the_public_batches_takes_the_run_s_steps(phase):
    expected, _ = take(phase.on(ONE_DEVICE), [3])
    batches = bearing_jax.batches(small(), **DATA)
    assert (len(batches), batches.classes) == (48, phase.classes)
    trainer = bearing_jax.make_trainer(
        phase.program.network,
        bearing_jax.methods.dbda(),
        optax.chain(optax.sgd(lambda _: 3e-3, 0.9)),
    )
    state = init_state(phase.program, 0)
    for key, batch in zip(phase.sampler.draw(0, 0, 3).key, batches, strict=False):
        state, _ = trainer.step(jax.random.wrap_key_data(key), state, **batch)
    assert relative_error(state.weights, expected.weights) < 1e-4
    windows, labels = batches.held_out()
    assert windows.shape == (51, 256) and np.bincount(labels).tolist() == [17, 17, 17]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"optimizer": "sgd"}, [-3, 4]),
        ({"optimizer": "sgd", "clip_norm": 1.0}, [-0.6, 0.8]),
        ({"optimizer": "sgd", "weight_decay": 0.5}, [-4, 3]),
        ({"optimizer": "adam"}, [-1, 1]),
        ({"optimizer": "adamw", "weight_decay": 0.5}, [-2, 0]),
        ({"optimizer": "rmsprop"}, [-(10**0.5), 10**0.5]),
    ],
)
def test_the_config_s_optimiser_takes_its_first_step(settings, expected):
    config, pace = TrainConfig(**settings), Pace(0.1, 10, 10)
    optimizer, params = make_optimizer(config, pace), np.array([2.0, 2.0], "f4")
    update, _ = optimizer.update(np.array([3.0, -4.0], "f4"), optimizer.init(params), params)
    np.testing.assert_allclose(update / make_schedule(config, pace)(0), expected, atol=1e-4)
