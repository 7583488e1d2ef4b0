"""MixStyle (Zhou et al. 2021): make up new domains, by mixing windows' early statistics.

A window's style is the mean and the spread over time of each channel that a block gives.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.fine_tuning import blocks_in
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import classification


def mix_styles(key: jax.Array, x: jax.Array, domains: jax.Array, alpha: float) -> jax.Array:
    """Of (windows, time, channels). Each one's partner is of another domain, if there is any."""
    partner_key, share_key = jax.random.split(key)
    is_foreign = domains[:, None] != domains[None]
    partners = (is_foreign + jax.random.uniform(partner_key, is_foreign.shape)).argmax(1)
    own = jax.random.beta(share_key, alpha, alpha, (len(x), 1, 1), x.dtype)
    fixed = jax.lax.stop_gradient(x)
    mean, spread = fixed.mean(1, keepdims=True), jnp.sqrt(fixed.var(1, keepdims=True) + 1e-6)
    mixed_mean, mixed_spread = (own * each + (1 - own) * each[partners] for each in (mean, spread))
    return mixed_spread * (x - mean) / spread + mixed_mean


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    dropout_key, key = jax.random.split(batch.key)
    if absent := set(config.blocks) - set(blocks_in(batch.weights.params)):
        raise InputError(f"mixstyle's blocks include {min(absent)}; the network has no such block.")

    def sometimes_mixed(block: int, x: jax.Array) -> jax.Array:
        if block not in config.blocks:
            return x
        coin_key, mix_key = jax.random.split(jax.random.fold_in(key, block))
        mixed = mix_styles(mix_key, x, batch.domains, config.alpha)
        return jnp.where(jax.random.bernoulli(coin_key, config.probability), mixed, x)

    outputs = batch.network(
        batch.source_windows, key=dropout_key, after_block=sometimes_mixed, first_order=True
    )
    return classification(outputs.logits, batch.labels, config), {}


def mixstyle(
    alpha: float = 0.1, probability: float = 0.5, blocks: tuple[int, ...] = (0, 1), **shared: Any
) -> Method:
    """With this `probability` after each of these `blocks`, in shares from Beta(alpha, alpha)."""
    require_within(0, 1, probability=probability)
    require_within(1e-3, math.inf, alpha=alpha)
    values = hyperparameters(shared, alpha=alpha, probability=probability, blocks=blocks)
    return Method("mixstyle", _loss, uses_target=False, hyperparameters=values)
