"""The paper's three augmentations (its Table 1), each on one window."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike


def cut(signal: jax.Array, start: ArrayLike, window: int) -> jax.Array:
    return jax.lax.dynamic_slice(signal, (start,), (window,))


def cut_stretched(
    signal: jax.Array, start: ArrayLike, stop: ArrayLike, window: int, factor: ArrayLike
) -> jax.Array:
    """Interpolates `factor * window` samples from `start` to one window.

    Nothing at or past `stop` is read: a factor that would reach it is lowered.
    """
    room = jnp.asarray(stop) - start - 1
    factor = jnp.minimum(factor, room.astype(signal.dtype) / (window - 1))
    # Offsets stay apart from `start`, since float32 cannot count the samples of a long buffer.
    offsets = jnp.arange(window, dtype=signal.dtype) * factor
    whole = jnp.minimum(offsets.astype(jnp.int32), room - 1)
    before, after = (signal.at[start + whole + i].get(mode="promise_in_bounds") for i in (0, 1))
    return before + (offsets - whole.astype(signal.dtype)) * (after - before)


def rotate(window: jax.Array, samples: ArrayLike) -> jax.Array:
    return jnp.roll(window, samples)


def add_noise(key: jax.Array, window: jax.Array, snr_db: ArrayLike) -> jax.Array:
    """Adds white Gaussian noise. The signal's power is its variance, so an offset adds none."""
    level = window.std() * 10 ** (-jnp.asarray(snr_db, window.dtype) / 20)
    return window + level * jax.random.normal(key, window.shape, window.dtype)
