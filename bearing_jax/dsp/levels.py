"""How much vibration there is, and at which frequencies. It works on any length of signal."""

import functools
from typing import NamedTuple

import numpy as np

OCTAVES = 1000 * 2.0 ** np.arange(-6, 7)
"""The bands' centres in Hz, from 16 Hz to 64 kHz."""
NOISE_BINS = 1.5
"""The taper spreads a line so that its highest bin holds its mean square over this."""

_SEGMENT_SECONDS = 2.0
"""Resolves half a hertz, as velocity from 2 Hz needs."""
_MAX_SEGMENT = 1 << 21
_MAX_SEGMENTS = 256
"""A longer signal is sampled evenly, so that an hour takes no longer than four minutes."""
_MIN_BINS = 8
"""In a band. With fewer, noise alone moves its level by several dB."""
_REACH = 0.78
"""Of a band's centre: the spectrum must reach well past its lower edge, at 0.71."""
_WHITE_PARTS, _UNFILTERED_PARTS = 8, 6
_WHITE_RATIO = 2.2
"""Chance seldom spreads the parts of 2,000 samples of white noise so far."""


class PowerSpectrum(NamedTuple):
    power: np.ndarray
    """The mean square in each bin, from 0 Hz. Together they make the signal's variance."""
    resolution: float
    """In Hz a bin."""

    @property
    def hertz(self) -> np.ndarray:
        return self.resolution * np.arange(len(self.power))


def power_spectrum(signal: np.ndarray, sample_rate: float) -> PowerSpectrum:
    """The mean over tapered segments that overlap by half or more."""
    length = _quick_length(min(len(signal), int(_SEGMENT_SECONDS * sample_rate), _MAX_SEGMENT))
    count = min(1 + round(2 * (len(signal) - length) / length), _MAX_SEGMENTS)
    starts = np.linspace(0, len(signal) - length, count)
    taper, total = _taper(length), np.zeros(length // 2 + 1)
    for start in starts.astype(int):
        segment = signal[start : start + length].astype(np.float64)
        spectrum = np.fft.rfft((segment - segment.mean()) * taper)
        total += spectrum.real**2 + spectrum.imag**2
    return PowerSpectrum(total / count, sample_rate / length)


def octave_levels(spectrum: PowerSpectrum) -> np.ndarray:
    """In dB for each of `OCTAVES`. NaN where the signal is too short or too slowly sampled."""
    weights, is_resolved = _octave_weights(len(spectrum.power), spectrum.resolution)
    cells = np.add.reduceat(spectrum.power, _cell_starts(len(spectrum.power)))
    return np.where(is_resolved, 10 * np.log10(weights @ cells + 1e-300), np.nan)


def is_white(spectrum: PowerSpectrum) -> bool:
    """Whether the noise between the tones is as flat as a sensor's own, below its filter's edge."""
    parts = np.array_split(spectrum.power, _WHITE_PARTS)
    floors = [np.median(part) for part in parts]
    return bool(max(floors) <= _WHITE_RATIO * min(floors[:_UNFILTERED_PARTS]))


def _quick_length(most: int) -> int:
    """An FFT of a length with a large prime factor is ten times slower."""
    spare_bits = max(most.bit_length() - 5, 0)
    return max(most >> spare_bits << spare_bits, 2)


@functools.lru_cache(4)
def _taper(length: int) -> np.ndarray:
    """Hann's, scaled so that the one-sided spectrum sums to the mean square."""
    taper = np.sin(np.pi * np.arange(length) / length) ** 2
    return taper * np.sqrt(2 / (length * np.square(taper).sum()))


@functools.lru_cache(16)
def _cell_starts(bins: int) -> np.ndarray:
    """Runs of bins about a fiftieth of an octave wide, over which a band's weight is even."""
    return np.unique(np.geomspace(1, bins - 1, 50 * bins.bit_length()).astype(int))


@functools.lru_cache(16)
def _octave_weights(bins: int, resolution: float) -> tuple[np.ndarray, np.ndarray]:
    """With an analogue filter's skirts: at a sharp edge, a tone would hop bands with the load."""
    starts = _cell_starts(bins)
    middles = resolution * (starts + np.r_[starts[1:], bins] - 1) / 2
    ratios = middles / OCTAVES[:, None]
    weights = 1 / (1 + (np.sqrt(2) * (ratios - 1 / ratios)) ** 6)
    has_bins = OCTAVES / np.sqrt(2) >= _MIN_BINS * resolution
    return weights, has_bins & (resolution * bins > _REACH * OCTAVES)
