"""Adaptation in which physics fixes the class names, and DBDA draws each class together.

Nothing here compares the domains as wholes, since that would assume equal class shares. So DBDA
keeps only its conditional term, and both domains share their batch-norm statistics.
"""

from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import after_warmup, aligned, classification


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = batch.source, batch.target
    labels = jnp.where(batch.anchors >= 0, batch.anchors, target.logits.argmax(1))
    in_target = jnp.where(jnp.isin(batch.labels, labels), batch.labels, -1)
    classes = source.logits.shape[1]
    distance = losses.conditional(source.features, in_target, target.features, labels, classes)
    anchoring = classification(target.logits, batch.anchors, config)
    loss, metrics = aligned(batch, config, distance, anchor_loss=anchoring)
    return loss + after_warmup(anchoring, batch, config), metrics


def anchored(**shared: Any) -> Method:
    """Its step takes `anchors=`: the class that physics gives each target window, or -1."""
    return Method(
        "anchored",
        _loss,
        target_statistics=False,
        anchored=True,
        hyperparameters=hyperparameters(shared),
    )
