"""A trained network applied to any number of windows, in batches of a fixed shape."""

import functools
from collections.abc import Iterator

import jax
import numpy as np

from bearing_jax.backend import Backend
from bearing_jax.dsp.augment import standardize
from bearing_jax.models.layers import Mode
from bearing_jax.models.network import Arrays, Network, Weights


def predict(
    network: Network, weights: Weights, windows: np.ndarray, rows: np.ndarray, backend: Backend
) -> tuple[np.ndarray, np.ndarray]:
    """The logits and features of `windows[rows]`. Only a batch at a time is copied out."""
    weights = jax.device_put(weights)
    size = _batch_size(windows, backend) if len(rows) > 2 else 1
    outputs = [
        predict_batch(network, backend, weights, batch) for batch in _batches(windows, rows, size)
    ]
    logits, features = (np.concatenate(part)[: len(rows)] for part in zip(*outputs, strict=True))
    return logits, features


@functools.partial(jax.jit, static_argnums=(0, 1))
def predict_batch(
    network: Network, backend: Backend, weights: Weights, windows: jax.Array
) -> tuple[jax.Array, jax.Array]:
    logits, features, _ = network.apply(weights, standardize(windows)[None], Mode(backend))
    return logits[0], features[0]


def recompute_statistics(
    network: Network, weights: Weights, windows: np.ndarray, rows: np.ndarray, backend: Backend
) -> Weights:
    """Replaces the batch-norm statistics by those of `windows[rows]`, without dropout or noise."""
    # Each batch must be a fair sample, since it normalises what its later layers see. Taking every
    # k-th window spreads it evenly over the recordings.
    size = max(_batch_size(windows, backend), 64)
    count = -(-len(rows) // size)
    spread = rows[np.arange(count * size) * len(rows) // (count * size)].reshape(size, count)
    weights = jax.device_put(weights)
    batches = [
        jax.device_get(_batch_statistics(network, backend, weights, windows[batch]))
        for batch in spread.T
    ]
    return weights._replace(statistics=jax.tree.map(lambda *each: np.mean(each, 0), *batches))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _batch_statistics(
    network: Network, backend: Backend, weights: Weights, windows: jax.Array
) -> Arrays:
    return network.apply(weights, standardize(windows)[None], Mode(backend, momentum=0.0))[2]


def _batch_size(windows: np.ndarray, backend: Backend) -> int:
    return 1 << max((backend.inference_samples // windows.shape[1]).bit_length() - 1, 0)


def _batches(windows: np.ndarray, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    for first in range(0, len(rows), size):
        yield windows[np.resize(rows[first : first + size], size)]
