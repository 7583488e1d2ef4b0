"""Dropout masks that cost no memory."""

import math

import jax
import jax.numpy as jnp
import numpy as np


def keep_mask(
    seed: jax.Array, windows: jax.Array, shape: tuple[int, ...], rate: float
) -> jax.Array:
    """For each uint32 number of a window, a mask of `shape` that is false with probability `rate`.

    Each element hashes its own index with MurmurHash3's finaliser. Those few integer operations
    fuse into the loop that uses the mask, where `jax.random` would fill a buffer first.
    """
    size, stride = math.prod(shape), np.uint32(0x9E3779B9)
    starts = seed + windows * np.uint32(size) * stride
    index = jnp.arange(size, dtype=jnp.uint32).reshape(shape)
    bits = starts.reshape(starts.shape + (1,) * len(shape)) + index * stride
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return bits >= np.uint32(rate * 2**32)
