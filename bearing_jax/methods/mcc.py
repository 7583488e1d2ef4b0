"""Minimum class confusion (Jin et al. 2020): no alignment, only clear predictions on the target."""

from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    return aligned(batch, config, losses.mcc(batch.target.logits, temperature=config.temperature))


def mcc(temperature: float = 2.5, **shared: Any) -> Method:
    """`temperature` softens the predictions."""
    return Method("mcc", _loss, hyperparameters=hyperparameters(shared, temperature=temperature))
