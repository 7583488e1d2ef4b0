import jax
import numpy as np
import pytest

from bearing_jax import Config, InputError, register_method
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods import Batch, Method, Outputs, anchored, mmd
from bearing_jax.runs.registry import METHODS
from tests.losses import oracle
from tests.methods.stand_ins import batch_of, made, own_arrays
from tests.support import flat, quickly

RNG = np.random.default_rng(0)
SOURCE, TARGET = (
    Outputs(RNG.standard_normal((12, 3), "f4"), RNG.standard_normal((12, 5), "f4") + shift)
    for shift in (0, 1)
)
LABELS = np.arange(12, dtype="i4") % 3
ANCHORS = {"anchors": np.ones(12, "i4")}


def metrics(name, target=TARGET, params=None):
    batch = Batch(SOURCE, LABELS, target, np.float32(1))
    return METHODS[name]().loss(batch, params, Hyperparameters())[1]


@pytest.mark.parametrize("name", ["dann", "cdan"])
def test_the_critic_descends_its_loss_and_the_features_ascend_it(name):
    def critic_loss(features, params):
        return metrics(name, TARGET._replace(features=features), params)["alignment"]

    start = TARGET.features, METHODS[name]().init(jax.random.key(0), 5, 3)
    gradients = jax.grad(critic_loss, (0, 1))(*start)
    features, params = jax.tree.map(lambda x, g: x - 0.1 * g, start, gradients)
    assert critic_loss(start[0], params) < critic_loss(*start) < critic_loss(features, start[1])


def test_ddtln_divides_each_class_s_sums_by_the_whole_batch():
    def distance(a, b):
        gap = len(a) / 12 * np.cov(a.T) - len(b) / 12 * np.cov(b.T)
        squared_mmd = oracle.mean_gap(a, b, 12, 12, np.array([2.0]))
        return 100 * squared_mmd + 10 * np.linalg.norm(gap) / (4 * 3**2)

    guessed = TARGET.logits.argmax(1)
    by_class = [distance(SOURCE.logits[c == LABELS], TARGET.logits[c == guessed]) for c in range(3)]
    found = metrics("ddtln")
    assert found["marginal"] == pytest.approx(distance(SOURCE.logits, TARGET.logits), rel=1e-4)
    assert found["conditional"] == pytest.approx(np.mean(by_class), rel=1e-4)


def test_anchored_pulls_no_source_class_towards_a_target_that_lacks_it():
    def alignment(features):
        batch = Batch(SOURCE._replace(features=features), LABELS, TARGET, extras=ANCHORS)
        return anchored().loss(batch, {}, Hyperparameters())[1]["alignment"]

    pulled = np.abs(jax.grad(alignment)(SOURCE.features)).sum(1) > 0
    np.testing.assert_array_equal(pulled, LABELS == 1)


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {"finetune", "shot"}))
def test_no_loss_reads_the_target_during_the_warmup(name):
    method = made(name, Config(loss=Hyperparameters(warmup=0.5)))
    params, state = own_arrays(method)

    def loss(target, progress):
        batch = batch_of(SOURCE, LABELS, target, progress, state, extras=ANCHORS)
        return method.loss(batch, params, Hyperparameters(**method.hyperparameters))[0]

    gradient = quickly(jax.grad(loss))
    assert not flat(gradient(TARGET, 0.49)).any()
    assert flat(gradient(TARGET, 0.6)).any() == method.uses_target


@pytest.mark.parametrize("name", ["dbda", "auto", "../up", ""])
def test_a_taken_or_unsafe_name_is_refused(name):
    with pytest.raises(InputError, match="name"):
        register_method(Method(name, mmd().loss))
