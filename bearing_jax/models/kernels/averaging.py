"""The mean over time of (..., length, channels), and the way back. Each is the other's gradient."""

import functools

import jax
import jax.numpy as jnp

from bearing_jax.barrier import barrier
from bearing_jax.models.mode import Mode

_FOLDS = 8


def mean_over_time(x: jax.Array, mode: Mode) -> jax.Array:
    if mode.kernels == "cpu":
        return _sum(x, x.shape[-2]) / x.shape[-2]
    return x.mean(-2, dtype=jnp.float32)


def along_time(values: jax.Array, length: int, mode: Mode) -> jax.Array:
    """(..., channels), repeated to multiply (..., length, channels)."""
    return _repeat(values, length) if mode.kernels == "cpu" else _broadcast(values, length)


def _broadcast(values: jax.Array, length: int) -> jax.Array:
    """The gradient of an implicit broadcast is a sum that takes a CPU half of the whole step."""
    *batch, channels = values.shape
    but_time = (*range(len(batch)), len(batch) + 1)
    return jax.lax.broadcast_in_dim(values, (*batch, length, channels), but_time)


@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def _sum(x: jax.Array, length: int) -> jax.Array:
    """A CPU writes out all that it reduces, whereas a sum of slices fuses with what makes `x`."""
    whole = length - length % _FOLDS
    folded = barrier(sum(jnp.split(x[..., :whole, :], _FOLDS, -2)))
    return folded.sum(-2) + x[..., whole:, :].sum(-2)


@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def _repeat(values: jax.Array, length: int) -> jax.Array:
    return _broadcast(barrier(values), length)


_sum.defvjp(lambda x, n: (_sum(x, n), None), lambda n, _, cotangent: (_repeat(cotangent, n),))
_repeat.defvjp(lambda x, n: (_repeat(x, n), None), lambda n, _, cotangent: (_sum(cotangent, n),))
