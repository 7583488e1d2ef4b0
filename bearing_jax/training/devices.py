"""Data parallelism: every device holds the whole state and a share of each batch."""

from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from bearing_jax.errors import InputError


def mesh_for(batch_size: int) -> Mesh | None:
    """As many devices as divide the batch evenly, or None if that is one."""
    devices = jax.devices()
    count = max(count for count in range(1, len(devices) + 1) if batch_size % count == 0)
    if count < len(devices) and jax.process_count() > 1:
        raise InputError(
            f"config.train.batch_size is {batch_size}; with several processes it must be a "
            f"multiple of their {len(devices)} devices."
        )
    if count == 1:
        return None
    return Mesh(np.array(devices[:count]), ("windows",), axis_types=(AxisType.Auto,))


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


def all_agree(digest: bytes) -> bool:
    """Whether every process passes the same 32 bytes. Each must call this once."""
    if jax.process_count() == 1:
        return True
    mine = np.frombuffer(digest, np.uint8)
    return bool((multihost_utils.process_allgather(mine) == mine).all())
