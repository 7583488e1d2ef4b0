"""Joint adaptation (Long et al. 2017): MMD on the features and the predictions together."""

from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned, ramp


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = batch.source, batch.target
    distance = losses.jmmd(
        source.features,
        jax.nn.softmax(source.logits),
        target.features,
        jax.nn.softmax(target.logits),
    )
    return aligned(batch, config, ramp(batch, config) * distance)


def jmmd(**shared: Any) -> Method:
    """The distance is ramped up over the run."""
    return Method("jmmd", _loss, hyperparameters=hyperparameters(shared))
