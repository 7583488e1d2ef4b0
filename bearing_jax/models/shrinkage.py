"""The layers of Zhao et al. (2020), which set slopes and thresholds for each window and channel."""

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.barrier import barrier
from bearing_jax.models.layers import BatchNorm, Conv
from bearing_jax.models.mode import PLAIN, Mode


def soft_threshold(x: jax.Array, threshold: jax.Array) -> jax.Array:
    """Moves x towards zero by the threshold, and no further."""
    return jnp.where(jnp.abs(x) > threshold, x - jnp.where(x > 0, threshold, -threshold), 0)


def _over_time(x: jax.Array) -> jax.Array:
    return x.mean(-2, dtype=jnp.float32)


def _along_time(values: jax.Array, like: jax.Array, mode: Mode) -> jax.Array:
    """The gradient of an implicit broadcast is a sum that takes a CPU half of the whole step."""
    but_time = (*range(like.ndim - 2), like.ndim - 1)
    values = values if mode.kernels == "plain" else barrier(values)
    return jax.lax.broadcast_in_dim(values, like.shape, but_time)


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
        above = _over_time(jax.nn.relu(x))
        summary = jnp.concatenate([_over_time(x) - above, above], -1)
        slopes = jax.nn.sigmoid(self.norm(self.gate(summary, mode), mode))
        if self.sows:
            self.sow(nnx.Intermediate, "slopes", slopes)
        return jnp.where(x > 0, x, _along_time(slopes, x, mode) * x)


class Shrinkage(nnx.Module):
    """Soft thresholding, at a learnt share of each channel's mean magnitude."""

    sows = False

    def __init__(self, channels: int, rngs: nnx.Rngs) -> None:
        self.gate = _Gate(channels, channels, rngs, bias=True)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        level = _over_time(jnp.abs(x))
        thresholds = level * jax.nn.sigmoid(self.gate(level, mode))
        if self.sows:
            self.sow(nnx.Intermediate, "thresholds", thresholds)
            self.sow(nnx.Intermediate, "levels", level)
        return soft_threshold(x, _along_time(thresholds, x, mode))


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
