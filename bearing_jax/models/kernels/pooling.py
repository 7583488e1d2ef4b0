"""Max pooling over three samples, with stride two and one sample of padding."""

import jax
import jax.numpy as jnp

from bearing_jax.backend import Backend


def max_pool(x: jax.Array, backend: Backend) -> jax.Array:
    """(..., length, channels) to (..., ceil(length / 2), channels)."""
    *leading, length, channels = x.shape
    count = -(-length // 2)
    padding = [(0, 0)] * len(leading) + [(2, length % 2), (0, 0)]
    pairs = jnp.pad(x, padding, constant_values=-jnp.inf).reshape(*leading, count + 1, 2, channels)
    return jnp.maximum(
        jnp.maximum(pairs[..., :-1, 1, :], pairs[..., 1:, 0, :]), pairs[..., 1:, 1, :]
    )
