"""The AttenResNet18 paper's ablations (its Table 5): one distance between whole batches."""

from collections.abc import Callable
from typing import Any

import jax

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.sources import coral_between, members_of, mmd_between
from bearing_jax.methods.terms import aligned

Distance = Callable[[jax.Array, jax.Array], jax.Array]


def by_distance(name: str, distance: Distance, **shared: Any) -> Method:
    """The method that lowers `distance` between the source's and the target's features."""

    def loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
        return aligned(batch, config, distance(batch.source.features, batch.target.features))

    return Method(name, loss, hyperparameters=hyperparameters(shared))


def _between_sources(name: str, distance: Distance, values: dict[str, Any]) -> Method:
    def loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
        return aligned(batch, config, distance(batch.source.features, members_of(batch, config)))

    return Method(name, loss, uses_target=False, hyperparameters=values)


def mmd(between_sources: bool = False, num_domains: int | None = None, **shared: Any) -> Method:
    """Lowers `losses.mmd` between source and target, or `between_sources`, with no target."""
    if not between_sources:
        return by_distance("mmd", losses.mmd, **shared)
    return _between_sources("mmd", mmd_between, hyperparameters(shared, num_domains=num_domains))


def coral(between_sources: bool = False, num_domains: int | None = None, **shared: Any) -> Method:
    """Lowers `losses.coral` between source and target, or `between_sources`, with no target."""
    if not between_sources:
        return by_distance("coral", losses.coral, **shared)
    values = hyperparameters(shared, num_domains=num_domains)
    return _between_sources("coral", coral_between, values)


def mcfm(**shared: Any) -> Method:
    """Lowers `losses.mcfm` between the domains' features."""
    return by_distance("mcfm", losses.mcfm, **shared)
