"""Max pooling over three samples, with stride two and one sample of padding."""

import functools

import jax
import jax.numpy as jnp

from bearing_jax.barrier import barrier
from bearing_jax.models import plain
from bearing_jax.models.mode import PLAIN, Mode


def max_pool(x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
    """(..., length, channels) to (..., ceil(length / 2), channels)."""
    return plain.max_pool(x) if mode.kernels == "plain" else _pool(x, x.shape[-2])


@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def _pool(x: jax.Array, length: int) -> jax.Array:
    return _forward(x, length)[0]


def _pad(x: jax.Array, before: int, after: int, value: float) -> jax.Array:
    return jnp.pad(x, [(0, 0)] * (x.ndim - 2) + [(before, after), (0, 0)], constant_values=value)


def _forward(x: jax.Array, length: int) -> tuple[jax.Array, jax.Array]:
    padded = barrier(_pad(x, 2, length % 2, -jnp.inf))
    pairs = padded.reshape(*x.shape[:-2], -1, 2, x.shape[-1])
    left, middle, right = pairs[..., :-1, 1, :], pairs[..., 1:, 0, :], pairs[..., 1:, 1, :]
    peak = jnp.maximum(jnp.maximum(left, middle), right)
    winner = jnp.where(left == peak, 0, jnp.where(middle == peak, 1, 2)).astype(jnp.int8)
    return barrier(peak), barrier(_pad(winner, 0, 1, -1))


def _backward(length: int, winner: jax.Array, cotangent: jax.Array) -> tuple[jax.Array]:
    # Each sample collects from the one or two pools that cover it; a scatter would be slower.
    winner, padded = winner[..., None, :], barrier(_pad(cotangent, 0, 1, 0))[..., None, :]
    place = jnp.arange(2, dtype=jnp.int8).reshape((1,) * (winner.ndim - 2) + (2, 1))
    own = jnp.where(winner[..., :-1, :, :] == place + 1, padded[..., :-1, :, :], 0)
    following = jnp.where((winner[..., 1:, :, :] == 0) & (place == 1), padded[..., 1:, :, :], 0)
    gradient = barrier(own + following)
    return (gradient.reshape(*gradient.shape[:-3], -1, gradient.shape[-1])[..., :length, :],)


_pool.defvjp(_forward, _backward)
