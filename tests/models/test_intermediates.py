import jax
import numpy as np
import pytest
from flax import nnx

from bearing_jax import models
from bearing_jax.models.layers import SelfAttention
from bearing_jax.models.shrinkage import APReLU, Shrinkage, soft_threshold
from tests.support import quickly

pytestmark = pytest.mark.filterwarnings("error:.*sow")
X = np.random.default_rng(0).standard_normal((3, 10, 8), "f4")


def output_and_sown(make):
    def both():
        layer = make(nnx.Rngs(0))
        return models.intermediates(layer, X), layer(X), layer

    sown, out, layer = quickly(both)()
    return np.asarray(out), jax.device_get(sown), layer


def test_the_slopes_and_thresholds_are_those_that_the_layers_apply():
    out, sown, _ = output_and_sown(lambda rngs: APReLU(8, rngs))
    np.testing.assert_allclose(out, np.where(X < 0, X * sown["slopes"][:, None], X), atol=1e-6)
    out, sown, _ = output_and_sown(lambda rngs: Shrinkage(8, rngs))
    np.testing.assert_allclose(out, soft_threshold(X, sown["thresholds"][:, None]), atol=1e-6)
    np.testing.assert_allclose(sown["levels"], np.abs(X).mean(1), atol=1e-6)


def test_the_attention_is_that_which_the_layer_applies():
    def switched_on(rngs):
        layer = SelfAttention(8, rngs=rngs)
        layer.gamma[...] += 0.5
        return layer

    out, sown, layer = output_and_sown(switched_on)
    values = X @ np.asarray(layer.value.kernel[0])
    np.testing.assert_allclose(out, X + sown["gain"] * sown["attention"] @ values, atol=1e-5)


def test_a_network_is_left_as_it_was_and_sows_nothing_by_itself():
    def sown():
        network = models.IARSN(3, width=4, rngs=nnx.Rngs(0))
        before = jax.tree.leaves(network)
        values = models.intermediates(network, X.reshape(3, -1))
        assert all(a is b for a, b in zip(before, jax.tree.leaves(network), strict=True))
        assert not nnx.capture(network, nnx.Intermediate)(X.reshape(3, -1))[1]
        return values

    shapes = {name: each.shape for name, each in jax.eval_shape(sown).items()}
    assert shapes["blocks.0.activation.slopes"] == (3, 4) and len(shapes) == 7
    assert shapes["blocks.3.shrinkage.thresholds"] == (3, 8)


def test_a_layer_of_ones_own_may_sow_twice():
    class Twice(nnx.Module):
        def __call__(self, x):
            for factor in (1, 2):
                self.sow(nnx.Intermediate, "scaled", factor * x)

    assert models.intermediates(Twice(), 3.0) == {"scaled.0": 3.0, "scaled.1": 6.0}
