"""`make_trainer`: a network, a method and an optimiser as pure `init` and `step`."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics
from bearing_jax.models.function import Function
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.network import Arrays, Network, Outputs, Weights
from bearing_jax.training import contract

_PROBE_SAMPLES = 1024


class TrainState(NamedTuple):
    step: Any
    weights: Weights
    method_params: Any
    method_state: Any
    opt_state: Any


class Trainer(NamedTuple):
    init: Callable[..., TrainState]
    """`init(key, example=None, start=None)`. The `example` windows tell a method with parameters
    how many features there are, where a window of 1,024 samples would not. The arrays of `start`,
    a `Weights`, replace the network's."""
    step: Callable[..., tuple[TrainState, Metrics]]
    """`step(key, state, source, labels, target=None, domains=None, **extras)`. A method that uses
    no source is given `target` alone."""
    network: Callable[[TrainState], Any]
    """The module with a state's weights, set to predict."""


def make_trainer(
    network: nnx.Module | Callable[[nnx.Rngs], nnx.Module] | Network,
    method: Method,
    optimizer: optax.GradientTransformation,
    *,
    steps: Any = None,
    mode: Mode | None = None,
    axis_name: str | None = None,
) -> Trainer:
    """Pure functions that train `network`, to `jit`, `vmap` and `scan`.

    Args:
      network: a module, whose weights `init` copies; or a function from `nnx.Rngs` to one, so that
        each key of `init` draws other weights.
      method: such as `methods.dbda()`. Of a method with several phases, this is the last.
      optimizer: any Optax transformation. It sees `{"network": by dotted name, "method": ...}`.
      steps: the run's length, for warm-ups and ramps. Without it a ramp is at its end.
      mode: by default the fastest kernels in float32. `Mode.fastest()` allows bfloat16, and
        `Mode()` has the plain forms, through which a whole step can be differentiated.
      axis_name: under `shard_map(check_vma=False)`, the axis that divides the windows alone.
    """
    whole = network if isinstance(network, Network) else Network.of(network)
    pure = masked(whole, method)
    config, mode = Hyperparameters(**method.hyperparameters), mode or Mode.fastest("float32")
    contract.check_schedule(method, config, steps)
    contract.check_network(pure, axis_name)
    optimizer = optax.with_extra_args_support(optimizer)

    def trained(weights: Weights, method_params: Any) -> dict[str, Any]:
        params = {name: each for name, each in weights.params.items() if name not in pure.frozen}
        return {"network": params, "method": method_params}

    def init(key: jax.Array, example: Any = None, start: Weights | None = None) -> TrainState:
        weights = pure.init(key)
        method_params: Any = {}
        method_state: Any = ()
        if start is not None:
            weights = Weights(weights.params | start.params, weights.statistics | start.statistics)
        if method.init or method.init_state:
            logits, features = jax.eval_shape(
                lambda windows: pure.predict(weights, windows, PLAIN),
                _probe(pure) if example is None else example,
            )
            sizes, own_key = (features.shape[1], logits.shape[1]), jax.random.fold_in(key, 2**31)
            method_params = method.init(own_key, *sizes) if method.init else {}
            method_state = method.init_state(weights, *sizes) if method.init_state else ()
        contract.check_own_arrays(method, method_params, method_state)
        opt_state = optimizer.init(trained(weights, method_params))
        state = TrainState(jnp.int32(0), weights, method_params, method_state, opt_state)
        # Each array is its own, so that a state can be donated, and has a type that steps keep.
        return jax.tree.map(lambda leaf: jnp.array(leaf, jnp.result_type(leaf)), state)

    @jax.jit
    def step(
        key: jax.Array,
        state: TrainState,
        source: Any = None,
        labels: Any = None,
        target: jax.Array | None = None,
        domains: jax.Array | None = None,
        **extras: Any,
    ) -> tuple[TrainState, Metrics]:
        network_key, method_key = jax.random.split(key)
        inputs = [source if method.uses_source else None, target if method.adapts else None]
        seen = _gathered(inputs, axis_name)
        contract.check_batch(method, seen[0], labels, target)
        inputs, seen = jax.tree.leaves(inputs), jax.tree.leaves(seen)

        def objective(variables: dict[str, Any]) -> tuple[jax.Array, Any]:
            weights = state.weights._replace(params=state.weights.params | variables["network"])
            outputs, statistics = _forward(
                pure, weights, network_key, inputs, method, mode, axis_name
            )
            batch = Batch(
                source=outputs[0],
                labels=labels,
                target=outputs[-1],
                progress=jnp.float32(1 if steps is None else jnp.minimum(state.step / steps, 1)),
                source_windows=seen[0],
                target_windows=seen[-1],
                domains=jnp.zeros(len(seen[0]), "int32") if domains is None else domains,
                network=Function(pure, weights, mode),
                weights=weights,
                state=state.method_state,
                key=method_key,
                extras=extras,
            )
            loss, metrics = contract.checked_loss(method, batch, variables["method"], config)
            metrics = {"loss": loss, **metrics}
            if method.uses_source:
                metrics["train_accuracy"] = (outputs[0].logits.argmax(1) == labels).mean(dtype="f4")
            if axis_name is not None:  # Every device takes the whole loss.
                loss = jax.lax.pmean(loss, axis_name)
            return loss, (statistics, metrics, vars(batch) | {"network": None})

        variables = trained(state.weights, state.method_params)
        gradients, (statistics, metrics, shown) = jax.grad(objective, has_aux=True)(variables)
        if axis_name is not None:
            gradients = jax.lax.pmean(gradients, axis_name)
        updates, opt_state = optimizer.update(
            gradients,
            state.opt_state,
            variables,
            value=metrics["loss"],
            grad=gradients,
            value_fn=lambda variables: objective(variables)[0],
        )
        variables = optax.apply_updates(variables, updates)
        weights = Weights(state.weights.params | variables["network"], statistics)
        method_state = state.method_state
        if method.update_state is not None:
            batch = Batch(**shown | {"network": Function(pure, shown["weights"], mode)})
            method_state = method.update_state(method_state, weights, batch, config)
            contract.check_same_form(method, state.method_state, method_state)
        state = TrainState(state.step + 1, weights, variables["method"], method_state, opt_state)
        return state, metrics

    return Trainer(init, step, lambda state: whole.module(state.weights))


def masked(network: Network, method: Method) -> Network:
    """The network with the parameters frozen that the method's mask leaves out."""
    if method.mask is None:
        return network
    trains = method.mask(params := network.shapes.params)
    contract.check_mask(method, trains, params)
    return dataclasses.replace(network, frozen=frozenset(n for n in params if not trains[n]))


def _forward(
    network: Network,
    weights: Weights,
    key: jax.Array,
    inputs: list[jax.Array],
    method: Method,
    mode: Mode,
    axis_name: str | None,
) -> tuple[list[Outputs], Arrays]:
    """Batch norm learns from each domain apart, from the source alone, or from both as one."""
    if method.target_statistics or len(inputs) == 1:
        outputs, statistics = network.train(weights, key, inputs, mode, axis_name)
    elif method.source_statistics:
        outputs, statistics = network.train(weights, key, inputs[:1], mode, axis_name)
        stored = weights._replace(statistics=jax.lax.stop_gradient(statistics))
        outputs += [network.predict(stored, inputs[1], mode)]
    else:
        (both,), statistics = network.train(
            weights, key, [jnp.concatenate(inputs)], mode, axis_name
        )
        halves = (jnp.split(each, [len(inputs[0])]) for each in both)
        outputs = [Outputs(*each) for each in zip(*halves, strict=True)]
    return _gathered(outputs, axis_name), statistics


def _gathered(tree: Any, axis_name: str | None) -> Any:
    return tree if axis_name is None else jax.lax.all_gather(tree, axis_name, tiled=True)


def _probe(network: Network) -> jax.ShapeDtypeStruct:
    channels = () if network.input_channels == 1 else (network.input_channels,)
    return jax.ShapeDtypeStruct((1, _PROBE_SAMPLES, *channels), jnp.float32)
