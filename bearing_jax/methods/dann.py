"""Domain-adversarial training (Ganin et al. 2016)."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dense import Layers, dense, init_dense
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.sources import counted, members_of
from bearing_jax.methods.terms import aligned, ramp, reversed_gradient

_HIDDEN = (256, 256)


def init_critic(key: jax.Array, features: int, classes: int) -> Layers:
    """A small dense network that tells the source from the target."""
    return init_dense(key, features, *_HIDDEN, 1)


def critic_losses(
    critic: Layers, source: jax.Array, target: jax.Array, reversal: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Each row's loss, which the critic descends and the network ascends, and their accuracy."""
    rows = reversed_gradient(jnp.concatenate([source, target]), reversal)
    logits, is_source = dense(critic, rows)[:, 0], jnp.arange(len(rows)) < len(source)
    losses = optax.sigmoid_binary_cross_entropy(logits, is_source.astype(logits.dtype))
    return losses, ((logits > 0) == is_source).mean(dtype=jnp.float32)


def _loss(batch: Batch, critic: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = batch.source.features, batch.target.features
    losses, accuracy = critic_losses(critic, source, target, ramp(batch, config))
    return aligned(batch, config, losses.mean(), critic_accuracy=accuracy)


def _init_between(num_domains: int | None, key: jax.Array, features: int, classes: int) -> Layers:
    return init_dense(key, features, *_HIDDEN, counted(num_domains))


def _between(batch: Batch, critic: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    logits = dense(critic, reversed_gradient(batch.source.features, ramp(batch, config)))
    loss = optax.softmax_cross_entropy(logits, members_of(batch, config).T).mean()
    accuracy = (logits.argmax(1) == batch.domains).mean(dtype=jnp.float32)
    return aligned(batch, config, loss, critic_accuracy=accuracy)


def dann(between_sources: bool = False, num_domains: int | None = None, **shared: Any) -> Method:
    """Its parameters are the critic's. `between_sources`, that names each source row's domain."""
    values = hyperparameters(shared, between_sources=between_sources, num_domains=num_domains)
    if between_sources:
        init = functools.partial(_init_between, num_domains)
        return Method("dann", _between, uses_target=False, init=init, hyperparameters=values)
    return Method("dann", _loss, init=init_critic, hyperparameters=values)
