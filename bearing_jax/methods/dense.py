"""Small dense networks that a method keeps as its own parameters."""

import itertools

import jax
import jax.numpy as jnp

Layers = dict[str, jax.Array]


def init_dense(key: jax.Array, *widths: int) -> Layers:
    """`widths` run from the input's to the output's."""
    layers = {}
    for layer, shape in enumerate(itertools.pairwise(widths)):
        draw = jax.nn.initializers.lecun_uniform()
        layers[f"kernel{layer}"] = draw(jax.random.fold_in(key, layer), shape, jnp.float32)
        layers[f"bias{layer}"] = jnp.zeros((1, shape[1]), jnp.float32)
    return layers


def dense(layers: Layers, x: jax.Array) -> jax.Array:
    """With a ReLU between each two layers."""
    for layer in range(len(layers) // 2):
        x = (jax.nn.relu(x) if layer else x) @ layers[f"kernel{layer}"] + layers[f"bias{layer}"]
    return x
