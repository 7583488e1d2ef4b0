"""IARSN (Sensors 24(17):5700): three convolution blocks and a residual shrinkage unit."""

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.models.inputs import with_channels
from bearing_jax.models.layers import ConvNorm, Head
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.shrinkage import APReLU, ShrinkageUnit


class ConvBlock(nnx.Module):
    def __init__(self, inputs: int, outputs: int, taps: int, stride: int, rngs: nnx.Rngs) -> None:
        self.conv = ConvNorm(inputs, outputs, taps, stride, rngs)
        self.activation = APReLU(outputs, rngs)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        return self.activation(self.conv(x, mode), mode)


class IARSN(nnx.Module):
    """The paper gives no sizes. The wide first kernel is a filter bank, which holds up in noise."""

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
        self.blocks = nnx.List(
            [
                ConvBlock(channels, narrow, 63, 4, rngs),
                ConvBlock(narrow, narrow, 7, 4, rngs),
                ConvBlock(narrow, wide, 5, 2, rngs),
                ShrinkageUnit(wide, rngs),
            ]
        )
        self.head = Head(wide, num_classes, head_dropout, rngs)

    def __call__(self, windows: jax.Array, mode: Mode = PLAIN) -> tuple[jax.Array, jax.Array]:
        x = with_channels(windows, self.input_channels, mode)
        for block in self.blocks:
            x = block(x, mode)
        features = x.mean(-2, dtype=jnp.float32)
        return self.head(features, mode), features
