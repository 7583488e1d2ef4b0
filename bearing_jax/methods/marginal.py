"""The AttenResNet18 paper's ablations (its Table 5): one distance between whole batches."""

from collections.abc import Callable
from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import aligned


def by_distance(
    name: str, distance: Callable[[jax.Array, jax.Array], jax.Array], **shared: Any
) -> Method:
    """The method that lowers `distance` between the source's and the target's features."""

    def loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
        return aligned(batch, config, distance(batch.source.features, batch.target.features))

    return Method(name, loss, hyperparameters=hyperparameters(shared))


def mmd(**shared: Any) -> Method:
    """Lowers `losses.mmd` between the domains' features."""
    return by_distance("mmd", losses.mmd, **shared)


def coral(**shared: Any) -> Method:
    """Lowers `losses.coral` between the domains' features."""
    return by_distance("coral", losses.coral, **shared)


def mcfm(**shared: Any) -> Method:
    """Lowers `losses.mcfm` between the domains' features."""
    return by_distance("mcfm", losses.mcfm, **shared)
