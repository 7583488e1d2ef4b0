"""The baseline: learn the source, and never see the target."""

from typing import Any

import jax

from bearing_jax.config import LossConfig
from bearing_jax.methods.method import Batch, Method, Metrics, classification


def _loss(batch: Batch, params: Any, config: LossConfig) -> tuple[jax.Array, Metrics]:
    return classification(batch.source.logits, batch.labels, config), {}


SOURCE_ONLY = Method("source_only", _loss, uses_target=False)
