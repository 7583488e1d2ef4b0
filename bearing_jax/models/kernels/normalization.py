"""Batch normalisation with separate statistics for each domain."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

EPSILON = 1e-5


def rescale(
    x: jax.Array, mean: jax.Array, variance: jax.Array, scale: jax.Array, bias: jax.Array
) -> jax.Array:
    gain = scale * jax.lax.rsqrt(variance + EPSILON)
    return x.astype(jnp.float32) * gain + (bias - mean * gain)


@functools.partial(jax.custom_vjp, nondiff_argnums=(3,))
def normalize(
    x: jax.Array, scale: jax.Array, bias: jax.Array, device_axis: str | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Normalises (domains, ..., channels) over the middle axes and over `device_axis`.

    Returns the result, and each domain's mean and variance, which carry no gradient.
    """
    wide = x.astype(jnp.float32)
    mean, mean_square = _over_devices((_mean(wide), _mean(wide * wide)), device_axis)
    variance = jnp.maximum(mean_square - mean * mean, 0)
    return rescale(x, mean, variance, scale, bias), mean, variance


def _mean(x: jax.Array) -> jax.Array:
    mean = x.reshape(len(x), -1, x.shape[-1]).mean(1)
    return jnp.expand_dims(mean, range(1, x.ndim - 1))


def _over_devices(means: Any, device_axis: str | None) -> Any:
    return means if device_axis is None else jax.lax.pmean(means, device_axis)


def _forward(
    x: jax.Array, scale: jax.Array, bias: jax.Array, device_axis: str | None
) -> tuple[Any, Any]:
    out, mean, variance = normalize(x, scale, bias, device_axis)
    return (out, mean, variance), (x, scale, mean, variance)


def _backward(device_axis: str | None, saved: Any, cotangents: Any) -> tuple[jax.Array, ...]:
    # Written out, it keeps one activation and makes two reductions; autodiff keeps three.
    (x, scale, mean, variance), cotangent = saved, cotangents[0]
    wide, inverse = x.astype(jnp.float32), jax.lax.rsqrt(variance + EPSILON)
    level = _mean(cotangent)
    tilt = (_mean(cotangent * wide) - level * mean) * inverse
    count = x.size // level.size
    scale_gradient, bias_gradient = (count * m.sum(0).reshape(-1) for m in (tilt, level))
    level, tilt = _over_devices((level, tilt), device_axis)
    gain = scale * inverse
    slope = gain * tilt * inverse
    x_gradient = gain * cotangent - slope * wide + (slope * mean - gain * level)
    return x_gradient.astype(x.dtype), scale_gradient, bias_gradient


normalize.defvjp(_forward, _backward)
