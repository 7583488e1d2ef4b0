"""Whether a signal can carry a diagnosis at all. No check depends on the signal's unit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

MIN_SAMPLE_RATE = 1000.0
MIN_SAMPLES = 1024
MIN_RPM = 1.0
HARMONICS = 3
"""How many harmonics of the fastest fault must lie below half the sample rate."""

_BLOCK = 256
_CHUNK = 1 << 20
_EXCERPT = 1 << 16
_MIN_LEVELS = 6
_MAX_SPIKE = 1e6


@dataclass(frozen=True)
class Quality:
    problems: tuple[str, ...] = ()
    """Each makes the signal unusable."""
    warnings: tuple[str, ...] = ()
    is_dead: bool = False
    """Whether the first problem is a dead sensor or a stopped machine."""


def assess(
    signal: np.ndarray,
    sample_rate: float,
    rpm: float | None = None,
    orders: Sequence[float] | None = None,
) -> Quality:
    """Check a signal without copying it. `orders` are BPFO, BPFI, BSF and FTF."""
    problems = tuple(_timing_problems(len(signal), sample_rate, rpm, orders))
    if rpm is not None and rpm < MIN_RPM:
        stopped = (
            f"the machine is stopped ({rpm:g} rpm); if it was running, give its speed with --rpm"
        )
        return Quality((stopped, *problems), is_dead=True)
    if len(signal) < MIN_SAMPLES:
        return Quality(problems)
    starts = np.arange(0, len(signal) - _BLOCK + 1, _BLOCK)
    lows, highs = np.minimum.reduceat(signal, starts), np.maximum.reduceat(signal, starts)
    if problem := _damage(signal, lows, highs):
        return Quality((problem, *problems))
    if problem := _silence(signal, lows, highs):
        return Quality((problem, *problems), is_dead=True)
    warnings = (_clipping(signal, lows, highs), _dropouts(lows, highs), _whiteness(signal))
    return Quality(problems, tuple(filter(None, warnings)))


def rms(signal: np.ndarray) -> float:
    """The root mean square about the mean."""
    mean = np.mean(signal, dtype=np.float64)
    return float(np.sqrt(sum(np.square(c - mean).sum() for c in _chunks(signal)) / len(signal)))


def _timing_problems(
    samples: int, sample_rate: float, rpm: float | None, orders: Sequence[float] | None
) -> Iterator[str]:
    if samples < MIN_SAMPLES:
        yield f"too short: {samples} samples, and a diagnosis needs at least {MIN_SAMPLES}"
    slow = f"the sample rate of {sample_rate:g} Hz is too slow"
    if sample_rate < MIN_SAMPLE_RATE:
        yield f"{slow} to show a bearing's impacts, which takes at least {MIN_SAMPLE_RATE:g} Hz"
    elif rpm and orders:
        bpfo, bpfi, bsf, _ = orders
        fastest = max(bpfo, bpfi, 2 * bsf) * rpm / 60
        if sample_rate < (needed := 2 * HARMONICS * fastest):
            yield f"{slow} for this bearing's {fastest:.0f} Hz fault, which takes {needed:.0f} Hz"


def _damage(signal: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> str | None:
    if not (np.isfinite(lows).all() and np.isfinite(highs).all()):
        bad = sum(np.count_nonzero(~np.isfinite(chunk)) for chunk in _chunks(signal))
        return f"{bad} of {len(signal)} samples are missing, NaN or infinite"
    swings = highs.astype(np.float64) / 2 - lows / 2
    if swings.max() / _MAX_SPIKE > np.median(swings) > 0:
        return "some samples are a million times the rest: overload markers, or a damaged file"
    return None


def _silence(signal: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> str | None:
    if lows.min() == highs.max():
        return "the signal is flat: check the sensor and its cable"
    if (flat := np.mean(lows == highs)) > 0.5:
        return f"the signal is flat for {flat:.0%} of the time: check the sensor and its cable"
    liveliest = _BLOCK * int(np.argmax(highs > lows))
    seen = np.concatenate([signal[liveliest : liveliest + 4 * _BLOCK], lows, highs])
    if (levels := len(np.unique(seen))) < _MIN_LEVELS:
        return f"the signal takes only {levels} values: a stopped machine, or too little gain"
    return None


def _clipping(signal: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> str | None:
    """Peaks that stop at one level: more often than at the next, or at the same on both sides."""
    low, high = lows.min(), highs.max()
    bottom, top = (np.unique(peaks, return_counts=True)[1] for peaks in (lows, -highs))
    piled_up = any(hits[0] >= 3 and hits[0] > hits[1:2].sum() for hits in (bottom, top))
    mirrored = np.isclose(high, -low, rtol=1e-3, atol=0) and bottom[0] + top[0] >= 3
    if not (piled_up or mirrored):
        return None
    count = sum(np.count_nonzero((chunk == low) | (chunk == high)) for chunk in _chunks(signal))
    return f"clipped: {count} samples sit at the ends of the range, {low:.4g} and {high:.4g}"


def _dropouts(lows: np.ndarray, highs: np.ndarray) -> str | None:
    flat = np.mean(lows == highs)
    return f"dropouts: the signal is flat for {100 * flat:.2g}% of the time" if flat else None


def _whiteness(signal: np.ndarray) -> str | None:
    """A running machine has lines or resonances; a sensor's own noise has neither."""
    count = min(len(signal), _EXCERPT) // _BLOCK
    frames = signal[: count * _BLOCK].reshape(count, _BLOCK).astype(np.float64)
    frames -= frames.mean()
    power = np.mean(np.abs(np.fft.rfft(frames * np.hanning(_BLOCK))) ** 2, axis=0)[2:-1]
    if count < 32 or power.max() >= (1 + 5 / np.sqrt(count)) * np.median(power):
        return None
    return "the spectrum is that of plain noise: check that the machine was running"


def _chunks(signal: np.ndarray) -> Iterator[np.ndarray]:
    return (signal[start : start + _CHUNK] for start in range(0, len(signal), _CHUNK))
