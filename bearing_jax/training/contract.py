"""What a method must give and be given. All is checked on shapes, while a step is traced."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics
from bearing_jax.models.network import Network

_LOGGED_ALREADY = {"network", "step", "epoch", "loss", "train_accuracy", "target_accuracy"}


def check_schedule(method: Method, config: Hyperparameters, steps: Any) -> None:
    if steps is None and config.warmup:
        raise InputError(f"The warmup of {method.name} is a share of the run: give its `steps`.")


def check_network(network: Network, axis_name: str | None) -> None:
    for name, each in (network.shapes.params | network.shapes.statistics).items():
        if jnp.issubdtype(each.dtype, jnp.complexfloating):
            raise InputError(f"The network's {name} is complex. Hold its two parts as real arrays.")
    if axis_name is not None and network.own_variables:
        name = min(network.own_variables)
        raise InputError(f"Devices cannot share the network's variable {name}. Train it on one.")


def check_mask(method: Method, trains: Mapping[str, bool], params: Mapping[str, Any]) -> None:
    if not isinstance(trains, Mapping) or trains.keys() != params.keys():
        raise InputError(f"The mask of {method.name} must map each parameter's name to a bool.")


def check_own_arrays(method: Method, params: Any, state: Any) -> None:
    if not all(map(_is_real, jax.tree.leaves(params))):
        raise InputError(
            f"The init of the method {method.name} must give floating-point arrays. What does not "
            "train belongs in its init_state."
        )
    types = [jnp.result_type(leaf) for leaf in jax.tree.leaves(state)]
    if any(jnp.issubdtype(each, jax.dtypes.prng_key) for each in types):
        raise InputError(f"The state of {method.name} holds a key. Use `batch.key` in its place.")


def check_batch(method: Method, source: Any, labels: Any, target: Any) -> None:
    if method.uses_source and (source is None or labels is None):
        raise InputError(f"The method {method.name} needs step's `source` and `labels`.")
    if method.uses_source and (labels.shape != source.shape[:1] or labels.dtype.kind not in "iu"):
        raise InputError(
            f"`labels` needs a class number for each of the {len(source)} source windows, and is "
            f"{labels.dtype} of shape {labels.shape}."
        )
    if method.uses_target and target is None:
        raise InputError(f"The method {method.name} adapts to a target: give step its `target`.")


def check_same_form(method: Method, before: Any, after: Any) -> None:
    first, second = (
        {
            f"state{jax.tree_util.keystr(path)} as {jnp.result_type(leaf)}{jnp.shape(leaf)}"
            for path, leaf in jax.tree.leaves_with_path(state)
        }
        for state in (before, after)
    )
    if first != second:
        raise InputError(
            f"The update_state of {method.name} must keep its state's types and shapes, and does "
            f"not for {min(first ^ second)}."
        )


def checked_loss(
    method: Method, batch: Batch, params: Any, config: Hyperparameters
) -> tuple[jax.Array, Metrics]:
    before = jax.tree.leaves((params, batch.state))
    result = method.loss(batch, params, config)
    if list(map(id, jax.tree.leaves((params, batch.state)))) != list(map(id, before)):
        problem = "changes its arguments, which would be lost. Use init_state and update_state."
    else:
        problem = _problem_with(result)
    if problem:
        raise InputError(f"The loss of the method {method.name} {problem}")
    return result


def _problem_with(result: Any) -> str:
    match result:
        case (loss, dict() as logged) if _is_real(loss) and _is_scalar(loss):
            for name, value in logged.items():
                if name in _LOGGED_ALREADY:
                    return f"logs {name!r}, which the trainer logs itself. Rename it."
                if not (isinstance(name, str) and _is_scalar(value)):
                    return f"logs {name!r}, which is not a scalar with a name. Log its mean, say."
            return ""
    return "must return a floating-point scalar and a dictionary, as in `loss, {}`."


def _is_scalar(value: Any) -> bool:
    return getattr(value, "shape", None) == ()


def _is_real(value: Any) -> bool:
    return hasattr(value, "dtype") and jnp.issubdtype(value.dtype, jnp.floating)
