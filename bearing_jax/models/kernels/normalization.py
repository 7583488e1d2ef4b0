"""Batch normalisation with separate statistics for each domain."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.backend import Backend
from bearing_jax.models.kernels.memory import as_float, pack, stored

EPSILON = 1e-5
_MANY_VALUES = 2**22


def gain_and_shift(
    mean: jax.Array, variance: jax.Array, scale: jax.Array, bias: jax.Array
) -> tuple[jax.Array, jax.Array]:
    gain = scale * jax.lax.rsqrt(variance + EPSILON)
    return gain, bias - mean * gain


@functools.partial(jax.custom_vjp, nondiff_argnums=(3, 4))
def normalize(
    x: jax.Array, scale: jax.Array, bias: jax.Array, backend: Backend, device_axis: str | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Normalises (domains, windows, ..., channels) over the middle axes and over `device_axis`.

    Returns the result, and each domain's mean and variance, which carry no gradient.
    """
    return _forward(x, scale, bias, backend, device_axis)[0]


def _means(backend: Backend, *arrays: jax.Array) -> jax.Array:
    domains, *middle, channels = arrays[0].shape
    # In one stage, a GPU would give each long column to a single block of threads.
    parts = arrays if backend.on_cpu else [stored(x.mean(1)) for x in arrays]
    means = jnp.stack([x.reshape(domains, -1, channels).mean(1) for x in parts])
    return means.reshape(len(arrays), domains, *[1] * len(middle), channels)


def _over_devices(means: jax.Array, device_axis: str | None) -> jax.Array:
    return means if device_axis is None else jax.lax.pmean(means, device_axis)


def _narrows(x: jax.Array, backend: Backend) -> bool:
    """The saved inputs are most of what a step holds. Halving them costs a CPU 5% of its time."""
    return backend.on_cpu and x.size > _MANY_VALUES


def _forward(
    x: jax.Array, scale: jax.Array, bias: jax.Array, backend: Backend, device_axis: str | None
) -> tuple[Any, Any]:
    wide = x.astype(jnp.float32)
    mean, mean_square = _over_devices(_means(backend, wide, wide * wide), device_axis)
    variance = jnp.maximum(mean_square - mean * mean, 0)
    if _narrows(x, backend):
        x = stored(as_float(pack(x, backend.precision)))
    gain, shift = gain_and_shift(mean, variance, scale, bias)
    return (x.astype(jnp.float32) * gain + shift, mean, variance), (x, scale, mean, variance)


def _backward(
    backend: Backend, device_axis: str | None, saved: Any, cotangents: Any
) -> tuple[jax.Array, ...]:
    # Written out, it keeps one activation and makes two reductions; autodiff keeps three.
    (x, scale, mean, variance), cotangent = saved, cotangents[0]
    if _narrows(x, backend):  # Or XLA would share the forward pass's wide copy, and keep that.
        x, cotangent = stored((x, cotangent))
    wide, inverse = x.astype(jnp.float32), jax.lax.rsqrt(variance + EPSILON)
    level, product = _means(backend, cotangent, cotangent * wide)
    local = jnp.stack([(product - level * mean) * inverse, level])
    scale_gradient, bias_gradient = x.size // level.size * local.sum(1).reshape(2, -1)
    tilt, level = _over_devices(local, device_axis)
    gain = scale * inverse
    slope = gain * tilt * inverse
    x_gradient = gain * cotangent - slope * wide + (slope * mean - gain * level)
    return (
        x_gradient if backend.on_cpu else x_gradient.astype(x.dtype),
        scale_gradient,
        bias_gradient,
    )


normalize.defvjp(_forward, _backward)
