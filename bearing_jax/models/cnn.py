"""A small network for quick runs: four strided convolutions, the first of them wide."""

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.models.inputs import with_channels
from bearing_jax.models.layers import ConvNorm, Head
from bearing_jax.models.mode import PLAIN, Mode


class SmallCNN(nnx.Module):
    def __init__(
        self,
        num_classes: int,
        *,
        channels: int = 1,
        width: int = 32,
        head_dropout: float = 0.2,
        rngs: nnx.Rngs,
    ) -> None:
        self.input_channels = channels
        narrow, wide = width, 2 * width
        shapes = [
            (channels, narrow, 31, 4),
            (narrow, narrow, 7, 4),
            (narrow, wide, 5, 2),
            (wide, wide, 5, 2),
        ]
        self.blocks = nnx.List(ConvNorm(*shape, rngs) for shape in shapes)
        self.head = Head(wide, num_classes, head_dropout, rngs)

    def __call__(self, windows: jax.Array, mode: Mode = PLAIN) -> tuple[jax.Array, jax.Array]:
        x = with_channels(windows, self.input_channels, mode)
        for block in self.blocks:
            x = jax.nn.relu(block(x, mode))
        features = x.mean(-2, dtype=jnp.float32)
        return self.head(features, mode), features
