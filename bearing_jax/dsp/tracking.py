"""Follows a changing speed from the vibration alone.

When the speed changes, every line that the machine makes moves by the same share. On a logarithmic
axis the spectrum of each short frame is then the same pattern, shifted, and the shifts are the
speed. No line has to be identified.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.dsp.angle import Course, course_of, read
from bearing_jax.dsp.envelopes import View, faded_spectrum, noise_floor, views
from bearing_jax.dsp.lines import WANDER

_TOP_ORDER = 24
_LOWEST_BIN = 4
_PART = 1 << 20
_MIN_TURNS = 20
_MIN_FRAMES = 8
_MAX_FRAMES = 512
"""A longer recording has gaps between its frames, which bounds the memory."""
_RAMPS = (-0.2, 0.2, -0.4, 0.4, -0.6, 0.6, -0.8, 0.8, -1.0, 1.0)
"""First guesses: how much the speed rises over the recording, as a share of its mean."""
_STEADY = 4
"""How much better the frames agree as they are than along a ramp, unless the speed changes much."""
_WORTH_FOLLOWING = 1.15
"""How much sharper the lines must be than at a steady speed. Chance gives a few percent."""


class _Pass(NamedTuple):
    turns: float
    """In a frame."""
    step: float
    """Of the axis, as a share of the speed."""
    reach: int
    """In steps, either way."""


_COARSE = _Pass(8, 0.006, 14)
_FINE = (_Pass(10, 0.003, 20), _Pass(12, 0.001, 20), _Pass(16, 0.0004, 15))


class _Traces(NamedTuple):
    values: np.ndarray
    """(2, sample): the low band of the signal, and the envelope of the rest."""
    rate: float
    shaft_hz: float

    @property
    def seconds(self) -> float:
        return self.values.shape[1] / self.rate


def follow(signal: np.ndarray, sample_rate: float, shaft_hz: float) -> Course | None:
    """None if the speed is steady, or cannot be followed. `shaft_hz` may be wrong by half."""
    if len(signal) / sample_rate * shaft_hz < _MIN_TURNS:
        return None
    traces = _traces(signal, sample_rate, shaft_hz)
    best, sharpest = None, _WORTH_FOLLOWING * _sharpness(traces, None)
    starts: list[Course | None] = [None]
    if _focus(traces, None) < _STEADY * max(_focus(traces, _ramp(traces, r)) for r in (-0.4, 0.4)):
        ramp = max((_ramp(traces, rise) for rise in _RAMPS), key=lambda each: _focus(traces, each))
        starts += [_follow_changes(traces, _follow_changes(traces, each)) for each in (None, ramp)]
    elif np.ptp(_follow_pattern(traces, None, _FINE[1]).pace()) < WANDER:
        return None
    for course in starts:
        for settings in _FINE:
            course = _follow_pattern(traces, course, settings)
        if (sharpness := _sharpness(traces, course)) > sharpest:
            best, sharpest = course, _WORTH_FOLLOWING * sharpness
    return best


def _traces(signal: np.ndarray, sample_rate: float, shaft_hz: float) -> _Traces:
    samples = scipy.fft.prev_fast_len(len(signal) // -(-len(signal) // _PART), real=True)
    seconds = samples / sample_rate
    bins = min(int(1.5 * _TOP_ORDER * shaft_hz * seconds), samples // 4)
    points = scipy.fft.next_fast_len(4 * bins, real=True)
    parts = []
    for start in range(0, len(signal) - samples + 1, samples):
        part = np.subtract(signal[start : start + samples], signal[start], dtype=np.float64)
        part -= part.mean()
        spectrum = faded_spectrum((part / (np.abs(part).max() or 1)).astype(np.float32))
        upper = views(spectrum, seconds * shaft_hz)[View.LOUD][bins // 2 :]
        envelope = np.abs(scipy.fft.ifft(upper, samples // 2))
        swell = scipy.fft.rfft(np.sqrt(envelope))
        both = np.stack([spectrum[:bins], swell[:bins]])
        both[:, : int(seconds * shaft_hz / 4) + 1] = 0
        traces = scipy.fft.irfft(both, points)
        parts.append(traces / (traces.std(1, keepdims=True) + 1e-30))
    return _Traces(np.concatenate(parts, 1), points / seconds, shaft_hz)


def _excerpts(
    traces: _Traces, course: Course | None, starts: np.ndarray, length: int
) -> np.ndarray:
    """(excerpt, trace, sample), as they would be at the mean speed."""
    at = starts[:, None] + np.arange(length)
    if course is None:
        return traces.values[:, at].swapaxes(0, 1)
    at = np.interp(at / traces.rate, course.steady, course.seconds) * traces.rate
    return read(traces.values, at).swapaxes(0, 1)


def _frames(traces: _Traces, course: Course | None, settings: _Pass) -> tuple[np.ndarray, ...]:
    """The steady time of each frame, and (frame, trace, bin): how far it is above its floor."""
    wanted = min(settings.turns / traces.shaft_hz, traces.seconds / _MIN_FRAMES)
    length = scipy.fft.next_fast_len(int(max(wanted, 4 / traces.shaft_hz) * traces.rate), real=True)
    samples = traces.values.shape[1]
    starts = np.arange(0, samples - length + 1, max(length // 2, samples // _MAX_FRAMES))
    frames = _excerpts(traces, course, starts, length)
    spectra = scipy.fft.rfft(frames * np.hanning(length).astype(np.float32), 2 * length)
    power = np.abs(spectra[..., : length // 3]) ** 2
    return (starts + length / 2) / traces.rate, np.log1p(power / noise_floor(power, 64) / 3)


def _on_log_axis(heights: np.ndarray, step: float) -> np.ndarray:
    bins = np.exp(np.arange(np.log(2 * _LOWEST_BIN), np.log(heights.shape[-1] - 1), step))
    # A line is a bin wide anywhere, so high ones cover fewer steps. This makes all count alike.
    values = read(heights, bins)
    return (values - values.mean(-1, keepdims=True)) * np.sqrt(bins / bins[-1], dtype=np.float32)


def _matches(patterns: np.ndarray, others: np.ndarray, reach: int) -> np.ndarray:
    """(frame, shift): how well each pattern fits the other, moved up by so many steps."""
    length = scipy.fft.next_fast_len(patterns.shape[-1] + reach, real=True)
    product = scipy.fft.rfft(patterns, length) * scipy.fft.rfft(others, length).conj()
    matches = scipy.fft.irfft(product.sum(1), length)[:, np.arange(-reach, reach + 1)]
    return matches / (np.ptp(matches, axis=1).mean() + 1e-20)


def _best_path(matches: np.ndarray, stiffness: float) -> np.ndarray:
    """The shift of each frame, from the middle, that matches best and changes least (Viterbi)."""
    shifts = np.arange(matches.shape[1])
    cost = stiffness * ((shifts[:, None] - shifts) / len(shifts)) ** 2
    total, came_from = matches[0], []
    for row in matches[1:]:
        options = total - cost
        came_from.append(options.argmax(1))
        total = row + options.max(1)
    path = [total.argmax()]
    for origin in reversed(came_from):
        path.append(origin[path[-1]])
    at, frames = np.clip(path[::-1], 1, len(shifts) - 2), np.arange(len(matches))
    before, top, after = (matches[frames, at + side] for side in (-1, 0, 1))
    between = np.clip((after - before) / np.maximum(2 * (2 * top - before - after), 1e-9), -1, 1)
    return at + between - len(shifts) // 2


def _follow_changes(traces: _Traces, course: Course | None) -> Course:
    """Compares each frame with the next but one, which finds changes of any size."""
    times, heights = _frames(traces, course, _COARSE)
    patterns = _on_log_axis(heights, _COARSE.step)
    rises = _best_path(_matches(patterns[2:], patterns[:-2], _COARSE.reach), 60) / 2
    rises = np.r_[rises[0], rises, rises[-1]]
    shifts = np.r_[0, np.cumsum((rises[1:] + rises[:-1]) / 2)]
    return _corrected(traces, course, times, shifts * _COARSE.step)


def _follow_pattern(traces: _Traces, course: Course | None, settings: _Pass) -> Course:
    """Compares each frame with the mean of the others, so that small errors do not add up."""
    times, heights = _frames(traces, course, settings)
    patterns = _on_log_axis(heights, settings.step)
    others = patterns.sum(0) - patterns
    others[1:] -= patterns[:-1]
    others[:-1] -= patterns[1:]
    shifts = _best_path(_matches(patterns, others, settings.reach), 20)
    return _corrected(traces, course, times, shifts * settings.step)


def _corrected(
    traces: _Traces, course: Course | None, times: np.ndarray, shifts: np.ndarray
) -> Course:
    change = course_of(times, np.exp(shifts), traces.seconds)
    if course is None:
        return change
    seconds = np.linspace(0, traces.seconds, max(len(course.seconds), len(change.seconds)))
    return Course(seconds, np.interp(np.interp(seconds, *course), *change))


def _ramp(traces: _Traces, rise: float) -> Course:
    progress = np.linspace(0, 1, 32)
    return course_of(progress * traces.seconds, 1 + rise * (progress - 0.5), traces.seconds)


def _focus(traces: _Traces, course: Course | None) -> float:
    """How much of one pattern all the frames share."""
    pattern = _frames(traces, course, _COARSE)[1].mean(0)
    return float(np.square(np.diff(pattern[:, 2 * _LOWEST_BIN :: 2])).sum())


def _sharpness(traces: _Traces, course: Course | None) -> float:
    """The power of the lines over that of the noise, in spectra of 64 turns."""
    samples, parts = traces.values.shape[1], max(1, round(traces.seconds * traces.shaft_hz / 64))
    length = scipy.fft.prev_fast_len(samples // parts, real=True)
    parts = min(parts, _MAX_FRAMES // 8)
    values = _excerpts(traces, course, np.linspace(0, samples - length, parts, dtype=int), length)
    spectra = scipy.fft.rfft(values * np.hanning(length).astype(np.float32), 2 * length)
    power = (np.abs(spectra[..., : length // 3]) ** 2).mean(0)
    height = np.log(power / noise_floor(power, 256, parts) + 1e-9)
    peaks = (power[:, 1:-1] > power[:, :-2]) & (power[:, 1:-1] > power[:, 2:])
    chance = np.log(1 + 4 / np.sqrt(parts))
    return float(np.square(np.maximum(height[:, 1:-1] - chance, 0))[peaks].sum()) + 10
