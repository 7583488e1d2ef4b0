"""Layers on activations of shape (windows, ..., channels), or with a leading axis of domains.

As in Flax's own, `train()` and `eval()` set `use_running_average` and `deterministic`, and
`axis_name` is the mesh axis, if any, over which the windows are divided.
Only `models.intermediates` sets `sows`.
"""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from bearing_jax.models.kernels import normalization
from bearing_jax.models.kernels.attention import attend
from bearing_jax.models.kernels.convolution import convolve
from bearing_jax.models.kernels.masks import keep_mask
from bearing_jax.models.kernels.pooling import max_pool
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.plain import attention_weights

__all__ = ["BatchNorm", "Conv", "ConvNorm", "Dropout", "Head", "Mode", "SelfAttention", "max_pool"]


class Conv(nnx.Module):
    """A convolution without bias, initialised as PyTorch's is."""

    def __init__(
        self, inputs: int, outputs: int, taps: int, stride: int = 1, *, rngs: nnx.Rngs
    ) -> None:
        initializer = nnx.initializers.variance_scaling(1 / 3, "fan_in", "uniform")
        self.kernel = nnx.Param(initializer(rngs.params(), (taps, inputs, outputs), jnp.float32))
        self.stride = stride

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        return convolve(x, self.kernel[...], self.stride, mode)


class BatchNorm(nnx.Module):
    """Each domain is normalised by its own batch. The stored statistics follow the last domain."""

    def __init__(self, channels: int) -> None:
        self.scale = nnx.Param(jnp.ones(channels, jnp.float32))
        self.bias = nnx.Param(jnp.zeros(channels, jnp.float32))
        self.mean = nnx.BatchStat(jnp.zeros(channels, jnp.float32))
        self.variance = nnx.BatchStat(jnp.ones(channels, jnp.float32))
        self.momentum = 0.9  # Flax's 0.99 is too slow for runs of a few hundred steps.
        self.use_running_average = False
        self.axis_name: str | None = None

    def set_view(self, use_running_average: bool | None = None) -> None:
        if use_running_average is not None:
            self.use_running_average = use_running_average

    def stored_gain_and_shift(self) -> tuple[jax.Array, jax.Array]:
        arrays = (self.mean, self.variance, self.scale, self.bias)
        return normalization.gain_and_shift(*(each[...] for each in arrays))

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        if self.use_running_average:
            gain, shift = self.stored_gain_and_shift()
            return x * gain + shift
        domains = x if mode.has_domains else x[None]
        out, mean, variance = normalization.normalize(
            domains, self.scale[...], self.bias[...], mode, self.axis_name
        )
        for stored, batch in ((self.mean, mean), (self.variance, variance)):
            stored[...] = self.momentum * stored[...] + (1 - self.momentum) * batch[-1].reshape(-1)
        return out.reshape(x.shape)


class ConvNorm(nnx.Module):
    """A convolution and a batch norm. To predict, the norm is folded into the kernel."""

    def __init__(self, inputs: int, outputs: int, taps: int, stride: int, rngs: nnx.Rngs) -> None:
        self.conv = Conv(inputs, outputs, taps, stride, rngs=rngs)
        self.norm = BatchNorm(outputs)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        if not self.norm.use_running_average:
            return self.norm(self.conv(x, mode), mode)
        gain, shift = self.norm.stored_gain_and_shift()
        out = convolve(x, self.conv.kernel[...] * gain, self.conv.stride, mode)
        return out + shift.astype(out.dtype)


class Dropout(nnx.Module):
    """`stream` is its source of randomness: `rngs`, or a seed. A window's mask is the same however
    many devices share the batch."""

    def __init__(self, rate: float, stream: nnx.Rngs | int) -> None:
        self.rate = rate
        key = stream.dropout() if isinstance(stream, nnx.Rngs) else stream
        self.rngs = nnx.RngStream(key, tag="dropout")
        self.deterministic = False
        self.axis_name: str | None = None

    def set_view(self, deterministic: bool | None = None) -> None:
        if deterministic is not None:
            self.deterministic = deterministic

    def __call__(self, x: jax.Array, mode: Mode = PLAIN, *, relu: bool = False) -> jax.Array:
        """With `relu`, both share one mask, and so the gradient keeps only one."""
        if self.deterministic or self.rate == 0:
            return jax.nn.relu(x) if relu else x
        batch = x.shape[:2] if mode.has_domains else x.shape[:1]
        keep = keep_mask(self._next_seed(), self._numbered(batch), x.shape[len(batch) :], self.rate)
        return jnp.where(keep & (x > 0) if relu else keep, x * (1 / (1 - self.rate)), 0)

    def _next_seed(self) -> jax.Array:
        """The mask hashes it, so deriving a key here would only add to the compilation."""
        self.rngs.count[...] += 1
        word = jax.random.key_data(self.rngs.key[...])[-1]
        return word + self.rngs.count[...] * np.uint32(0x632BE5AB)

    def _numbered(self, batch: tuple[int, ...]) -> jax.Array:
        """The place of each window in the whole batch, counting through the domains first."""
        numbers = jnp.arange(np.prod(batch), dtype=jnp.uint32).reshape(batch[::-1]).T
        device = 0 if self.axis_name is None else jax.lax.axis_index(self.axis_name)
        return numbers + jnp.uint32(device * numbers.size)


class Head(nnx.Module):
    """From features to logits. Fine-tuning to other classes replaces a network's `head`."""

    def __init__(self, features: int, classes: int, dropout: float, rngs: nnx.Rngs) -> None:
        self.dropout = Dropout(dropout, rngs)
        self.dense = nnx.Linear(features, classes, precision="highest", rngs=rngs)

    def __call__(self, features: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        return self.dense(self.dropout(features, mode))


class SelfAttention(nnx.Module):
    """x + gamma * attention(x): one unscaled head, with queries and keys an eighth as wide as x.

    Keys have no bias, because the softmax would cancel it.
    """

    sows = False

    def __init__(self, channels: int, *, rngs: nnx.Rngs) -> None:
        head = max(channels // 8, 1)
        self.query = Conv(channels, head, 1, rngs=rngs)
        self.key = Conv(channels, head, 1, rngs=rngs)
        self.value = Conv(channels, channels, 1, rngs=rngs)
        self.query_bias = nnx.Param(jnp.zeros(head, jnp.float32))
        self.value_bias = nnx.Param(jnp.zeros(channels, jnp.float32))
        self.gamma = nnx.Param(jnp.zeros((), jnp.float32))

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        query = self.query(x, mode) + self.query_bias[...]
        key = self.key(x, mode)
        if self.sows:
            self.sow(nnx.Intermediate, "attention", attention_weights(query, key))
            self.sow(nnx.Intermediate, "gain", self.gamma[...])
        attended = attend(query, key, self.value(x, mode), mode)
        # Attention weights sum to one, so the values' bias can be added afterwards.
        return (x + self.gamma[...] * (attended + self.value_bias[...])).astype(x.dtype)
