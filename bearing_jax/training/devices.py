"""Data parallelism: every device holds the whole state and a share of each batch."""

from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from bearing_jax.errors import InputError

_FLOPS_PER_CORE = 1e9
"""With a smaller share of a step, cores lose more by meeting than they gain by dividing it."""


@dataclass(frozen=True)
class Devices:
    """Those that train one run. Runs that share no device can train at once."""

    all: tuple[Any, ...] = field(default_factory=lambda: tuple(jax.devices()))

    @property
    def local(self) -> tuple[Any, ...]:
        return tuple(each for each in self.all if each.process_index == jax.process_index())

    @property
    def spans_processes(self) -> bool:
        """If so, they must take in all of them."""
        return self.local != self.all

    @property
    def is_lead(self) -> bool:
        """Only the lead process touches the workdir, so hosts need not share a file system."""
        return not self.spans_processes or jax.process_index() == 0

    def enough_for(self, flops: float) -> "Devices":
        """Those that a step of so many operations keeps busy. Only a CPU's may be too many."""
        if self.spans_processes or self.all[0].platform != "cpu":
            return self
        return Devices(self.all[: max(int(flops // _FLOPS_PER_CORE), 1)])

    def mesh_for(self, batch_size: int) -> Mesh:
        """Of as many as divide the batch evenly."""
        size = len(self.all)
        count = max(count for count in range(1, size + 1) if batch_size % count == 0)
        if count < size and self.spans_processes:
            raise InputError(
                f"With several processes, config.train.batch_size must be a multiple of their "
                f"{size} devices, and the network may have no variables but batch norm's."
            )
        return Mesh(np.array(self.all[:count]), ("windows",), axis_types=(AxisType.Auto,))

    def from_lead(self, tree: Any) -> Any:
        return multihost_utils.broadcast_one_to_all(tree) if self.spans_processes else tree


def replicate(tree: Any, mesh: Any) -> Any:
    """Puts a copy of a tree on each device. All processes must pass the same values."""
    sharding = NamedSharding(mesh, PartitionSpec())
    if sharding.is_fully_addressable:
        return jax.device_put(tree, sharding)
    return jax.tree.map(
        lambda leaf: jax.make_array_from_process_local_data(sharding, np.asarray(leaf)), tree
    )


def local_copy(tree: Any) -> Any:
    """A replicated tree, as this process's first device holds it."""
    return jax.tree.map(lambda leaf: leaf.addressable_data(0), tree)
