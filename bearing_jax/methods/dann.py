"""Domain-adversarial training (Ganin et al. 2016)."""

import itertools
from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned, ramp

Critic = dict[str, jax.Array]
_HIDDEN = (256, 256)


def init_critic(key: jax.Array, inputs: int) -> Critic:
    """A small dense network that tells the domains apart."""
    critic = {}
    for layer, shape in enumerate(itertools.pairwise((inputs, *_HIDDEN, 1))):
        draw = jax.nn.initializers.lecun_uniform()
        critic[f"kernel{layer}"] = draw(jax.random.fold_in(key, layer), shape, jnp.float32)
        critic[f"bias{layer}"] = jnp.zeros((1, shape[1]), jnp.float32)
    return critic


def adversarial(
    batch: Batch, critic: Critic, config: Hyperparameters, source: jax.Array, target: jax.Array
) -> tuple[jax.Array, Metrics]:
    """The critic descends its loss on these rows, while the network behind them ascends it."""
    rows = jnp.concatenate([source, target])
    fixed = jax.lax.stop_gradient(rows)
    x = fixed - ramp(batch, config) * (rows - fixed)  # The same values, with a reversed gradient.
    for layer in range(len(_HIDDEN) + 1):
        x = (jax.nn.relu(x) if layer else x) @ critic[f"kernel{layer}"] + critic[f"bias{layer}"]
    is_source = jnp.arange(len(rows)) < len(source)
    loss = optax.sigmoid_binary_cross_entropy(x[:, 0], is_source.astype(x.dtype)).mean()
    accuracy = ((x[:, 0] > 0) == is_source).mean(dtype=jnp.float32)
    return aligned(batch, config, loss, critic_accuracy=accuracy)


def _loss(batch: Batch, critic: Critic, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    return adversarial(batch, critic, config, batch.source.features, batch.target.features)


def _init(key: jax.Array, features: int, classes: int) -> Critic:
    return init_critic(key, features)


def dann(**shared: Any) -> Method:
    """Its parameters are the critic's."""
    return Method("dann", _loss, init=_init, hyperparameters=hyperparameters(shared))
