"""The network of DDTLN (Qian et al. 2023), which has these sizes at the default width."""

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.models.inputs import with_channels
from bearing_jax.models.layers import BatchNorm, Conv
from bearing_jax.models.mode import PLAIN, Mode


class Block(nnx.Module):
    """Convolution, ReLU, batch norm, and the larger of each two samples."""

    def __init__(self, inputs: int, outputs: int, taps: int, stride: int, rngs: nnx.Rngs) -> None:
        self.conv = Conv(inputs, outputs, taps, stride, rngs=rngs)
        self.bias = nnx.Param(jnp.zeros(outputs, jnp.float32))
        self.norm = BatchNorm(outputs)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        x = self.norm(jax.nn.relu(self.conv(x, mode) + self.bias[...]), mode)
        *batch, length, channels = x.shape
        if length == 1:
            return x
        pairs = x[..., : length - length % 2, :].reshape(*batch, -1, 2, channels)
        return jnp.maximum(pairs[..., 0, :], pairs[..., 1, :])


class UnitLinear(nnx.Linear):
    """Its authors rescale the kernel itself before each step, which gives the same logits."""

    def __call__(self, inputs: jax.Array, out_sharding: None = None) -> jax.Array:
        return super().__call__(inputs) / jnp.linalg.norm(self.kernel[...])


class DDTLN(nnx.Module):
    def __init__(
        self, num_classes: int, *, channels: int = 1, width: int = 32, rngs: nnx.Rngs
    ) -> None:
        self.input_channels = channels
        widths = [width * 2**block for block in range(5)]
        self.blocks = nnx.List(
            [Block(channels, widths[0], 64, 16, rngs)]
            + [Block(each, 2 * each, 3, 1, rngs) for each in widths[:-1]]
        )
        self.dense = nnx.Linear(widths[-1], widths[-1], precision="highest", rngs=rngs)
        self.head = UnitLinear(
            widths[-1], num_classes, use_bias=False, precision="highest", rngs=rngs
        )

    def __call__(self, windows: jax.Array, mode: Mode = PLAIN) -> tuple[jax.Array, jax.Array]:
        x = with_channels(windows, self.input_channels, mode)
        for block in self.blocks:
            x = block(x, mode)
        features = jax.nn.relu(self.dense(x.mean(-2, dtype=jnp.float32)))
        return self.head(features), features
