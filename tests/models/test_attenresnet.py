import jax
import numpy as np
import pytest
from flax import nnx

from bearing_jax import load_model
from bearing_jax.models import AttenResNet18, Mode, attenresnet
from bearing_jax.models.inference import predict, recompute_statistics
from bearing_jax.models.layers import ConvNorm
from bearing_jax.models.network import Network
from tests.support import relative_error


def shapes(length, **options):
    network = Network(lambda rngs: AttenResNet18(4, rngs=rngs, **options))
    windows = jax.ShapeDtypeStruct((5, length), "f4")
    outputs = jax.eval_shape(lambda w, x: network.predict(w, x, Mode()), network.shapes, windows)
    return network.shapes, outputs


def test_blocks_have_the_sizes_of_the_papers_table(monkeypatch):
    sizes, call = [], attenresnet.BasicBlock.__call__

    def recording(*arguments):
        sizes.append((out := call(*arguments)).shape[2:])
        return out

    monkeypatch.setattr(attenresnet.BasicBlock, "__call__", recording)
    weights, _ = shapes(2000)
    assert sizes[1::2] == [(500, 32), (250, 64), (125, 128), (63, 256)]
    assert sum(each.size for each in weights.params.values()) == pytest.approx(1.05e6, rel=0.01)


@pytest.mark.parametrize(("length", "attention"), [(32, True), (1023, False), (10_000, True)])
def test_any_length_with_or_without_attention(length, attention):
    weights, (logits, features) = shapes(length, attention=attention)
    assert (logits.shape, features.shape) == ((5, 4), (5, 256))
    assert any("attention" in name for name in weights.params) == attention


def test_a_folded_norm_predicts_what_a_separate_one_does():
    layer = ConvNorm(3, 5, 3, 2, nnx.Rngs(0))
    x = np.random.default_rng(0).standard_normal((4, 20, 3), "f4") + 2
    layer.norm.momentum = 0.0
    trained = layer(x)
    layer.eval()
    assert relative_error(layer(x), trained) < 1e-5
    assert relative_error(layer.norm(layer.conv(x)), trained) < 1e-5


def test_a_prediction_does_not_depend_on_its_batch(tiny_run):
    model = load_model(tiny_run).classifiers["dbda"]._replace(mode=Mode.fastest("float32"))
    windows = np.random.default_rng(0).standard_normal((700, 256), "f4")
    together, alone = predict(model, windows)[0], predict(model, windows[699:])[0]
    assert relative_error(alone, together[699:]) < 1e-4


def test_recomputed_statistics_are_those_of_the_windows(tiny_run):
    windows = np.random.default_rng(0).standard_normal((200, 256), "f4")
    weights = recompute_statistics(load_model(tiny_run).classifiers["dbda"], windows)
    # White noise of unit power leaves a filter with the power of its taps.
    power = np.square(weights.params["blocks.0.conv.kernel"]).sum((0, 1))
    np.testing.assert_allclose(weights.statistics["blocks.0.norm.variance"], power, rtol=0.06)
