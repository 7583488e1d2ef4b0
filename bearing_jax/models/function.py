"""A network at given weights, as a method sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
from flax import nnx

from bearing_jax.errors import InputError
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.network import Network, Outputs, Weights

AfterBlock = Callable[[int, jax.Array], jax.Array]


@dataclass(frozen=True)
class Function:
    """It is pure, has every derivative, and stores no statistics."""

    network: Network
    weights: Weights
    mode: Mode = PLAIN
    """The step's own."""

    def __call__(
        self,
        windows: jax.Array,
        weights: Weights | None = None,
        key: jax.Array | None = None,
        after_block: AfterBlock | None = None,
        first_order: bool = False,
    ) -> Outputs:
        """It predicts; with a key it runs as in training.

        `after_block(index, x)` replaces what each of the network's `blocks` gives, of shape
        (windows, time, channels). With `first_order` it takes the step's fast kernels and
        precision, for a loss that takes no derivative of it by itself.
        """
        module = self.network.module(weights or self.weights, key)
        if key is not None:
            self.network.set_to_train(module)
        if after_block is not None:
            blocks = enumerate(_part(module, "blocks"))
            module.blocks = nnx.List(_Followed(each, index, after_block) for index, each in blocks)
        return self.network.call(module, [windows], self.mode if first_order else PLAIN)[0]

    def head(self, features: jax.Array) -> jax.Array:
        """The logits that the network's `head` predicts from these features."""
        return _part(self.network.module(self.weights), "head")(features)


class _Followed(nnx.Module):
    def __init__(self, block: Any, index: int, after: AfterBlock) -> None:
        self.block, self.index, self.after = block, index, after

    def __call__(self, *arguments: Any, **keywords: Any) -> jax.Array:
        x = self.block(*arguments, **keywords)  # It may have a leading axis of one domain.
        return self.after(self.index, x.reshape(-1, *x.shape[-2:])).reshape(x.shape)


def _part(module: nnx.Module, name: str) -> Any:
    if not hasattr(module, name):
        raise InputError(f"The method needs a `{name}`, and {type(module).__name__} has none.")
    return getattr(module, name)
