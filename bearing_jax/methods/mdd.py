"""Margin disparity discrepancy (Zhang et al. 2019).

An adversary learns to agree with the network's predictions on the source and to contradict them on
the target, and the features learn to deny it that.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dense import Layers, dense, init_dense
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import aligned, ramp, reversed_gradient
from bearing_jax.models.network import Outputs

_HIDDEN = 256


def _loss(batch: Batch, adversary: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    def log_share(outputs: Outputs, agreeing: bool) -> jax.Array:
        """The adversary's, for the predicted class or else for all the others."""
        features = reversed_gradient(outputs.features, config.reversal * ramp(batch, config))
        logs = jax.nn.log_softmax(dense(adversary, features))
        is_predicted = jax.nn.one_hot(outputs.logits.argmax(1), logs.shape[1], dtype=bool)
        return jax.nn.logsumexp(jnp.where(is_predicted == agreeing, logs, -jnp.inf), 1).mean()

    source, target = log_share(batch.source, True), log_share(batch.target, False)
    return aligned(batch, config, -config.gamma * source - target)


def _init(key: jax.Array, features: int, classes: int) -> Layers:
    return init_dense(key, features, _HIDDEN, classes)


def mdd(gamma: float = 4.0, reversal: float = 0.1, **shared: Any) -> Method:
    """The margin is log `gamma`. The features' gradient is ramped up to `reversal`."""
    require_within(0, math.inf, gamma=gamma, reversal=reversal)
    values = hyperparameters(shared, gamma=gamma, reversal=reversal)
    return Method("mdd", _loss, init=_init, hyperparameters=values)
