"""The layers of Zhao et al. (2020), which set slopes and thresholds for each window and channel."""

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.models.kernels.averaging import along_time, mean_over_time
from bearing_jax.models.layers import BatchNorm, Conv
from bearing_jax.models.mode import PLAIN, Mode


def soft_threshold(x: jax.Array, threshold: jax.Array) -> jax.Array:
    """Moves x towards zero by the threshold, and no further."""
    return jnp.where(jnp.abs(x) > threshold, x - jnp.where(x > 0, threshold, -threshold), 0)


class _Gate(nnx.Module):
    """Dense, batch norm, ReLU, dense. The norm sees one row per window, so it needs a batch."""

    def __init__(self, inputs: int, channels: int, rngs: nnx.Rngs, *, bias: bool) -> None:
        self.first = nnx.Linear(inputs, channels, use_bias=False, precision="highest", rngs=rngs)
        self.norm = BatchNorm(channels)
        self.second = nnx.Linear(channels, channels, use_bias=bias, precision="highest", rngs=rngs)

    def __call__(self, summary: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        return self.second(jax.nn.relu(self.norm(self.first(summary), mode)))


class APReLU(nnx.Module):
    """A leaky ReLU whose slopes come from the time means of its input's two signs."""

    sows = False

    def __init__(self, channels: int, rngs: nnx.Rngs) -> None:
        self.gate = _Gate(2 * channels, channels, rngs, bias=False)
        self.norm = BatchNorm(channels)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        above = mean_over_time(jax.nn.relu(x), mode)
        summary = jnp.concatenate([mean_over_time(x, mode) - above, above], -1)
        slopes = jax.nn.sigmoid(self.norm(self.gate(summary, mode), mode))
        if self.sows:
            self.sow(nnx.Intermediate, "slopes", slopes)
        return jnp.where(x > 0, x, along_time(slopes, x.shape[-2], mode) * x)


class Shrinkage(nnx.Module):
    """Soft thresholding, at a learnt share of each channel's mean magnitude."""

    sows = False

    def __init__(self, channels: int, rngs: nnx.Rngs) -> None:
        self.gate = _Gate(channels, channels, rngs, bias=True)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        level = mean_over_time(jnp.abs(x), mode)
        thresholds = level * jax.nn.sigmoid(self.gate(level, mode))
        if self.sows:
            self.sow(nnx.Intermediate, "thresholds", thresholds)
            self.sow(nnx.Intermediate, "levels", level)
        return soft_threshold(x, along_time(thresholds, x.shape[-2], mode))


class ShrinkageUnit(nnx.Module):
    """(Batch norm, APReLU, convolution) twice, shrinkage, and the shortcut."""

    def __init__(self, channels: int, rngs: nnx.Rngs) -> None:
        self.norms = nnx.List(BatchNorm(channels) for _ in range(2))
        self.activations = nnx.List(APReLU(channels, rngs) for _ in range(2))
        self.convs = nnx.List(Conv(channels, channels, 3, rngs=rngs) for _ in range(2))
        self.shrinkage = Shrinkage(channels, rngs)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        branch = x
        for norm, activation, conv in zip(self.norms, self.activations, self.convs, strict=True):
            branch = conv(activation(norm(branch, mode), mode), mode)
        return x + self.shrinkage(branch, mode)
