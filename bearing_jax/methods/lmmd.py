"""Subdomain adaptation (Zhu et al. 2020): MMD within each class."""

from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned, ramp


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    probabilities = jax.nn.softmax(batch.target.logits)
    distance = losses.lmmd(
        batch.source.features, batch.labels, batch.target.features, probabilities
    )
    return aligned(batch, config, ramp(batch, config) * distance)


def lmmd(**shared: Any) -> Method:
    """The distance is ramped up over the run."""
    return Method("lmmd", _loss, hyperparameters=hyperparameters(shared))
