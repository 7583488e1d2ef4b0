"""The values inside a network that its layers sow."""

from collections.abc import Callable
from typing import Any

import jax
from flax import nnx


def intermediates(network: nnx.Module, *arguments: Any, **keywords: Any) -> dict[str, jax.Array]:
    """What `network(*arguments, **keywords)` sows, by path, such as "blocks.0.activation.slopes".

    It obeys `train()` and `eval()`, and leaves the network as it is.
    """
    return captured(nnx.clone(network), lambda module: module(*arguments, **keywords))[1]


def captured(module: nnx.Module, call: Callable[[Any], Any]) -> tuple[Any, dict[str, jax.Array]]:
    """Also gives the call's result. Layers sow only once `sows` is set, so never in training."""
    module.set_attributes(sows=True, raise_if_not_found=False)
    result, state = nnx.capture(call, nnx.Intermediate)(module)
    values: dict[str, jax.Array] = {}
    for path, variable in nnx.to_flat_state(state):
        name, sown = ".".join(map(str, path)), jax.tree.leaves(variable.get_value())
        values |= {f"{name}.{i}" if len(sown) > 1 else name: each for i, each in enumerate(sown)}
    return result, values
