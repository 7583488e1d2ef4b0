"""The mean teacher (Tarvainen and Valpola 2017), on the target as in French et al. 2018."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import aligned, imbalance, ramp
from bearing_jax.models.network import Arrays, Weights


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    noise_key, dropout_key = jax.random.split(batch.key)
    windows = batch.target_windows
    noisy = windows + config.noise * jax.random.normal(noise_key, windows.shape, windows.dtype)
    averaged = batch.weights._replace(params=batch.state)
    teacher = batch.network(noisy, averaged, dropout_key, first_order=True)
    gaps = jax.nn.softmax(batch.target.logits) - jax.nn.softmax(teacher.logits)
    consistency = jnp.square(gaps).sum(1).mean()
    balancing = config.balance * imbalance(batch.target.logits)
    alignment = ramp(batch, config) * (consistency + balancing)
    return aligned(batch, config, alignment, consistency=consistency)


def _init(weights: Weights, features: int, classes: int) -> Arrays:
    return weights.params


def _update(teacher: Arrays, weights: Weights, batch: Batch, config: Hyperparameters) -> Any:
    return optax.incremental_update(weights.params, teacher, 1 - config.decay)


def mean_teacher(
    decay: float = 0.99, noise: float = 0.15, balance: float = 0.5, **shared: Any
) -> Method:
    """Its state is the teacher: the mean of the network's parameters, with this `decay` a step.

    `noise` is the standard deviation of what is added to the teacher's windows. `balance` weighs
    the term for equal class shares, without which a teacher confirms its own mistakes.
    """
    require_within(0, 1, decay=decay)
    require_within(0, math.inf, noise=noise, balance=balance)
    values = hyperparameters(shared, decay=decay, noise=noise, balance=balance)
    return Method(
        "mean_teacher", _loss, init_state=_init, update_state=_update, hyperparameters=values
    )
