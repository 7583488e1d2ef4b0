"""Partial adversarial adaptation (Cao et al. 2018), for a target that lacks some classes.

It is DANN in which each source class counts by how much of the target is predicted to be that
class. Batch norm learns from the source alone: the target's own statistics would spread it over all
the classes, and under shared ones the source's loss gains by squeezing the target's activations.
"""

from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dann import critic_losses, init_critic
from bearing_jax.methods.dense import Layers
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import after_warmup, ramp, row_losses
from bearing_jax.models.network import Weights


def _loss(batch: Batch, critic: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = batch.source, batch.target
    weights = 1 + after_warmup((batch.state / batch.state.max())[batch.labels] - 1, batch, config)
    supervised = (weights * row_losses(source.logits, batch.labels, config)).mean()
    reversal = config.reversal * ramp(batch, config)
    losses, accuracy = critic_losses(critic, source.features, target.features, reversal)
    alignment = losses.at[: len(weights)].multiply(weights).mean()
    loss = supervised + after_warmup(config.alignment_weight * alignment, batch, config)
    return loss, {"source_loss": supervised, "alignment": alignment, "critic_accuracy": accuracy}


def _init(weights: Weights, features: int, classes: int) -> jax.Array:
    return jnp.full(classes, 1 / classes, jnp.float32)


def _update(shares: jax.Array, weights: Weights, batch: Batch, config: Hyperparameters) -> Any:
    """Through the warm-up too, or the critic would begin by aligning the absent classes."""
    return config.decay * shares + (1 - config.decay) * jax.nn.softmax(batch.target.logits).mean(0)


def pada(decay: float = 0.99, reversal: float = 0.01, **shared: Any) -> Method:
    """Its state is the target's predicted class shares: a mean with this `decay` a step.

    The features' gradient is ramped up to `reversal`. It is small because, once the source is
    learnt, Adam would follow it at the full learning rate.
    """
    require_within(0, 1, decay=decay, reversal=reversal)
    return Method(
        "pada",
        _loss,
        init=init_critic,
        source_statistics=True,
        init_state=_init,
        update_state=_update,
        hyperparameters=hyperparameters(shared, decay=decay, reversal=reversal),
    )
