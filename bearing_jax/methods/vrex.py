"""Variance risk extrapolation (Krueger et al. 2021): make the source's domains equally hard."""

import math
from typing import Any

import jax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.sources import risks
from bearing_jax.methods.terms import after_warmup


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    by_domain, is_present = risks(batch, config)
    mean, variance = by_domain.mean(where=is_present), by_domain.var(where=is_present)
    loss = mean + after_warmup(config.beta * variance, batch, config)
    return loss, {"source_loss": mean, "variance": variance}


def vrex(beta: float = 10.0, num_domains: int | None = None, **shared: Any) -> Method:
    """`beta` weighs the variance of the domains' losses against their mean."""
    require_within(0, math.inf, beta=beta)
    values = hyperparameters(shared, beta=beta, num_domains=num_domains)
    return Method("vrex", _loss, uses_target=False, hyperparameters=values)
