"""The methods whose loss is the labelled batch's alone."""

from typing import Any

import jax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import classification


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    return classification(batch.source.logits, batch.labels, config), {}


def source_only(**shared: Any) -> Method:
    """The baseline: learn the source, and never see the target."""
    return Method("source_only", _loss, uses_target=False, hyperparameters=hyperparameters(shared))


def adabn(**shared: Any) -> Method:
    """Learn the source, and take batch norm's statistics from the target (Li et al. 2018)."""
    return Method(
        "adabn",
        _loss,
        uses_target=False,
        target_statistics=True,
        hyperparameters=hyperparameters(shared),
    )
