"""`make_trainer`, as a researcher's own loop uses it."""

import dataclasses
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx

from bearing_jax import InputError, losses, make_trainer, methods, models
from bearing_jax.methods import Method
from tests.support import ROOT, StockNetwork, flat, quickly, relative_error

KEY = jax.random.key(0)
RNG = np.random.default_rng(0)
LABELS = np.arange(8) % 2
SOURCE = (np.sin(np.arange(64) * (1 + LABELS[:, None])) + RNG.normal(0, 0.3, (8, 64))).astype("f4")
BATCH = {"source": SOURCE, "labels": LABELS, "target": RNG.standard_normal((8, 64), "f4") + 2}
PLAIN_LOSS = {"margin": 0.0, "divisor": 1.0}


@pytest.fixture(scope="module")
def network():
    return nnx.jit(lambda: models.SmallCNN(2, width=2, head_dropout=0.0, rngs=nnx.Rngs(0)))()


class Linear(nnx.Module):
    def __init__(self, rngs):
        self.head = nnx.Linear(64, 2, rngs=rngs)
        self.calls = nnx.Variable(jnp.int32(0))

    def __call__(self, windows):
        self.calls[...] += 1
        return self.head(windows), windows


def stepped(trainer, steps=1, **batch):
    def run():
        def step(state, key):
            return trainer.step(key, state, **BATCH | batch)

        return jax.lax.scan(step, trainer.init(KEY), jax.random.split(KEY, steps))

    return quickly(run)()


def test_a_step_of_sgd_is_the_gradient_of_the_plain_network(network):
    before = flat(nnx.state(network, nnx.Param))
    trainer = make_trainer(network, methods.mmd(**PLAIN_LOSS), optax.sgd(1.0))
    state, _ = stepped(trainer, target=BATCH["target"][:5])

    def loss(module):
        (logits, source), (_, target) = module(SOURCE), module(BATCH["target"][:5])
        entropy = optax.softmax_cross_entropy_with_integer_labels(logits, LABELS).mean()
        return entropy + losses.plain.mmd(source, target)

    expected = nnx.jit(nnx.grad(loss))(nnx.clone(network))
    after = flat(nnx.state(trainer.network(state), nnx.Param))
    assert relative_error(before - after, expected) < 1e-3
    np.testing.assert_array_equal(flat(nnx.state(network, nnx.Param)), before)


@pytest.mark.parametrize(
    "optimizer",
    [
        optax.lbfgs(),
        optax.MultiSteps(optax.adamw(0.03), 2),
        optax.inject_hyperparams(optax.lion)(0.01),
        optax.chain(optax.adam(0.03), optax.contrib.reduce_on_plateau()),
    ],
    ids=["line search", "accumulation", "injected", "plateau"],
)
def test_any_optax_transformation_trains(optimizer):
    trainer = make_trainer(Linear, methods.source_only(**PLAIN_LOSS), optimizer)
    curve = stepped(trainer, 12)[1]["loss"]
    assert curve[-1] < 0.7 * curve[0]


def test_a_network_s_own_variables_are_kept_and_its_example_sizes_a_critic():
    trainer = make_trainer(Linear(nnx.Rngs(0)), methods.dann(), optax.sgd(0.1))
    state = trainer.init(KEY, SOURCE)
    for _ in range(2):
        state, _ = trainer.step(KEY, state, **BATCH)
    assert trainer.network(state).calls[...] == 4  # A pass for each domain.


@pytest.mark.parametrize("method", [methods.adabn(), methods.coral()], ids=lambda each: each.name)
def test_stock_layers_follow_the_target_s_statistics_and_predict_with_them(method):
    trainer = make_trainer(lambda rngs: StockNetwork(2, rngs=rngs), method, optax.sgd(0.0))
    state, metrics = stepped(trainer, 2)
    assert metrics["loss"][0] != metrics["loss"][1]  # Each key draws other masks.
    trained = trainer.network(state)
    of_target = trained.conv(BATCH["target"][..., None]).mean((0, 1))
    np.testing.assert_allclose(trained.norm.mean[...], (1 - 0.99**2) * of_target, atol=1e-5)
    np.testing.assert_allclose(trained(SOURCE[:1])[0], trained(SOURCE)[0][:1], atol=1e-6)


def test_a_method_sees_inputs_domains_extras_and_its_own_state(network):
    def loss(batch, params, config):
        logged = {"seen": batch.state, "sum": (batch.target_windows[:, 0] * batch.weight).sum()}
        again = batch.network(batch.source_windows, key=batch.key).logits
        logged |= {"gap": jnp.abs(again - batch.source.logits).max(), "domain": batch.domains.max()}
        return batch.source.logits.mean(), logged

    def count(state, weights, batch, config):
        return state + len(batch.labels)

    method = Method("mine", loss, init_state=lambda *_: 0, update_state=count)
    trainer = make_trainer(network, method, optax.sgd(0.1))
    _, metrics = stepped(trainer, 3, weight=2.0, domains=np.arange(8))
    assert (metrics["seen"].tolist(), metrics["domain"][0]) == ([0, 8, 16], 7)
    assert metrics["sum"][0] == pytest.approx(2 * BATCH["target"][:, 0].sum())
    assert metrics["gap"].max() < 1e-5


def test_a_gradient_penalty_is_the_plain_network_s_in_bfloat16_too(network):
    def penalty(call):
        return jnp.square(jax.grad(lambda x: call(x)[0][:, 0].sum())(SOURCE)).sum()

    method = Method("penalty", lambda batch, *_: (penalty(batch.network), {}), uses_target=False)
    trainer = make_trainer(network, method, optax.sgd(1e3), mode=models.Mode.fastest("bfloat16"))
    change = flat(trainer.init(KEY).weights.params) - flat(stepped(trainer)[0].weights.params)
    predicting = nnx.clone(network)
    predicting.eval()
    assert relative_error(change / 1e3, nnx.jit(nnx.grad(penalty))(predicting)) < 1e-3


def test_a_whole_step_can_be_differentiated(network):
    def later_loss(weight, mode):
        method = methods.coral(alignment_weight=weight, **PLAIN_LOSS)
        trainer = make_trainer(network, method, optax.sgd(0.05), mode=mode)
        first, _ = trainer.step(KEY, trainer.init(KEY), **BATCH)
        return trainer.step(KEY, first, **BATCH)[1]["source_loss"]

    plain, fast = (
        quickly(jax.grad(lambda weight, mode=mode: later_loss(weight, mode)))(3.0)
        for mode in (models.Mode(), None)
    )
    ahead, behind = quickly(jax.vmap(lambda each: later_loss(each, None)))(np.array([3.5, 2.5]))
    assert fast == pytest.approx(float(plain), rel=1e-2)
    assert plain == pytest.approx(float(ahead - behind), rel=0.1)


def test_a_mask_freezes_parameters_and_the_statistics_of_their_layers(network):
    trainer = make_trainer(network, methods.finetune(frozen_blocks=(0, 1)), optax.adamw(0.1))
    states = trainer.init(KEY), stepped(trainer)[0]
    before, after = (each.weights.params | each.weights.statistics for each in states)
    kept = {name for name in before if np.array_equal(before[name], after[name])}
    assert kept == {name for name in before if name.startswith(("blocks.0.", "blocks.1."))}


def changing(batch, params, config):
    params["mean"] = batch.source.features.mean()
    return params["mean"], {}


@pytest.mark.parametrize(
    ("changes", "batch", "message"),
    [
        ({}, {"target": None}, "give step its `target`"),
        ({}, {"labels": LABELS[:3]}, "each of the 8 source windows"),
        ({}, {"labels": np.eye(2)[LABELS]}, "a class number"),
        ({}, {"source": SOURCE[:, None]}, "Channels come last"),
        ({"hyperparameters": {"warmup": 0.5}}, {}, "give its `steps`"),
        ({"loss": changing}, {}, "changes its arguments"),
        ({"mask": lambda params: {"head": True}}, {}, "each parameter's name"),
        ({"init_state": lambda *_: 0, "update_state": lambda *_: 0.5}, {}, "types and shapes"),
        ({"init_state": lambda *_: 0}, {}, "needs both"),
    ],
)
def test_a_mistake_is_an_error(network, changes, batch, message):
    with pytest.raises(InputError, match=message):
        trainer = make_trainer(network, dataclasses.replace(methods.mcc(), **changes), optax.sgd(1))
        jax.eval_shape(lambda: trainer.step(KEY, trainer.init(KEY), **BATCH | batch))


@pytest.mark.skipif(jax.device_count() < 2, reason="needs two devices")
@pytest.mark.parametrize("check_vma", [False, True])
def test_two_devices_take_the_step_of_one(check_vma):
    class Stateless(Linear):
        def __init__(self, rngs):
            self.head = nnx.Linear(64, 2, rngs=rngs)

        def __call__(self, windows):
            return self.head(windows), windows

    def step(source, axis_name):
        trainer = make_trainer(Stateless, methods.source_only(), optax.sgd(1), axis_name=axis_name)
        return trainer.step(KEY, trainer.init(KEY), source, LABELS)[0].weights

    mesh = jax.make_mesh((2,), ("rows",), (jax.sharding.AxisType.Auto,))
    options = {
        "mesh": mesh,
        "in_specs": jax.P("rows"),
        "out_specs": jax.P(),
        "check_vma": check_vma,
    }
    shared = quickly(jax.shard_map(lambda source: step(source, "rows"), **options))(SOURCE)
    assert relative_error(shared, quickly(lambda source: step(source, None))(SOURCE)) < 1e-5
    with pytest.raises(InputError, match="variable calls"):
        make_trainer(Linear, methods.source_only(), optax.sgd(1), axis_name="rows")


def test_labels_that_count_from_one_give_no_number():
    assert np.isnan(losses.i_softmax(np.zeros((2, 2)), np.array([1, 2])))


def test_each_channel_of_each_window_is_standardised():
    windows = models.standardize(3 + RNG.standard_normal((4, 64, 2), "f4") * [1, 9])
    np.testing.assert_allclose([windows.mean(1), windows.std(1) - 1], 0, atol=1e-5)


def test_a_misspelt_or_impossible_hyperparameter_is_an_error():
    with pytest.raises(InputError, match="warmup is 100"):
        methods.dbda(warmup=100)
    with pytest.raises(InputError, match="no hyperparameter 'muu'"):
        methods.dbda(muu=0.5)


def test_the_library_imports_no_data_or_config_and_changes_no_setting():
    script = """if True:
        import sys, jax
        before = dict(jax.config.values)
        from bearing_jax import losses, make_trainer, methods, models
        assert all(jax.config.values[name] == value for name, value in before.items())
        print(*{name.split(".")[1] for name in sys.modules if name.startswith("bearing_jax.")})
    """
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    library = {"training", "methods", "models", "losses"}
    assert set(printed.split()) == library | {"backend", "barrier", "hyperparameters", "errors"}


def test_with_source_statistics_the_target_shapes_no_weight_and_no_statistic():
    def loss(batch, params, config):
        return jnp.square(batch.source.logits).mean(), {"target": batch.target.logits.mean()}

    network = models.SmallCNN(3, width=4, rngs=nnx.Rngs(0))
    trainer = make_trainer(network, Method("mine", loss, source_statistics=True), optax.sgd(0.1))
    key, (source, target) = jax.random.key(0), np.random.default_rng(0).random((2, 6, 64), "f4")
    (first, logged), (second, _) = (
        trainer.step(key, trainer.init(key), source, np.arange(6) % 3, each)
        for each in (target, 5 - target)
    )
    np.testing.assert_array_equal(flat(first.weights), flat(second.weights))
    before = first.weights._replace(params=trainer.init(key).weights.params)
    predicted = trainer.network(first._replace(weights=before))(target)[0]
    np.testing.assert_allclose(logged["target"], predicted.mean(), atol=1e-5)
