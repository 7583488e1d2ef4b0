"""Tells impacts that are geared to a shaft from those that only keep step with it for a while.

A bearing whose fault order is near a whole number can fall into step with the shaft. Its cage
still slips now and then. Pistons, vanes and teeth never do.
"""

import numpy as np
import scipy.fft

from bearing_jax.dsp.angle import SpeedCourse

_SMOOTHING_TURNS = 16
_SLIP = 0.15
"""In periods of the impacts: the least that counts as slipping."""
_BEYOND_NOISE = 6
_MAX_SAMPLES = 1 << 21


def slips(
    signal: np.ndarray,
    sample_rate: float,
    course: SpeedCourse | None,
    shaft_hz: float,
    order: float,
    band: tuple[float, float],
) -> bool:
    """Whether the impacts at this order wander both against the shaft and against the clock."""
    samples = scipy.fft.prev_fast_len(min(len(signal), _MAX_SAMPLES), real=True)
    seconds = samples / sample_rate
    if seconds * shaft_hz < 3 * _SMOOTHING_TURNS:
        return False
    spectrum = scipy.fft.rfft(signal[:samples] - signal[:samples].mean(dtype=np.float64))
    upper = spectrum[int(band[0] * seconds) : int(band[1] * seconds)]
    points = scipy.fft.next_fast_len(max(len(upper), int(8 * order * shaft_hz * seconds)))
    envelope = np.abs(scipy.fft.ifft(upper, points))
    low = scipy.fft.irfft(spectrum[: int(3 * shaft_hz * seconds)], points)
    times = np.arange(points) * seconds / points
    turns = shaft_hz * (times if course is None else np.interp(times, *course))

    whole = np.arange(int(turns[-1]))
    starts = np.searchsorted(turns, whole)
    impacts, impact_noise = _phase(envelope - envelope.mean(), order * turns, starts)
    shaft, shaft_noise = _phase(low, turns, starts)
    middles = whole[_SMOOTHING_TURNS // 2 :][: len(impacts)]
    cycles = impacts + order * middles
    against_shaft = np.ptp(cycles - round(order) * (shaft + middles))
    clock = np.interp(middles, turns, times)
    against_clock = np.ptp(cycles - np.polyval(np.polyfit(clock, cycles, 1), clock))
    noise = np.hypot(impact_noise, order * shaft_noise)
    return bool(
        against_shaft > max(_SLIP, _BEYOND_NOISE * noise)
        and against_clock > max(_SLIP, _BEYOND_NOISE * impact_noise)
    )


def _phase(values: np.ndarray, cycles: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """How far a component runs ahead of `cycles` at each turn, and the noise in that, in cycles."""
    by_turn = np.add.reduceat(values * np.exp(-2j * np.pi * cycles), starts)[:-1]
    window = np.hanning(_SMOOTHING_TURNS + 1)
    smooth = np.convolve(by_turn, window / window.sum(), "valid")
    scatter = np.median(np.abs(by_turn[_SMOOTHING_TURNS // 2 :][: len(smooth)] - smooth))
    noise = scatter * np.linalg.norm(window) / window.sum() / (np.median(np.abs(smooth)) + 1e-300)
    return np.unwrap(np.angle(smooth)) / (2 * np.pi), float(noise / (2 * np.pi))
