"""Conditional adversarial training (Long et al. 2018): the critic also sees the predictions."""

from typing import Any

import jax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dann import critic_losses, init_critic
from bearing_jax.methods.dense import Layers
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned, ramp
from bearing_jax.models.network import Outputs


def _outer_products(outputs: Outputs) -> jax.Array:
    probabilities = jax.lax.stop_gradient(jax.nn.softmax(outputs.logits))
    return (probabilities[:, :, None] * outputs.features[:, None]).reshape(len(probabilities), -1)


def _loss(batch: Batch, critic: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = _outer_products(batch.source), _outer_products(batch.target)
    losses, accuracy = critic_losses(critic, source, target, ramp(batch, config))
    return aligned(batch, config, losses.mean(), critic_accuracy=accuracy)


def _init(key: jax.Array, features: int, classes: int) -> Layers:
    return init_critic(key, features * classes, classes)


def cdan(**shared: Any) -> Method:
    """Its parameters are the critic's."""
    return Method("cdan", _loss, init=_init, hyperparameters=hyperparameters(shared))
