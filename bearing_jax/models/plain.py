"""The layers' operations in JAX's own terms. They define the fast forms in `kernels/`."""

import jax
import jax.numpy as jnp

EPSILON = 1e-5


def rounded(x: jax.Array, precision: str) -> jax.Array:
    """A matrix operand, with the digits that its precision keeps."""
    return x if precision == "float32" else jax.lax.reduce_precision(x, 8, mantissa_bits=7)


def convolve(x: jax.Array, kernel: jax.Array, stride: int) -> jax.Array:
    """(..., length, in) with (taps, in, out), padded with (taps - 1) // 2 zeros at each end.

    It is one product, since XLA's convolution is very slow inside a loop on a CPU.
    """
    patches = jnp.concatenate(_under_each_tap(x, len(kernel), stride, padding=0), -1)
    return jnp.matmul(patches, kernel.reshape(patches.shape[-1], -1), precision="highest")


def max_pool(x: jax.Array) -> jax.Array:
    """The largest of three samples, at every second one. The first of equals gets the gradient."""
    left, middle, right = _under_each_tap(x, 3, 2, padding=-jnp.inf)
    later = jnp.where(middle >= right, middle, right)
    return jnp.where(left >= later, left, later)


def attend(query: jax.Array, key: jax.Array, value: jax.Array) -> jax.Array:
    """softmax(query key^T) value, unscaled, for arrays of shape (..., length, width)."""
    return jnp.matmul(attention_weights(query, key).astype(value.dtype), value, precision="highest")


def attention_weights(query: jax.Array, key: jax.Array) -> jax.Array:
    """A row for each query, which sums to 1 over the keys."""
    scores = jnp.matmul(query, key.mT, precision="highest", preferred_element_type=jnp.float32)
    return jax.nn.softmax(scores)


def normalize(
    x: jax.Array, scale: jax.Array, bias: jax.Array, axis_name: str | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Batch norm of (domains, windows, ..., channels), with each domain's mean and variance."""

    def average(values: jax.Array) -> jax.Array:
        mean = values.mean(range(1, x.ndim - 1), keepdims=True)
        return mean if axis_name is None else jax.lax.pmean(mean, axis_name)

    mean = average(x)
    variance = average(jnp.square(x - mean))
    return (x - mean) * jax.lax.rsqrt(variance + EPSILON) * scale + bias, mean, variance


def _under_each_tap(x: jax.Array, taps: int, stride: int, padding: float) -> list[jax.Array]:
    ends = [(0, 0)] * (x.ndim - 2) + [((taps - 1) // 2,) * 2, (0, 0)]
    padded = jnp.pad(x, ends, constant_values=padding)
    reach = padded.shape[-2] - taps + 1
    return [jax.lax.slice_in_dim(padded, i, i + reach, stride, x.ndim - 2) for i in range(taps)]
