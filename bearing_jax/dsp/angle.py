"""Resamples a signal by the angle of a shaft, so that a changing speed looks steady."""

from typing import NamedTuple

import numpy as np
import scipy.fft

_OVERSAMPLING = 4
"""Before straight lines join the samples. They then lose under 5% at half the sample rate."""


class SpeedCourse(NamedTuple):
    """How a shaft's speed runs through a recording, without saying what it is."""

    seconds: np.ndarray
    """Ascending, from the start of the recording to its end."""
    steady: np.ndarray
    """When the shaft would have reached the same angle at its mean speed."""

    def pace(self) -> np.ndarray:
        """The speed over the mean speed, between each two of `seconds`."""
        return np.diff(self.steady) / np.diff(self.seconds)


def course_of(seconds: np.ndarray, speed: np.ndarray, duration: float) -> SpeedCourse:
    """From the speed at some times, in any unit. Past the ends it keeps to its last value."""
    knots = np.linspace(0, duration, 4 * len(seconds) + 1)
    angle = np.r_[0, np.cumsum(np.interp((knots[1:] + knots[:-1]) / 2, seconds, speed))]
    return SpeedCourse(knots, angle * duration / angle[-1])


def by_angle(
    signal: np.ndarray, sample_rate: float, course: SpeedCourse, start: int, samples: int
) -> np.ndarray:
    """So many samples from `start` on, as they would be at the mean speed."""
    steady = (start + np.arange(samples)) / sample_rate
    at = np.interp(steady, course.steady, course.seconds) * sample_rate
    first = min(int(at[0]), len(signal) - 2)
    part = signal[first : int(at[-1]) + 2]
    part = np.subtract(part, part.mean(dtype=np.float64), dtype=np.float64)
    unit = np.abs(part).max() or 1.0
    length = scipy.fft.next_fast_len(len(part) + 1, real=True)
    spectrum = scipy.fft.rfft((part / unit).astype(np.float32), length)
    dense = scipy.fft.irfft(spectrum, _OVERSAMPLING * length)
    return read(dense, (at - first) * _OVERSAMPLING) * np.float64(_OVERSAMPLING * unit)


def read(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Along the last axis at fractional indices, by straight lines."""
    at = np.clip(at, 0, values.shape[-1] - 1.001)
    below = at.astype(int)
    low, high = values.take(below, -1), values.take(below + 1, -1)
    return low + (at - below).astype(np.float32) * (high - low)
