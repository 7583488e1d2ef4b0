"""Data parallelism: every device holds the whole state and a share of each batch."""

from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from bearing_jax.errors import InputError


def mesh_for(batch_size: int) -> Mesh | None:
    """A mesh of all devices of all processes, or None if there is only one."""
    devices = jax.devices()
    if len(devices) == 1:
        return None
    if batch_size % len(devices):
        raise InputError(
            f"config.train.batch_size is {batch_size}; it must be a multiple of the number of "
            f"devices, {len(devices)}."
        )
    return Mesh(np.array(devices), ("windows",), axis_types=(AxisType.Auto,))


def replicate(tree: Any, mesh: Mesh | None) -> Any:
    """Puts a copy of a tree on each device. All processes must pass the same values."""
    if mesh is None:
        return jax.device_put(tree, jax.local_devices()[0])
    sharding = NamedSharding(mesh, PartitionSpec())
    return jax.tree.map(
        lambda leaf: jax.make_array_from_process_local_data(sharding, np.asarray(leaf)), tree
    )


def local_copy(tree: Any) -> Any:
    """A replicated tree, as this process's first device holds it."""
    return jax.tree.map(lambda leaf: leaf.addressable_data(0), tree)


def is_lead() -> bool:
    """Only the lead process touches the workdir, so hosts need not share a file system."""
    return jax.process_index() == 0


def from_lead(tree: Any) -> Any:
    return tree if jax.process_count() == 1 else multihost_utils.broadcast_one_to_all(tree)
