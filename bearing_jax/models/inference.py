"""A trained network applied to any number of windows, in batches of a fixed shape."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from bearing_jax.backend import detect
from bearing_jax.models.inputs import network_input
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.network import Network, Weights
from bearing_jax.models.sowing import captured

_AXIS = "windows"
_STATISTICS_BATCH = 64
_FEW_WINDOWS = 2
"""So few go through one at a time, rather than in a batch that is mostly padding."""


class WindowRows(Protocol):
    """An array of shape (count, samples), or anything that gives its rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice | np.ndarray, /) -> np.ndarray: ...


class Classifier(NamedTuple):
    """A network with its weights on this process's devices."""

    network: Network
    mode: Mode
    input: str
    """The form that `network_input` gives its windows."""
    weights: jax.Array
    """As one vector, since every argument adds to the cost of a call."""
    mesh: Mesh

    def host_weights(self) -> Weights:
        return _split(np.asarray(self.weights), self.network.shapes)


def classifier(
    network: Network, weights: Weights, mode: Mode, input: str, devices: tuple[Any, ...] = ()
) -> Classifier:
    """By default it uses all of this process's devices."""
    mesh = _mesh(devices or tuple(jax.local_devices()))
    on_host = isinstance(jax.tree.leaves(weights)[0], np.ndarray)
    vector = _joined(weights, np) if on_host else _joined_on_device(weights, jnp)
    everywhere = NamedSharding(mesh, PartitionSpec())
    return Classifier(network, mode, input, jax.device_put(vector, everywhere), mesh)


def predict(model: Classifier, windows: WindowRows) -> tuple[np.ndarray, np.ndarray]:
    """The logits and features of (count, samples) windows."""
    count, weights, mesh = len(windows), model.weights, model.mesh
    size = mesh.size << max((detect().inference_samples // windows.shape[1]).bit_length() - 1, 0)
    if count <= _FEW_WINDOWS:
        size, weights, mesh = 1, weights.addressable_data(0), _mesh((mesh.devices[0],))
    run, pending = _compiled(_outputs, mesh), []
    for first in range(0, count, size):
        batch = windows[first : first + size]
        full = batch if len(batch) == size else np.resize(batch, (size, *batch.shape[1:]))
        pending.append(run(model.network, model.mode, model.input, weights, full))
        if len(pending) > 2:  # Bounds the batches that wait in memory.
            jax.block_until_ready(pending[-3])
    logits, features = (np.concatenate(each)[:count] for each in zip(*pending, strict=True))
    return logits, features


def recompute_statistics(model: Classifier, windows: WindowRows) -> Weights:
    """The weights with the batch-norm statistics of these windows, without dropout or noise."""
    if not model.network.shapes.statistics:
        return model.host_weights()
    # Each batch must be a fair sample, since it normalises what its later layers see. Taking every
    # k-th window spreads it evenly over the recordings.
    size = _STATISTICS_BATCH + -_STATISTICS_BATCH % model.mesh.size
    count = -(-len(windows) // size)
    spread = (np.arange(count * size) * len(windows) // (count * size)).reshape(size, count)
    run = functools.partial(_compiled(_statistics, model.mesh), *model[:4])
    mean = sum(np.asarray(run(windows[rows]))[0] for rows in spread.T) / count
    return model.host_weights()._replace(statistics=_split(mean, model.network.shapes.statistics))


def window_intermediates(
    model: Classifier, window: np.ndarray
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """For one window, in float32: the network's input, its logits, and what its layers sow."""
    seen, logits, sown = jax.device_get(
        _sown(model.network, model.input, model.host_weights(), window)
    )
    # Axes of domains and of windows may come first, and each has the length 1.
    return seen[0], logits[0], {name: np.squeeze(each) for name, each in sown.items()}


@functools.partial(jax.jit, static_argnums=(0, 1))
def _sown(network: Network, form: str, weights: Weights, window: jax.Array) -> Any:
    seen = network_input(window[None], form)
    (outputs,), sown = captured(network.module(weights), lambda m: network.call(m, [seen], PLAIN))
    return seen, outputs.logits, sown


def _outputs(network: Network, weights: Weights, windows: jax.Array, mode: Mode) -> Any:
    return network.predict(weights, windows, mode)


def _statistics(network: Network, weights: Weights, windows: jax.Array, mode: Mode) -> Any:
    return _joined(network.batch_statistics(weights, windows, mode, _AXIS), jnp)[None]


def _joined(tree: Any, library: Any) -> Any:
    return library.concatenate([leaf.ravel().astype("float32") for leaf in jax.tree.leaves(tree)])


_joined_on_device = jax.jit(_joined, static_argnums=1)


def _split(vector: Any, like: Any) -> Any:
    leaves, structure = jax.tree.flatten(like)
    ends = np.cumsum([leaf.size for leaf in leaves]).tolist()
    parts = (
        vector[end - leaf.size : end].reshape(leaf.shape).astype(leaf.dtype)
        for leaf, end in zip(leaves, ends, strict=True)
    )
    return jax.tree.unflatten(structure, parts)


@functools.cache
def _mesh(devices: tuple[Any, ...]) -> Mesh:
    return Mesh(np.array(devices), (_AXIS,), axis_types=(AxisType.Auto,))


@functools.cache
def _compiled(function: Callable[..., Any], mesh: Mesh) -> Any:
    whole, divided = PartitionSpec(), PartitionSpec(_AXIS)

    def run(network: Network, mode: Mode, form: str, vector: jax.Array, windows: jax.Array) -> Any:
        @jax.shard_map(mesh=mesh, in_specs=(whole, divided), out_specs=divided, check_vma=False)
        def on_each_device(vector: jax.Array, windows: jax.Array) -> Any:
            weights = _split(vector, network.shapes)
            return function(network, weights, network_input(windows, form), mode)

        return on_each_device(vector, windows)

    return jax.jit(
        run,
        static_argnums=(0, 1, 2),
        in_shardings=(NamedSharding(mesh, whole), NamedSharding(mesh, divided)),
        compiler_options=detect().compiler_options,
    )
