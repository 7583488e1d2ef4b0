"""What a transfer method is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax import losses
from bearing_jax.config import LossConfig


class Outputs(NamedTuple):
    """The network's outputs for one domain's whole batch, in float32."""

    logits: jax.Array
    features: jax.Array


class Batch(NamedTuple):
    """All that a method sees of a step. The target's labels are not part of it."""

    source: Outputs
    labels: jax.Array
    target: Outputs
    """The source again, for a method that does not use the target."""
    progress: jax.Array
    """The share of the run that is done."""


Metrics = dict[str, jax.Array]


@dataclass(frozen=True)
class Method:
    name: str
    loss: Callable[[Batch, Any, LossConfig], tuple[jax.Array, Metrics]]
    """Maps a batch, the method's own parameters and the settings to a loss and scalars to log."""
    uses_target: bool = True
    """If so, each step has a target batch, and the run ends by recomputing the batch-norm
    statistics on the target."""
    init: Callable[[jax.Array, int, int], dict[str, Any]] | None = None
    """Maps a key and the numbers of features and classes to parameters of the method's own."""


def classification(logits: jax.Array, labels: jax.Array, config: LossConfig) -> jax.Array:
    return losses.i_softmax(logits, labels, margin=config.margin, divisor=config.divisor)


def after_warmup(loss: jax.Array, batch: Batch, config: LossConfig) -> jax.Array:
    return jnp.where(batch.progress >= config.warmup, loss, 0)
