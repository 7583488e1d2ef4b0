"""Any NNX network as pure functions of plain dictionaries."""

import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.errors import InputError
from bearing_jax.models import layers
from bearing_jax.models.mode import Mode

Arrays = dict[str, Any]
"""Arrays by their path in the module, such as "blocks.0.first.conv.kernel"."""
_BATCH_NORMS = (layers.BatchNorm, nnx.BatchNorm)


class Weights(NamedTuple):
    params: Arrays
    statistics: Arrays
    """Every other variable but the random streams: batch norm's, and any of the network's own."""


class Outputs(NamedTuple):
    """The network's outputs for one domain's whole batch, in float32."""

    logits: jax.Array
    features: jax.Array


@dataclass(frozen=True)
class Network:
    build: Callable[[nnx.Rngs], Any] = field(compare=False)
    identity: Hashable = field(default_factory=object)
    """Networks with equal ones share compiled code."""
    frozen: frozenset[str] = frozenset()
    """Parameters that do not train. A layer with no others always runs as it does to predict."""

    @classmethod
    def of(cls, network: nnx.Module | Callable[[nnx.Rngs], nnx.Module]) -> "Network":
        """Of a module as it is now, or of a function that builds one."""
        if not isinstance(network, nnx.Module):
            return cls(network)
        snapshot = nnx.clone(network)
        nnx.pop(snapshot, nnx.Intermediate)
        graph, state = nnx.split(snapshot)
        return cls(lambda rngs: nnx.merge(graph, jax.tree.map(jnp.array, state), copy=True))

    def init(self, key: jax.Array) -> Weights:
        return self._weights_of(self.build(nnx.Rngs(key)))

    @functools.cached_property
    def shapes(self) -> Weights:
        return self._weights_of(self._abstract)

    @property
    def input_channels(self) -> int:
        return getattr(self._abstract, "input_channels", 1)

    @functools.cached_property
    def own_variables(self) -> frozenset[str]:
        """The statistics that are no batch norm's, and no plain array."""
        parts = nnx.iter_modules(self._abstract)
        norms = tuple(_name((*path, "")) for path, each in parts if isinstance(each, _BATCH_NORMS))
        variables = _by_name(self._abstract, nnx.Variable).keys() & self.shapes.statistics.keys()
        return frozenset(name for name in variables if not name.startswith(norms))

    @functools.cached_property
    def has_stock_batch_norm(self) -> bool:
        return any(isinstance(each, nnx.BatchNorm) for _, each in nnx.iter_modules(self._abstract))

    def module(self, weights: Weights, key: Any = None, axis_name: str | None = None) -> Any:
        """The module with these weights, set to predict. `key` seeds all its random streams."""
        graph, state = nnx.split(self._abstract)
        arrays = jax.tree.map(jnp.asarray, weights.params | weights.statistics)
        arrays |= self._random_streams(key, axis_name)
        paths = nnx.to_flat_state(state).paths
        module = nnx.merge(
            graph, nnx.from_flat_state([(path, arrays[_name(path)]) for path in paths]), copy=True
        )
        module.eval()
        for _, layer in nnx.iter_modules(module):
            if isinstance(layer, (*_BATCH_NORMS, layers.Dropout)):
                layer.axis_name = axis_name
        return module

    def predict(self, weights: Weights, windows: jax.Array, mode: Mode) -> Outputs:
        return self.call(self.module(weights), [windows], mode)[0]

    def train(
        self,
        weights: Weights,
        key: jax.Array,
        domains: Sequence[jax.Array],
        mode: Mode,
        axis_name: str | None = None,
    ) -> tuple[list[Outputs], Arrays]:
        """Each domain's outputs, normalised by its own batch, and the statistics after the last."""
        alike = len({each.shape for each in domains}) == 1
        if len(domains) > 1 and not (alike and self._takes_mode and not self.has_stock_batch_norm):
            outputs = []
            for own_key, windows in zip(jax.random.split(key, len(domains)), domains, strict=True):
                (output,), statistics = self.train(weights, own_key, [windows], mode, axis_name)
                carried = {name: statistics[name] for name in self.own_variables}
                weights = weights._replace(statistics=weights.statistics | carried)
                outputs.append(output)
            return outputs, statistics
        module = self.module(weights, key, axis_name)
        self.set_to_train(module)
        return self.call(module, domains, mode), self._weights_of(module).statistics

    def set_to_train(self, module: nnx.Module) -> None:
        module.train()
        for layer in self._frozen_layers(module):
            layer.eval()

    def batch_statistics(
        self, weights: Weights, windows: jax.Array, mode: Mode, axis_name: str | None
    ) -> Arrays:
        """The statistics with batch norm's replaced by those of these windows, without dropout."""
        module = self.module(weights, axis_name=axis_name)
        for _, layer in nnx.iter_modules(module):
            if isinstance(layer, _BATCH_NORMS):
                layer.use_running_average, layer.momentum = False, 0.0
        for layer in self._frozen_layers(module):
            layer.eval()
        self.call(module, [windows], mode)
        return self._weights_of(module).statistics

    @functools.cached_property
    def _abstract(self) -> Any:
        return nnx.eval_shape(lambda: self.build(nnx.Rngs(0)))

    @functools.cached_property
    def _takes_mode(self) -> bool:
        return "mode" in inspect.signature(self._abstract.__call__).parameters

    def call(self, module: Any, domains: Sequence[jax.Array], mode: Mode) -> list[Outputs]:
        if self._takes_mode:
            windows, leading = jnp.stack(domains), (len(domains), len(domains[0]))
            result = module(windows, mode=Mode(mode.precision, mode.kernels, has_domains=True))
        else:
            (windows,) = domains
            result, leading = module(windows), (len(windows),)  # type: ignore[assignment]
        shapes = jax.tree.map(lambda each: list(each.shape), result)
        if not (
            isinstance(shapes, tuple)
            and [isinstance(each, list) and tuple(each[:-1]) for each in shapes] == [leading] * 2
        ):
            raise InputError(
                f"For windows of shape {windows.shape}, {type(module).__name__} gives {shapes}. A "
                f"network must return logits and features, each with one axis more than {leading}."
            )
        logits, features = (
            x.reshape(len(domains), -1, x.shape[-1]).astype(jnp.promote_types(x.dtype, "float32"))
            for x in result
        )
        return [Outputs(*each) for each in zip(logits, features, strict=True)]

    def _frozen_layers(self, module: nnx.Module) -> list[nnx.Module]:
        found = []
        for path, layer in nnx.iter_modules(module) if self.frozen else ():
            own = {name for name in self.shapes.params if name.startswith(_name((*path, "")))}
            if own and own <= self.frozen:
                found.append(layer)
        return found

    def _random_streams(self, key: Any, axis_name: str | None) -> Arrays:
        keys, counts = (_by_name(self._abstract, kind) for kind in (nnx.RngKey, nnx.RngCount))
        ours = {
            _name((*path, "rngs", "key"))
            for path, layer in nnx.iter_modules(self._abstract)
            if isinstance(layer, layers.Dropout)
        }
        streams = {name: jnp.zeros(each.shape, each.dtype) for name, each in counts.items()}
        fresh = jax.random.split(jax.random.key(0) if key is None else key, len(keys))
        for (name, like), own in zip(keys.items(), fresh, strict=True):
            if axis_name is not None and name not in ours:  # Or all devices would draw alike.
                own = jax.random.fold_in(own, jax.lax.axis_index(axis_name))
            streams[name] = jax.random.split(own, like.shape) if like.shape else own
        return streams

    @staticmethod
    def _weights_of(module: nnx.Module) -> Weights:
        others = nnx.Not((nnx.Param, nnx.RngState, nnx.Intermediate))
        return Weights(_by_name(module, nnx.Param), _by_name(module, others))


def _by_name(module: nnx.Module, kind: Any) -> Arrays:
    return {
        _name(path): each.get_value() if isinstance(each, nnx.Variable) else each
        for path, each in nnx.to_flat_state(nnx.state(module, kind))
    }


def _name(path: tuple[Any, ...]) -> str:
    return ".".join(map(str, path))
