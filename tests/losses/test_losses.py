import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_jax import losses
from bearing_jax.backend import Backend
from tests.losses import oracle


@pytest.fixture(autouse=True)
def _strict_promotion():
    with jax.numpy_rank_promotion("raise"), jax.numpy_dtype_promotion("strict"):
        yield


def batches(n=20, m=64, width=6, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    source_labels, target_labels = rng.integers(classes, size=n), rng.integers(classes, size=m)
    source = rng.standard_normal((n, width)) + source_labels[:, None]
    target = 1.5 * rng.standard_normal((m, width)) + 0.5 * target_labels[:, None]
    return source, source_labels, target, target_labels


def dbda(source, target):
    return losses.dbda(source, np.arange(len(source)) % 3, target, np.arange(len(target)) % 2, 4)[0]


EVERY = pytest.mark.parametrize("loss", [losses.mmd, losses.coral, losses.mcfm, dbda])


def test_unequal_batches_match_a_double_loop():
    source, _, target, _ = batches()
    mmd, coral = oracle.mmd(source, target), oracle.coral(source, target)
    for first, second in ((source, target), (target, source)):
        assert losses.mmd(first, second) == pytest.approx(mmd, rel=1e-5)
        assert losses.coral(first, second) == pytest.approx(coral, rel=1e-5)
        assert losses.mcfm(first, second) == pytest.approx(mmd + coral, rel=1e-5)
    unbiased = losses.mmd(source, target, unbiased=True)
    assert unbiased == pytest.approx(oracle.unbiased_mmd(source, target), rel=1e-4)


@pytest.mark.parametrize("bandwidths", [7.0, [1e-4, 3.0, 50.0]])
def test_chosen_bandwidths(bandwidths):
    source, _, target, _ = batches()
    expected = oracle.mmd(source, target, np.array(bandwidths))
    assert losses.mmd(source, target, bandwidths=bandwidths) == pytest.approx(expected, rel=1e-5)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([0.1, 1, 10]))
def test_dbda_matches_a_double_loop_whatever_classes_a_batch_holds(seed, classes, scale):
    source, source_labels, target, target_labels = batches(9, 12, 4, classes, seed)
    arguments = (scale * source, source_labels, scale * target, target_labels)
    marginal, conditional = oracle.terms(*arguments)
    loss, parts = losses.dbda(*arguments, 6)
    mu = marginal / (marginal + conditional)
    np.testing.assert_allclose(parts, (marginal, conditional, mu), rtol=2e-4)
    assert loss == pytest.approx(mu * marginal + (1 - mu) * conditional, rel=2e-4)
    assert losses.marginal(arguments[0], arguments[2]) == pytest.approx(marginal, rel=2e-4)
    assert losses.conditional(*arguments, 6) == pytest.approx(conditional, rel=2e-4)


@pytest.mark.parametrize("mu", [None, 0.0, 0.3])
def test_dbda_gradient_holds_mu_and_the_bandwidth_still(mu):
    source, source_labels, target, target_labels = batches(9, 12, 3)
    widths = oracle.default_bandwidths(source, target)
    marginal, conditional = oracle.terms(source, source_labels, target, target_labels)
    weight = marginal / (marginal + conditional) if mu is None else mu

    def by_loop(rows):
        parts = oracle.terms(rows[:9], source_labels, rows[9:], target_labels, widths)
        return weight * parts[0] + (1 - weight) * parts[1]

    rows = np.concatenate([source, target])
    nudges = 1e-5 * np.eye(rows.size).reshape(-1, *rows.shape)
    expected = [(by_loop(rows + nudge) - by_loop(rows - nudge)) / 2e-5 for nudge in nudges]
    found = jax.grad(
        lambda x: losses.dbda(x[:9], source_labels, x[9:], target_labels, 3, mu=mu)[0]
    )(rows)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("loss", [losses.mmd, dbda])
def test_tiles_change_nothing(loss, monkeypatch):
    source, _, target, _ = batches(23, 30)
    whole = jax.value_and_grad(loss, (0, 1))(source, target)
    monkeypatch.setattr(Backend, "pair_tile", 16)
    jax.clear_caches()
    tiled = jax.value_and_grad(loss, (0, 1))(source, target)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-6), whole, tiled)


@pytest.mark.parametrize("loss", [losses.mmd, dbda])
def test_large_batches_need_bounded_memory(loss):
    rows = jax.ShapeDtypeStruct((16_384, 256), jnp.float32)
    compiled = jax.jit(jax.value_and_grad(loss, (0, 1))).lower(rows, rows).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 1.5e9  # One whole matrix is 4.3e9.


@EVERY
@pytest.mark.parametrize("kind", ["zero", "duplicates", "equal", "tiny", "huge", "one row"])
def test_values_and_gradients_are_finite(loss, kind):
    source, _, target, _ = batches(12, 12)
    source, target = {
        "zero": (0 * source, 0 * target),
        "duplicates": (source[[0] * 12], source[[0, 1] * 6]),
        "equal": (source, source),
        "tiny": (1e-6 * source, 1e-6 * target),
        "huge": (1e6 * source, 1e6 * target),
        "one row": (source[:1], target),
    }[kind]
    value, gradients = jax.value_and_grad(loss, (0, 1))(source, target)
    assert all(np.isfinite(each).all() for each in (value, *gradients))


@EVERY
def test_a_common_offset_changes_nothing(loss):
    source, _, target, _ = batches()
    source, target = np.round(source * 64) / 64, np.round(target * 64) / 64  # Exact beside 1000.
    value, gradient = jax.value_and_grad(loss)(source, target)
    moved, moved_gradient = jax.value_and_grad(loss)(source + 1000, target + 1000)
    assert moved == pytest.approx(float(value), rel=1e-5)
    np.testing.assert_allclose(moved_gradient, gradient, atol=1e-5)


@EVERY
def test_vmap_of_grad_matches_a_loop(loss):
    sources, targets = (np.stack([batches(seed=i)[side] for i in range(3)]) for side in (0, 2))
    together = jax.jit(jax.vmap(jax.grad(loss)))(sources, targets)
    apart = [jax.grad(loss)(*pair) for pair in zip(sources, targets, strict=True)]
    np.testing.assert_allclose(together, apart, atol=1e-6)


def test_coral_scale():
    assert losses.coral(np.array([[0, 0], [2, 0]]), np.array([[0, 0], [0, 4]])) == 4.25


def test_missing_and_single_classes_are_finite_and_compile_once():
    source, _, target, _ = batches(6, 6)
    traces = []

    @jax.jit
    @jax.value_and_grad
    def step(source, source_labels, target_labels):
        traces.append(None)
        return losses.dbda(source, source_labels, target, target_labels, 4)[0]

    for labels in ([[0] * 6, [1] * 6], [[0, 1, 2, 3, 3, 3], [0, 0, 0, 0, 0, 3]], [[2] * 6] * 2):
        assert all(np.isfinite(each).all() for each in step(source, *np.array(labels)))
    assert len(traces) == 1


def test_biased_mmd_has_a_floor_and_the_unbiased_has_none():
    source, target = np.random.default_rng(0).standard_normal((2, 40, 32, 64))
    assert jax.vmap(losses.mmd)(source, target).mean() == pytest.approx(6.2 / 32, rel=0.05)
    unbiased = jax.vmap(lambda s, t: losses.mmd(s, t, unbiased=True))(source, target)
    assert abs(unbiased.mean()) < 0.005


def test_bad_shapes_are_refused():
    with pytest.raises(AssertionError, match="shape"):
        losses.mmd(np.zeros((4, 3)), np.zeros((4, 2)))
    with pytest.raises(ValueError, match="two rows"):
        losses.mmd(np.zeros((1, 3)), np.zeros((4, 3)), unbiased=True)


def test_i_softmax_lowers_only_the_labelled_logit():
    logits, labels = np.array([[6.0, 1.0, -2.0], [2.0, -1.0, 0.5]]), np.array([0, 1])
    lowered = np.array([[6 / 3 - 16, 1, -2], [2, -1 * 3 - 16, 0.5]])
    entropy = optax.softmax_cross_entropy_with_integer_labels
    expected = entropy(jnp.array(lowered), labels).mean()
    assert losses.i_softmax(logits, labels) == pytest.approx(float(expected))
    plain = losses.i_softmax(logits, labels, margin=0, divisor=1)
    assert plain == pytest.approx(float(entropy(jnp.array(logits), labels).mean()))
