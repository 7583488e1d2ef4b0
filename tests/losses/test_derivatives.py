"""Each fast loss against its equation, to the second order and in both modes."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

from bearing_jax import losses
from bearing_jax.backend import Backend
from bearing_jax.losses import plain
from tests.losses import oracle
from tests.support import derivatives, quickly, relative_error

N, CLASSES = 9, 3
LABELS = np.array([0, 0, 0, 1, 1, 1, 1, 2, 0, 0, 0, 1, 1, 1, 0, 0, 1, 2, 2, 2, -1])
RNG = np.random.default_rng(0)
ROWS, DIRECTION = RNG.standard_normal((2, len(LABELS), 4), "f4")
ROWS[N:] = 1.5 * ROWS[N:] + 0.5
ROWS, DIRECTION = (each.astype(jnp.bfloat16).astype("f4") for each in (ROWS, DIRECTION))


def labelled(x):
    return x[:N], LABELS[:N], x[N:], LABELS[N:], CLASSES


def soft(x):
    return jax.nn.softmax(x[:, :CLASSES])


def plain_jmmd(x):
    kernel = plain.gaussian_kernel(x, x, plain.default_bandwidths(x[:N], x[N:]))
    kernel *= plain.gaussian_kernel(soft(x), soft(x), jnp.array([1.68]))
    return kernel[:N, :N].mean() + kernel[N:, N:].mean() - 2 * kernel[:N, N:].mean()


def plain_lmmd(x):
    kernel = plain.gaussian_kernel(x, x, plain.default_bandwidths(x[:N], x[N:]))
    members = np.eye(CLASSES, dtype="f4")[LABELS[:N]], jax.lax.stop_gradient(soft(x[N:]))
    weights = jnp.concatenate([members[0] / members[0].sum(0), -members[1] / members[1].sum(0)])
    return jnp.mean(jnp.array([each @ kernel @ each for each in weights.T]))


def by_form(call):
    return lambda x: call(losses, x), lambda x: call(plain, x)


PAIRS = {
    "mmd": by_form(lambda form, x: form.mmd(x[:N], x[N:])),
    "coral": by_form(lambda form, x: form.coral(x[:N], x[N:])),
    "marginal": by_form(lambda form, x: form.marginal(x[:N], x[N:])),
    "conditional": by_form(lambda form, x: form.conditional(*labelled(x))),
    "dbda": by_form(lambda form, x: form.dbda(*labelled(x))[0]),
    "dbda by mu": by_form(lambda form, x: form.dbda(*labelled(x), mu=jnp.sin(x[0, 0]))[0] ** 2),
    "jmmd": (lambda x: losses.jmmd(x[:N], soft(x[:N]), x[N:], soft(x[N:])), plain_jmmd),
    "lmmd": (lambda x: losses.lmmd(x[:N], LABELS[:N], x[N:], soft(x[N:])), plain_lmmd),
}


@pytest.mark.parametrize("name", PAIRS)
def test_every_derivative_is_that_of_the_plain_form_at_both_precisions(name):
    fast, by_equation = PAIRS[name]
    expected = derivatives(by_equation, ROWS, DIRECTION)
    for precision, tolerance in (("float32", 2e-4), ("bfloat16", 0.05)):
        found = derivatives(fast, ROWS.astype(precision), DIRECTION.astype(precision))
        for kind, wanted in expected.items():
            assert relative_error(found[kind].astype("f4"), wanted) < tolerance, (precision, kind)


@pytest.mark.parametrize("name", ["mmd", "dbda"])
def test_hessians_under_vmap_and_over_several_tiles(name, monkeypatch):
    monkeypatch.setattr(Backend, "pair_tile", 8)
    both = np.stack([ROWS, DIRECTION])[..., :2]  # A new shape, so nothing traced is used again.
    fast, by_equation = PAIRS[name]
    one_by_one = list(map(quickly(jax.hessian(by_equation)), both))
    for form in (fast, by_equation):
        assert relative_error(quickly(jax.vmap(jax.hessian(form)))(both), one_by_one) < 2e-4


@pytest.mark.parametrize(
    "loss",
    [
        lambda x: losses.coral(x[:N], x[N:]),
        lambda x: losses.mmd(x[:N], x[N:], bandwidths=[2.0, 9.0], unbiased=True),
        lambda x: losses.i_softmax(x, LABELS, margin=1),
    ],
    ids=["coral", "unbiased mmd", "i_softmax"],
)
def test_finite_differences_agree_where_nothing_is_held_still(loss):
    with jax.enable_x64():
        check_grads(jax.jit(loss), (ROWS.astype("f8"),), order=2)


def test_mcc_has_one_hessian_in_every_mode():
    found = derivatives(losses.mcc, ROWS, DIRECTION)
    assert relative_error(found["reverse over reverse"], found["forward over reverse"]) < 1e-5


def test_the_plain_forms_match_double_loops():
    arguments = labelled(ROWS[:-1])[0], LABELS[:N], ROWS[N:-1], LABELS[N:-1]
    parts = plain.dbda(*arguments, CLASSES)[1]
    np.testing.assert_allclose(parts[:2], oracle.terms(*arguments), rtol=1e-5)
