"""Turns a tachometer's channel into the course of the shaft's speed."""

from typing import NamedTuple

import numpy as np

from bearing_jax.dsp.angle import SpeedCourse, course_of

_MIN_PULSES = 4
_MIN_SWING = 0.05
"""Of a pulse, as a share of the channel's level. Less is a ripple on a speed."""
_IRREGULAR = 0.15
"""A shaft's speed does not change by this share from one pulse to the next."""
_NEIGHBOURS = 7
_KNOTS = 1 << 14
_FASTEST_HZ = 200
"""A speed above this, whose unit is not stated, can only be in rpm."""


class TachometerReading(NamedTuple):
    course: SpeedCourse
    hertz: float | None
    """The mean speed. None for a speed channel whose unit is unknown."""


def read_tachometer(
    values: np.ndarray, sample_rate: float | None, pulses: float, unit: str, seconds: float
) -> TachometerReading | None:
    """For a recording of so many seconds. None if it shows no turning shaft.

    Args:
      values: pulses, a speed, or, with no `sample_rate`, the times of pulses.
      sample_rate: of the values.
      pulses: in a revolution.
      unit: `rpm` or `hz` for a speed, if known.
      seconds: the recording's length.
    """
    if sample_rate is None:
        return _from_times(np.sort(values[np.isfinite(values)]), pulses, seconds)
    if len(values) < _MIN_PULSES or not np.isfinite(values).all():
        return None
    if unit not in ("rpm", "hz"):
        low, high = float(values.min()), float(values.max())
        if high - low > _MIN_SWING * max(-low, high):
            reading = _from_times(_edges(values) / sample_rate, pulses, seconds)
            if reading or low <= 0:
                return reading
    return _from_speed(values, sample_rate, unit, seconds)


def _edges(values: np.ndarray) -> np.ndarray:
    """Where the channel rises, in samples. It must fall well back before it counts again."""
    # The median of the parts' extremes is not moved by one spike.
    parts = np.array_split(values, 3)
    low, high = (
        float(np.median([extreme(part) for part in parts])) for extreme in (np.min, np.max)
    )
    upper, lower = low + 0.6 * (high - low), low + 0.4 * (high - low)
    is_high, is_low = values > upper, values < lower
    rises, falls = (1 + np.flatnonzero(each[1:] & ~each[:-1]) for each in (is_high, is_low))
    falls_before = np.searchsorted(falls, rises) + is_low[0]
    rises = rises[np.diff(falls_before, prepend=0) > 0]
    before, after = values[rises - 1].astype(float), values[rises].astype(float)
    return rises - (after - upper) / (after - before)


def _from_times(times: np.ndarray, pulses: float, seconds: float) -> TachometerReading | None:
    times = np.unique(times[(times >= 0) & (times <= seconds)]).astype(float)
    if len(times) < _MIN_PULSES:
        return None
    gaps = np.diff(times)
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(gaps, _NEIGHBOURS // 2, "reflect"), _NEIGHBOURS
    )
    usual = np.median(around, axis=1)
    # A gap with a pulse missed or one too many says nothing, and its neighbours fill in for it.
    regular = np.abs(gaps / usual - 1) < _IRREGULAR
    if regular.mean() < 2 / 3 or times[-1] - times[0] < seconds / 2:
        return None
    middles = (times[1:] + times[:-1]) / 2
    return _reading(middles[regular], 1 / gaps[regular] / pulses, seconds)


def _from_speed(
    values: np.ndarray, rate: float, unit: str, seconds: float
) -> TachometerReading | None:
    block = -(-len(values) // _KNOTS)
    speed = np.abs(values[: len(values) // block * block].reshape(-1, block).mean(1, dtype=float))
    if not (typical := np.median(speed)) > 0:
        return None
    times = (np.arange(len(speed)) * block + (block - 1) / 2) / rate
    reading = _reading(times, np.maximum(speed, typical / 100), seconds)
    assert reading.hertz
    if unit == "hz":
        return reading
    is_rpm = unit == "rpm" or reading.hertz > _FASTEST_HZ
    return reading._replace(hertz=reading.hertz / 60 if is_rpm else None)


def _reading(times: np.ndarray, speed: np.ndarray, seconds: float) -> TachometerReading:
    mean = np.interp(np.linspace(0, seconds, 4 * len(times)), times, speed).mean()
    return TachometerReading(course_of(times, speed, seconds), float(mean))
