"""What is done to windows before a network's first layer."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.errors import InputError
from bearing_jax.models.mode import Mode


def standardize(windows: jax.Array, axis: int = 1) -> jax.Array:
    """Zero mean and unit variance over each window's and channel's samples. A flat one is zeros."""
    windows = windows - windows.mean(axis, keepdims=True)
    return windows * jax.lax.rsqrt(jnp.square(windows).mean(axis, keepdims=True) + 1e-20)


def network_input(windows: jax.Array, form: str) -> jax.Array:
    """`channel_input` for each channel of (windows, samples) or (windows, samples, channels)."""
    if windows.ndim == 3:
        return channel_input(windows.swapaxes(1, 2), form).swapaxes(1, 2)
    return channel_input(windows, form)


def channel_input(windows: jax.Array, form: str) -> jax.Array:
    """Standardised windows as they are, for "waveform", or their "spectrum".

    That is the root of the magnitude, which keeps weak lines in sight, in half as many values.
    """
    windows = standardize(windows, axis=-1)
    if form == "spectrum":
        return standardize(jnp.sqrt(jnp.abs(jnp.fft.rfft(windows)[..., 1:])), axis=-1)
    return windows


def with_channels(windows: ArrayLike, channels: int, mode: Mode) -> jax.Array:
    """(windows, samples, channels), where a single channel may come without its axis."""
    x = jnp.asarray(windows)
    given = x.shape[1:] if mode.has_domains else x.shape
    shape = (*given, 1) if len(given) == 2 else given
    if len(shape) != 3 or shape[-1] != channels or 0 in shape:
        single = "(windows, samples) or " if channels == 1 else ""
        raise InputError(
            f"This network takes {single}(windows, samples, {channels}), and was given the shape "
            f"{given}. Channels come last, and their number is its argument `channels`."
        )
    return x[..., None] if len(given) == 2 else x
