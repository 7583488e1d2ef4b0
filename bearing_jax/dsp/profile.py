"""A few numbers that say what a signal is like, to compare it with others. It needs no geometry."""

import enum
from dataclasses import dataclass

import numpy as np

from bearing_jax.dsp.resample import BAND_SHARE

CENTRES = 125 * 2 ** (np.arange(24) / 3)
"""Of third-octave bands, in Hz."""

_EXCERPTS = 8
_EXCERPT_SECONDS = 2.0
_MAX_EXCERPT = 1 << 17
_DRIFT_HZ = 5
_MAINS = (50, 60)


class Lifeless(enum.StrEnum):
    """Signals in which nothing suggests a running machine."""

    NOISE = enum.auto()
    HUM = enum.auto()
    """Noise and the mains."""
    TONE = enum.auto()
    """A tone in noise, at another rate than the shaft's."""
    PURE_TONE = enum.auto()


@dataclass(frozen=True)
class Profile:
    levels: tuple[float, ...]
    """Of the noise between the tones, in dB per Hz, for the `CENTRES` that the rate reaches."""
    total: float
    """The mean square within those bands and below them, tones included, in dB."""
    impulsiveness: float
    """The log of the upper bands' kurtosis over that of Gaussian noise."""
    lifeless: Lifeless | None


def profile(signal: np.ndarray, sample_rate: float, rpm: float | None = None) -> Profile:
    """From a few evenly spaced excerpts, so a long signal takes no longer."""
    wanted = min(len(signal), max(1024, int(_EXCERPT_SECONDS * sample_rate)), _MAX_EXCERPT)
    length = wanted >> (wanted.bit_length() - 4) << (wanted.bit_length() - 4)  # A quick FFT.
    starts = np.linspace(0, len(signal) - length, min(_EXCERPTS, -(-len(signal) // wanted)))
    excerpts = np.stack([signal[start : start + length] for start in starts.astype(int)])
    excerpts = excerpts - excerpts.mean(1, keepdims=True, dtype=np.float64)
    unit = np.abs(excerpts).max() or 1
    taper = np.hanning(length) ** 2
    spectra = np.fft.rfft(excerpts / unit * taper)
    power = np.mean(np.abs(spectra) ** 2, 0) / (np.square(taper).sum() * sample_rate)
    power += 1e-12 * power.mean() + 1e-300
    hertz = np.fft.rfftfreq(length, 1 / sample_rate)
    # The median of few excerpts' noise lies below its mean, by this much.
    bias = (1 - 1 / (9 * len(starts))) ** 3
    centres = CENTRES[: max(1, np.sum(BAND_SHARE * sample_rate >= CENTRES * 2 ** (1 / 6)))]
    levels = _band_medians(power, hertz, centres) / bias
    total = 2 * hertz[1] * power[(hertz > _DRIFT_HZ) & (hertz < centres[-1])].sum()
    impulsiveness = _impulsiveness(excerpts / unit)
    return Profile(
        levels=tuple((10 * np.log10(levels) + 20 * np.log10(unit)).round(2).tolist()),
        total=round(float(10 * np.log10(total) + 20 * np.log10(unit)), 2),
        impulsiveness=round(impulsiveness, 3),
        lifeless=_lifeless(power, hertz, len(starts), rpm, impulsiveness),
    )


def level_changes(new: Profile, old: Profile) -> np.ndarray:
    """In dB, for the bands that both have."""
    shared = min(len(new.levels), len(old.levels))
    return np.subtract(new.levels[:shared], old.levels[:shared])


def shape_distance(one: Profile, other: Profile) -> float:
    """How far the spectra differ in shape, whatever their units, as an RMS in dB."""
    return float(level_changes(one, other).std())


def _band_medians(power: np.ndarray, hertz: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A band too narrow to have a steady median takes in its neighbours."""
    half = np.maximum(0.116 * centres / hertz[1], 24)
    low, high = (np.maximum(centres / hertz[1] + side * half, 1).astype(int) for side in (-1, 1))
    return np.array([np.median(power[a:b]) for a, b in zip(low, high, strict=True)])


def _impulsiveness(excerpts: np.ndarray) -> float:
    """The median over the excerpts, so that one knock does not count."""
    sharp = np.diff(excerpts, axis=1) ** 2 + 1e-30
    return float(np.log(np.median(np.mean(sharp**2, 1) / sharp.mean(1) ** 2) / 3))


def _lifeless(
    power: np.ndarray, hertz: np.ndarray, averaged: int, rpm: float | None, impulsiveness: float
) -> Lifeless | None:
    """A running machine shows impacts, a resonance, its shaft's line or several other lines."""
    block = max(32, len(power) // 512)
    blocks = power[: len(power) // block * block].reshape(-1, block)
    ground = np.median(blocks, 1)
    middles = hertz[: blocks.size].reshape(-1, block).mean(1)
    floor = np.exp(np.interp(hertz, middles, np.log(ground)))
    ratio = (power / np.maximum(floor, 1e-7 * power.max()))[1:-1]
    peaks = (ratio > 5 + 28 / averaged) & (power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])
    lines = hertz[1:-1][peaks & (hertz[1:-1] > 3 * hertz[1])]
    others = min((_without_hum(lines, mains, hertz[1]) for mains in _MAINS), key=len)
    if power.sum() > 3000 * floor.sum() and len(lines) <= 2:
        return Lifeless.PURE_TONE
    turning = bool(rpm) and bool(np.any(np.abs(others * 60 / (rpm or 1) - 1) < 0.08))
    if turning or len(others) > 2 or impulsiveness > 0.1 or _resonates(power, hertz, averaged):
        return None
    return Lifeless.TONE if len(others) else Lifeless.HUM if len(lines) else Lifeless.NOISE


def _without_hum(lines: np.ndarray, mains: float, resolution: float) -> np.ndarray:
    """A high multiple of the mains counts as hum only beside a low one."""
    multiples = np.maximum(np.round(lines / mains), 1)
    hum = np.abs(lines - mains * multiples) < resolution + 0.003 * lines
    return lines[~hum] if np.any(multiples[hum] <= 3) else lines


def _resonates(power: np.ndarray, hertz: np.ndarray, averaged: int) -> bool:
    """Whether the noise rises to a hump. A sensor's own noise is flat, or only slopes."""
    edges = [4]
    while edges[-1] < len(power):
        edges.append(edges[-1] + max(400 // averaged, edges[-1] // 12))
    parts = np.split(power, edges[:-1])[1:-1]
    if len(parts) < 3:
        return False
    levels = 10 * np.log10([np.median(part) for part in parts])
    left, right = np.minimum.accumulate(levels), np.minimum.accumulate(levels[::-1])[::-1]
    return bool(np.max(levels - np.maximum(left, right)) > 3)
