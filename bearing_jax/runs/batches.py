"""Cuts and augments one step's windows on the device."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.config import Config
from bearing_jax.dsp import augment
from bearing_jax.models.inputs import channel_input
from bearing_jax.runs.sampling import Draws


def cut_batch(signal: jax.Array, draws: Draws, window: int, run: Config) -> dict[str, Any]:
    """The keywords of a trainer's `step`. A window's channels differ only in their noise."""
    cut = functools.partial(_cut_channel, draws=draws, window=window, run=run)
    if signal.ndim == 1:
        return cut(signal) | draws.keywords
    return jax.vmap(cut, (1, 0), -1)(signal, jnp.arange(signal.shape[1])) | draws.keywords


def _cut_channel(
    signal: jax.Array, channel: jax.Array | None = None, *, draws: Draws, window: int, run: Config
) -> dict[str, Any]:
    config = run.augment

    def one_window(
        is_source: bool, start: jax.Array, stop: jax.Array, seed: jax.Array
    ) -> jax.Array:
        samples = augment.cut(signal, start, window)
        if not config.enabled:
            return samples
        draw_key, noise_key = jax.random.split(jax.random.wrap_key_data(seed, impl="threefry2x32"))
        stretch, shift, noise = jax.random.uniform(draw_key, (3,), jnp.float32, -1, 1)
        if is_source and config.stretch:
            factor = 1 + config.stretch * stretch
            samples = augment.cut_stretched(signal, start, stop, window, factor)
        if is_source and config.shift:
            samples = augment.rotate(samples, jnp.round(config.shift * shift).astype(jnp.int32))
        if config.noise:
            noise_key = noise_key if channel is None else jax.random.fold_in(noise_key, channel)
            low, high = config.source_snr_db if is_source else config.target_snr_db
            samples = augment.add_noise(noise_key, samples, low + (high - low) * (noise + 1) / 2)
        return samples

    names = ("source", "target") if "labels" in draws.keywords else ("target",)
    domains = [
        jax.vmap(functools.partial(one_window, name == "source"))(*each)
        for name, *each in zip(names, draws.starts, draws.stops, draws.seeds, strict=False)
    ]
    inputs = channel_input(jnp.stack(domains), run.model.input)
    return dict(zip(names, inputs, strict=False))
