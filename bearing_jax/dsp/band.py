"""How much of its band a signal really fills. A filter or a sensor can leave most of it empty.

Each function takes an amplitude spectrum from 0 Hz to half the sample rate, at `step` Hz a bin.
"""

from typing import NamedTuple

import numpy as np

from bearing_jax.dsp.envelopes import Array

_BLOCK_HZ = 200
_MIN_BINS = 100
_PASSBAND = 0.8
"""Of half the sample rate. Above it, a logger's own filter cuts in."""
_RANGE_DB = 30
"""What lies further below the loudest noise has been filtered away."""
_ABOVE_FLOOR = 1.25
_TONE = 30
_FILTERED_DB, _PAST_CORNER = 15, 1.25
"""A filter of eighth order has fallen so far at so many times its corner."""


class _Blocks(NamedTuple):
    noise: Array
    level: Array
    floor: Array
    """The level of the quietest few."""
    ends: np.ndarray
    """In bins."""


def filled_hz(amplitude: Array, step: float) -> Array:
    """The last frequency at which there is more than an even floor of noise."""
    noise, level, floor, ends = _blocks(amplitude, step)
    chance = 1 + 5 / np.sqrt(ends[1] - ends[0])
    is_filled = level > max(_ABOVE_FLOOR, chance) * floor
    is_filled &= level > noise[1:].max() * 10 ** (-_RANGE_DB / 10)
    return amplitude.__array_namespace__().where(is_filled, ends, 0).max() * step


def unfiltered_hz(amplitude: np.ndarray, step: float) -> float:
    """The corner of a low-pass filter, or else half the sample rate.

    Past a filter's corner the noise falls faster than past any resonance, and stays down.
    """
    noise, *_, ends = _blocks(amplitude, step)
    later = np.maximum.accumulate(noise[::-1])[::-1]
    # Its sort is far quicker than np.median for the few values of an octave.
    octaves = (sorted(noise[at // 2 : at + 1].tolist()) for at in range(len(noise)))
    earlier = np.array([each[(len(each) - 1) // 2] for each in octaves])
    is_cut = later < earlier * 10 ** (-_FILTERED_DB / 10)
    return float(step * (ends[is_cut][0] / _PAST_CORNER if is_cut.any() else len(amplitude) - 1))


def floor_share(amplitude: Array, step: float) -> Array:
    """The share of the power that is even noise. It dilutes every depth of modulation."""
    blocks = _blocks(amplitude, step)
    return blocks.floor / blocks.level[1:].mean()


def _blocks(amplitude: Array, step: float) -> _Blocks:
    xp, usable = amplitude.__array_namespace__(), int(_PASSBAND * len(amplitude))
    block = min(max(_MIN_BINS, round(_BLOCK_HZ / step)), usable // 3)
    blocks = amplitude[usable % block : usable].reshape(-1, block) / (amplitude.max() + 1e-300)
    power = xp.sort(blocks, axis=1) ** 2 + 1e-30
    noise = power[:, block // 2]
    # A tone counts for something, since very regular impacts are all tones, but not for much.
    level = xp.minimum(power, _TONE * noise[:, None]).mean(1)
    ends = np.arange(usable % block + block, usable + 1, block)
    return _Blocks(noise, level, xp.sort(level)[len(level) // 10], ends)
