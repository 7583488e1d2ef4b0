"""Networks and batches that are quick to compile. The batches have five features, three classes."""

import jax
import numpy as np
from flax import nnx

from bearing_jax.methods import Batch, Outputs
from bearing_jax.models.layers import BatchNorm
from bearing_jax.models.network import Weights
from bearing_jax.runs.registry import METHODS, fit_to_source, make_method

HEAD = np.random.default_rng(1).standard_normal((5, 3), "f4")
WEIGHTS = Weights({"blocks.0.gain": 1.0, "blocks.1.gain": 1.0, "head.kernel": HEAD}, {})
VARIANTS = [*METHODS, "mmd between", "coral between", "dann between"]


class Linear:
    """Its windows are its features."""

    def __init__(self, kernel=HEAD):
        self.kernel = kernel

    def __call__(self, windows, weights=WEIGHTS, key=None, after_block=lambda index, x: x, **_):
        features = after_block(0, windows[..., None])[..., 0]
        return Outputs(features @ weights.params["head.kernel"], features)

    def head(self, features):
        return features @ self.kernel


class Least(nnx.Module):
    """With all the parts that a method may ask for."""

    def __init__(self, num_classes, *, rngs):
        self.blocks = nnx.List(BatchNorm(16) for _ in range(3))
        kernel = np.random.default_rng(0).normal(0, 0.1, (128, num_classes)).astype("f4")
        self.head = nnx.Linear(*kernel.shape, kernel_init=lambda *_: kernel, rngs=rngs)

    def __call__(self, windows):
        x = windows.reshape(len(windows), -1, 16)
        features = self.blocks[1](nnx.relu(self.blocks[0](x))).reshape(windows.shape)
        return self.head(features), features


def made(variant, config, domains=2):
    name, _, between = variant.partition(" ")
    fit_to_source(name, config, domains, has_target=not between)
    return make_method(name, config)


def own_arrays(method):
    """Drawn by NumPy, which has nothing to compile."""
    shapes = jax.eval_shape(lambda: method.init(jax.random.key(0), 5, 3)) if method.init else {}
    rng = np.random.default_rng(0)
    params = jax.tree.map(lambda x: rng.standard_normal(x.shape, "f4") / x.shape[-2] ** 0.5, shapes)
    return params, method.init_state(WEIGHTS, 5, 3) if method.init_state else ()


def batch_of(source, labels, target, progress=1.0, state=(), **fields):
    fields = {"domains": np.arange(len(labels)) % 2, "network": Linear(), **fields}
    windows = source.features, target.features
    fields |= {"weights": WEIGHTS, "state": state, "key": jax.random.key(0)}
    return Batch(source, labels, target, progress, *windows, **fields)
