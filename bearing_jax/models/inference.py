"""A trained network applied to any number of windows, in batches of a fixed shape."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from bearing_jax.backend import Backend
from bearing_jax.dsp.augment import standardize
from bearing_jax.models.layers import Mode
from bearing_jax.models.network import Arrays, Network, Weights

_AXIS = "windows"
_STATISTICS_BATCH = 64


def predict(
    network: Network, weights: Weights, windows: np.ndarray, rows: np.ndarray, backend: Backend
) -> tuple[np.ndarray, np.ndarray]:
    """The logits and features of `windows[rows]`. Only a batch at a time is copied out."""
    share = 1 << max((backend.inference_samples // windows.shape[1]).bit_length() - 1, 0)
    size = _mesh().size * (share if len(rows) > _mesh().size else 1)
    run, weights = _compiled(_outputs, network, backend), on_devices(weights)
    batches = (np.resize(rows[first : first + size], size) for first in range(0, len(rows), size))
    outputs = jax.device_get([run(weights, windows[batch]) for batch in batches])
    logits, features = (np.concatenate(part)[: len(rows)] for part in zip(*outputs, strict=True))
    return logits, features


def recompute_statistics(
    network: Network, weights: Weights, windows: np.ndarray, rows: np.ndarray, backend: Backend
) -> Weights:
    """Replaces the batch-norm statistics by those of `windows[rows]`, without dropout or noise."""
    # Each batch must be a fair sample, since it normalises what its later layers see. Taking every
    # k-th window spreads it evenly over the recordings.
    size = _STATISTICS_BATCH + -_STATISTICS_BATCH % _mesh().size
    count = -(-len(rows) // size)
    spread = rows[np.arange(count * size) * len(rows) // (count * size)].reshape(size, count)
    run, weights = _compiled(_statistics, network, backend), on_devices(weights)
    batches = [jax.device_get(run(weights, windows[batch])) for batch in spread.T]
    means = jax.tree.map(lambda *each: np.concatenate(each).mean(0), *batches)
    return weights._replace(statistics=means)


def on_devices(weights: Weights) -> Weights:
    """A copy on each of this process's devices. Weights that are there already are not copied."""
    everywhere = NamedSharding(_mesh(), PartitionSpec())
    if all(getattr(leaf, "sharding", None) == everywhere for leaf in jax.tree.leaves(weights)):
        return weights
    return jax.device_put(weights, everywhere)


def _outputs(
    network: Network, backend: Backend, weights: Weights, windows: jax.Array
) -> tuple[jax.Array, jax.Array]:
    logits, features, _ = network.apply(weights, standardize(windows)[None], Mode(backend))
    return logits[0], features[0]


def _statistics(network: Network, backend: Backend, weights: Weights, windows: jax.Array) -> Arrays:
    mode = Mode(backend, momentum=0.0, device_axis=_AXIS)
    statistics = network.apply(weights, standardize(windows)[None], mode)[2]
    return {name: value[None] for name, value in statistics.items()}


@functools.cache
def _mesh() -> Mesh:
    return Mesh(np.array(jax.local_devices()), (_AXIS,), axis_types=(AxisType.Auto,))


@functools.lru_cache(maxsize=32)
def _compiled(function: Callable[..., Any], network: Network, backend: Backend) -> Any:
    divided = jax.shard_map(
        functools.partial(function, network, backend),
        mesh=_mesh(),
        in_specs=(PartitionSpec(), PartitionSpec(_AXIS)),
        out_specs=PartitionSpec(_AXIS),
        check_vma=False,
    )
    return jax.jit(divided, compiler_options=backend.compiler_options)
