"""The AttenResNet18 paper's whole loss (its Eqs. 16 and 17)."""

from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.config import LossConfig
from bearing_jax.methods.method import Batch, Method, Metrics, after_warmup, classification


def _loss(batch: Batch, params: Any, config: LossConfig) -> tuple[jax.Array, Metrics]:
    source, target = batch.source, batch.target
    pseudo_labels = target.logits.argmax(1)
    supervised = classification(source.logits, batch.labels, config)
    self_taught = classification(target.logits, pseudo_labels, config)
    num_classes = source.logits.shape[1]
    alignment, parts = losses.dbda(
        source.features, batch.labels, target.features, pseudo_labels, num_classes, mu=config.mu
    )
    adaptation = config.pseudo_label_weight * self_taught + config.alignment_weight * alignment
    metrics = {"source_loss": supervised, "pseudo_label_loss": self_taught, **parts._asdict()}
    return supervised + after_warmup(adaptation, batch, config), metrics


DBDA = Method("dbda", _loss)
