"""The AttenResNet18 paper's whole loss (its Eqs. 16 and 17)."""

from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import after_warmup, classification


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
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


def dbda(mu: float | None = None, pseudo_label_weight: float = 0.1, **shared: Any) -> Method:
    """`mu` fixes the marginal term's share, which by default adapts at each step."""
    return Method(
        "dbda",
        _loss,
        hyperparameters=hyperparameters(shared, mu=mu, pseudo_label_weight=pseudo_label_weight),
    )
