"""Envelope spectra of a stretch of signal, in several bands and with its tones treated three ways.

Impacts make the vibration in a band swell and fade, so their rate shows as a line in the spectrum
of that band's envelope. The functions take NumPy's arrays or JAX's, so that an export shares them.
"""

import enum
import math
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import scipy.fft

Array = Any
"""NumPy's or JAX's."""
POINTS_PER_BIN = 2
"""Spectra are padded, so that no line falls between two points. A bin is 1 / duration wide."""

_BAND_STEP = 0.5
_MIN_BAND_ORDERS = 14
"""A narrower band cannot hold the first harmonics of a fault's impacts."""
_FADE = 0.03
_TONE = 8.0
"""Noise is this many times its mean power in one bin of three thousand."""
_KNEE = 3.0
"""Above so many times its median an envelope grows as its root, so no knock drowns the rest."""
_EQUALISER_ORDERS = 6
_EMPTY = 1e-10
"""Of the mean power. Below it lie only rounding errors, which whitening must not raise."""


class View(enum.IntEnum):
    RANDOM = 0
    """Whitened, and without tones. Shafts and gears make tones, and rolling elements slip."""
    EVEN = 1
    """With the tones, and every part of the band equally loud. Very regular impacts are tones."""
    LOUD = 2
    """With the tones and the resonances as they are, which is best in noise."""


class Band(NamedTuple):
    view: View
    low: float
    high: float
    """In Hz."""


class Envelopes(NamedTuple):
    modulation: Array
    """(band, point): the squared depth of modulation, from 0 Hz up."""
    kurtosis: Array
    """(view,): of the widest band, over that of Gaussian noise; the median of eight parts."""
    peaks: Array
    """(part,): the share of each half second in which that band is far above its median."""


def choose_bands(highest: float, shaft_hz: float) -> tuple[Band, ...]:
    """For each view the whole band up to `highest` Hz, and then octaves, half an octave apart.

    Their edges are fixed in Hz, so a higher sample rate only adds bands.
    """
    narrowest = min(_MIN_BAND_ORDERS * shaft_hz, highest / 4)
    first = math.ceil(math.log2(narrowest / 1000) / _BAND_STEP)
    last = math.floor(math.log2(highest / 1.35 / 1000) / _BAND_STEP)
    lows = [1000 * 2 ** (_BAND_STEP * k) for k in range(first, last + 1)]
    octaves = [(low, min(2 * low, highest)) for low in lows]
    return (
        *(Band(view, lows[0], highest) for view in View),
        *(Band(view, *edges) for edges in octaves for view in (View.RANDOM, View.EVEN)),
    )


def faded_spectrum(signal: Array) -> Array:
    """Of a signal with zero mean, faded in and out so that a loud tone does not leak."""
    ramp = np.sin(np.linspace(0, np.pi / 2, int(_FADE * len(signal)), dtype=np.float32)) ** 2
    level = np.ones(len(signal) - 2 * len(ramp), np.float32)
    return _fft(signal).rfft(signal * np.concatenate([ramp, level, ramp[::-1]]))


def views(spectrum: Array, turns: float) -> tuple[Array, Array, Array]:
    """The spectrum of a signal that lasts so many turns of the shaft, in each `View`."""
    xp = spectrum.__array_namespace__()
    power = xp.abs(spectrum) ** 2
    power = power + _EMPTY * power.mean() + 1e-30
    floor = noise_floor(power, max(64, round(turns)))
    random = spectrum * (floor**-0.5 / (1 + (power / floor / _TONE) ** 2))
    # Two loud tones beat as deeply as any fault. So a tone keeps no more than half an order's
    # noise, unless it is one of a forest, as the tones of regular impacts are.
    block = min(max(64, round(_EQUALISER_ORDERS * turns)), len(power))
    peaks = xp.pad(_blocks(power, block).max(-1), 2)
    forest = xp.sort(xp.stack([peaks[k : len(peaks) - 4 + k] for k in range(5)]), axis=0)[1]
    cap = xp.maximum(floor * max(turns / 2, 2 * _TONE), 2 * _spread(forest, block, len(power)))
    capped = xp.minimum(power, cap)
    loud = spectrum * xp.sqrt(capped / power)
    return random, loud * _spread(_blocks(capped, block).mean(-1), block, len(power)) ** -0.5, loud


def envelopes(
    spectrum: Array, seconds: float, bands: tuple[Band, ...], shaft_hz: float, top_hz: float
) -> Envelopes:
    """From a `faded_spectrum`, up to a rate of `top_hz`."""
    xp, fft = spectrum.__array_namespace__(), _fft(spectrum)
    viewed = views(spectrum, seconds * shaft_hz)
    bins = math.ceil(top_hz * seconds)
    rows: list[Array] = []
    kurtosis = peaks = None
    for edges in dict.fromkeys((band.low, band.high) for band in bands):
        low, high = (int(edge * seconds) for edge in edges)
        parts = xp.stack([viewed[band.view][low:high] for band in bands if band[1:] == edges])
        # The envelope is averaged down to the few points that its spectrum needs.
        points = scipy.fft.next_fast_len(math.ceil(2.5 * bins), real=True)
        merged = scipy.fft.next_fast_len(math.ceil((high - low) / points))
        if rows and xp is not np:
            # Each band waits for the last. In XLA, as many FFTs at once as cores are a deadlock.
            parts = parts + 0 * rows[-1][0, 0]
        envelope = xp.abs(fft.ifft(parts, n=points * merged))
        if kurtosis is None:
            kurtosis, peaks = _kurtosis(envelope), _peaks(envelope[View.RANDOM], seconds)
        sample = xp.sort(envelope[:, :: max(1, envelope.shape[1] // 1021)], axis=-1)
        knee = _KNEE * sample[:, sample.shape[1] // 2, None]
        envelope = xp.sqrt(envelope * xp.minimum(envelope, knee))
        envelope = sum(envelope[:, start::merged] for start in range(merged))
        taper = np.sin(np.linspace(0, np.pi, points, dtype=np.float32))
        taper /= taper.sum()
        swell = envelope / ((envelope * taper).sum(-1, keepdims=True) + 1e-30) - 1
        lines = fft.rfft(swell * (2 * taper), n=POINTS_PER_BIN * points)
        rows.append(xp.abs(lines[:, : POINTS_PER_BIN * bins]) ** 2)
    return Envelopes(xp.concat(rows), kurtosis, peaks)


def tone_power(spectrum: Array, samples: int, points: int) -> Array:
    """(1, point): the low end of a `faded_spectrum`, tapered and padded as the envelopes' are."""
    xp, fft = spectrum.__array_namespace__(), _fft(spectrum)
    length = scipy.fft.next_fast_len(min(3 * points // 2, samples), real=True)
    low = fft.irfft(spectrum[: length // 2], n=length)
    low = low * np.sin(np.linspace(0, np.pi, length, dtype=np.float32))
    return xp.abs(fft.rfft(low, n=POINTS_PER_BIN * length))[None, :points] ** 2 + 1e-20


def noise_floor(power: Array, block: int, averaged: int = 1) -> Array:
    """The mean level between the lines of a power spectrum, from the median of each block."""
    xp = power.__array_namespace__()
    blocks = xp.sort(_blocks(power, block), axis=-1)
    median_to_mean = (1 - 1 / (9 * averaged)) ** -3
    medians = blocks[..., blocks.shape[-1] // 2] * median_to_mean
    return _spread(medians, blocks.shape[-1], power.shape[-1])


def _kurtosis(envelope: Array) -> Array:
    xp = envelope.__array_namespace__()
    power = _blocks(envelope / (envelope.mean(-1, keepdims=True) + 1e-30), envelope.shape[1] // 8)
    power = power**2 + 1e-12
    return xp.median((power**2).mean(-1) / power.mean(-1) ** 2 / 2, axis=-1)


def _peaks(envelope: Array, seconds: float) -> Array:
    faded = int(_FADE * len(envelope))
    level = envelope[faded : len(envelope) - faded]
    parts = _blocks(level, len(level) // max(1, int(2 * seconds)))
    sample = parts.__array_namespace__().sort(parts[:, :: max(1, parts.shape[1] // 509)], axis=-1)
    return (parts > _KNEE * sample[:, sample.shape[1] // 2, None]).mean(-1)


def _blocks(values: Array, block: int) -> Array:
    block = min(block, values.shape[-1])
    return values[..., : values.shape[-1] // block * block].reshape(*values.shape[:-1], -1, block)


def _spread(levels: Array, block: int, length: int) -> Array:
    """Joins the levels of successive blocks by straight lines in decibels."""
    xp = levels.__array_namespace__()
    logs = xp.log(levels + 1e-30)
    logs = xp.concat([logs[..., :1], logs, logs[..., -1:], logs[..., -1:]], axis=-1)[..., None]
    across = np.arange(block, dtype=np.float32) / block
    joined = logs[..., :-1, :] + (logs[..., 1:, :] - logs[..., :-1, :]) * across
    return xp.exp(joined.reshape(*levels.shape[:-1], -1)[..., block // 2 :][..., :length])


def _fft(values: Array) -> ModuleType:
    return scipy.fft if isinstance(values, np.ndarray) else values.__array_namespace__().fft
