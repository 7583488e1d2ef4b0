"""Batch normalisation with separate statistics for each domain."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.barrier import barrier
from bearing_jax.models import plain
from bearing_jax.models.kernels.memory import as_float, pack
from bearing_jax.models.mode import Mode
from bearing_jax.models.plain import EPSILON

_MANY_VALUES = 2**22


def gain_and_shift(
    mean: jax.Array, variance: jax.Array, scale: jax.Array, bias: jax.Array
) -> tuple[jax.Array, jax.Array]:
    gain = scale * jax.lax.rsqrt(variance + EPSILON)
    return gain, bias - mean * gain


def normalize(
    x: jax.Array, scale: jax.Array, bias: jax.Array, mode: Mode, axis_name: str | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """As `plain.normalize`. The mean and the variance are for storing, and pass on no gradient."""
    if mode.kernels == "plain":
        return plain.normalize(x, scale, bias, axis_name)
    return _normalize(x, scale, bias, mode, axis_name)


@functools.partial(jax.custom_vjp, nondiff_argnums=(3, 4))
def _normalize(
    x: jax.Array, scale: jax.Array, bias: jax.Array, mode: Mode, axis_name: str | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    return _forward(x, scale, bias, mode, axis_name)[0]


def _means(mode: Mode, *arrays: jax.Array) -> jax.Array:
    domains, *middle, channels = arrays[0].shape
    # In one stage, a GPU would give each long column to a single block of threads.
    parts = arrays if mode.kernels == "cpu" else [barrier(x.mean(1)) for x in arrays]
    means = jnp.stack([x.reshape(domains, -1, channels).mean(1) for x in parts])
    return means.reshape(len(arrays), domains, *[1] * len(middle), channels)


def _over_devices(means: jax.Array, axis_name: str | None) -> jax.Array:
    return means if axis_name is None else jax.lax.pmean(means, axis_name)


def _narrows(x: jax.Array, mode: Mode) -> bool:
    """The saved inputs are most of what a step holds. Halving them costs a CPU 5% of its time."""
    return mode.kernels == "cpu" and x.size > _MANY_VALUES


def _forward(
    x: jax.Array, scale: jax.Array, bias: jax.Array, mode: Mode, axis_name: str | None
) -> tuple[Any, Any]:
    wide = x.astype(jnp.float32)
    mean, mean_square = _over_devices(_means(mode, wide, wide * wide), axis_name)
    variance = jnp.maximum(mean_square - mean * mean, 0)
    if _narrows(x, mode):
        x = barrier(as_float(pack(x, mode.precision)))
    gain, shift = gain_and_shift(mean, variance, scale, bias)
    return (x.astype(jnp.float32) * gain + shift, mean, variance), (x, scale, mean, variance)


def _backward(
    mode: Mode, axis_name: str | None, saved: Any, cotangents: Any
) -> tuple[jax.Array, ...]:
    # Written out, it keeps one activation and makes two reductions; autodiff keeps three.
    (x, scale, mean, variance), cotangent = saved, cotangents[0]
    if _narrows(x, mode):  # Or XLA would share the forward pass's wide copy, and keep that.
        x, cotangent = barrier((x, cotangent))
    wide, inverse = x.astype(jnp.float32), jax.lax.rsqrt(variance + EPSILON)
    mean_cotangent, product = _means(mode, cotangent, cotangent * wide)
    local = jnp.stack([(product - mean_cotangent * mean) * inverse, mean_cotangent])
    scale_gradient, bias_gradient = x.size // mean.size * local.sum(1).reshape(2, -1)
    correlation, mean_cotangent = _over_devices(local, axis_name)
    gain = scale * inverse
    slope = gain * correlation * inverse
    x_gradient = gain * cotangent - slope * wide + (slope * mean - gain * mean_cotangent)
    return (
        x_gradient if mode.kernels == "cpu" else x_gradient.astype(x.dtype),
        scale_gradient,
        bias_gradient,
    )


_normalize.defvjp(_forward, _backward)
