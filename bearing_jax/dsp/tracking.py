"""Follows a changing speed from the vibration alone.

When the speed changes, every line that the machine makes moves by the same share. On a logarithmic
axis the spectrum of each short frame is then the same pattern, shifted, and the shifts are the
speed. No line has to be identified. A machine with few lines may have one clean tone instead,
whose phase is the shaft's.
"""

import functools
from typing import NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.dsp.angle import SpeedCourse, course_of, read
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
_TONE_ORDERS = np.array([0.8, 1, 1.25, 2, 3])
_TONE_WIDTH = 0.25
_TONE_TURNS = 8
_EDGE_TURNS = 3
_MAX_TONE_SAMPLES = 1 << 22
_CLEAN = 0.2
"""A tone alone in its band has an amplitude that ripples by less than this share."""
_SWEEPS = 3
_STIFFNESS = 20
"""What a jump across all the shifts costs, in frames that match."""
_FAINT = 3
_CLEAR_IN_A_FRAME = 11
_LOWEST_FAULT_ORDER = 2
_MOVING = 2.5
_STEADY = 3
"""How much better the frames agree as they are than along a ramp, unless the speed changes much."""
_BY_CHANCE = 10
_WORTH_FOLLOWING = 1.1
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


class Tracking(NamedTuple):
    course: SpeedCourse | None = None
    """None if the speed is steady, or cannot be followed."""
    is_lost: bool = False
    """Whether the envelope has clear lines that still move, so that no spectrum shows them."""


def follow(signal: np.ndarray, sample_rate: float, shaft_hz: float) -> Tracking:
    """`shaft_hz` may be wrong by half."""
    if len(signal) / sample_rate * shaft_hz < _MIN_TURNS:
        return Tracking()
    traces = _traces(signal, sample_rate, shaft_hz)
    is_moving = _lines_move(traces, None)
    by_tone = _follow_tone(traces)
    starts: list[SpeedCourse | None] = [None, by_tone] if by_tone else [None]
    sloped = max(_focus(traces, _ramp(traces, rise)) for rise in _RAMPS[2:4])
    if is_moving or _focus(traces, None) < _STEADY * sloped:
        ramp = max((_ramp(traces, rise) for rise in _RAMPS), key=lambda each: _focus(traces, each))
        for course in (None, ramp):
            for _ in range(_SWEEPS):
                course = _follow_changes(traces, course)
            starts.append(course)
    elif not by_tone and _follow_pattern(traces, None, _FINE[1]).pace().std() < WANDER / 2:
        return Tracking()
    # A clean tone that moves is evidence by itself, though the mains' lines blur as it is followed.
    needed = 1 / _WORTH_FOLLOWING if by_tone else _WORTH_FOLLOWING
    best, sharpest = None, needed * _sharpness(traces, None)
    refined = (
        functools.reduce(functools.partial(_follow_pattern, traces), _FINE, s) for s in starts
    )
    for course in filter(None, (by_tone, *refined)):
        if (sharpness := _sharpness(traces, course)) > sharpest:
            best, sharpest = course, _WORTH_FOLLOWING * sharpness
    return Tracking(best, _lines_move(traces, best) if best else is_moving)


def _follow_tone(traces: _Traces) -> SpeedCourse | None:
    """By the phase of the cleanest low tone, if there is one and it is not steady."""
    low = traces.values[0]
    if len(low) > _MAX_TONE_SAMPLES:
        return None
    spectrum = scipy.fft.rfft(low, scipy.fft.next_fast_len(2 * len(low), real=True))
    turns = 2 * traces.seconds * traces.shaft_hz
    points = min(scipy.fft.next_fast_len(round(4 * turns)), len(spectrum))
    orders = np.arange(points) / (len(spectrum) - 1) * traces.rate / 2 / traces.shaft_hz
    bands = np.exp(-(((orders / _TONE_ORDERS[:, None] - 1) / _TONE_WIDTH) ** 4))
    tones = scipy.fft.ifft(spectrum[:points] * bands)
    times = np.arange(points) * (2 * (len(spectrum) - 1) / traces.rate / points)
    edge = _EDGE_TURNS / traces.shaft_hz
    inside = (times > edge) & (times < traces.seconds - edge)
    tones, times = tones[:, inside], times[inside]
    ripple = np.abs(tones).std(1) / (np.abs(tones).mean(1) + 1e-30)
    steady = _TONE_ORDERS[ripple.argmin()] * traces.shaft_hz * times
    ahead = np.unwrap(np.angle(tones[ripple.argmin()] * np.exp(-2j * np.pi * steady)))
    cycles = steady + ahead / (2 * np.pi)
    apart = round(_TONE_TURNS * points / turns)
    speed = (cycles[apart:] - cycles[:-apart])[:: apart // 4]
    if ripple.min() > _CLEAN or speed.min() <= 0 or speed.std() < WANDER * speed.mean():
        return None
    return course_of((times[apart:] + times[:-apart])[:: apart // 4] / 2, speed, traces.seconds)


def _lines_move(traces: _Traces, course: SpeedCourse | None) -> bool:
    """Whether most frames' envelopes have a clear line, but not in the same place."""
    heights = _frames(traces, course, _FINE[-1])[1][:, 1]
    lowest = int(heights.shape[1] * _LOWEST_FAULT_ORDER * traces.shaft_hz / (traces.rate / 6))
    ratios = _FAINT * np.expm1(heights[:, lowest:])
    own, shared = np.median(ratios.max(1, initial=0)), np.median(ratios, axis=0).max(initial=0)
    return bool(own > _CLEAR_IN_A_FRAME and shared < own / _MOVING)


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
    traces: _Traces, course: SpeedCourse | None, starts: np.ndarray, length: int
) -> np.ndarray:
    """(excerpt, trace, sample), as they would be at the mean speed."""
    at = starts[:, None] + np.arange(length)
    if course is None:
        return traces.values[:, at].swapaxes(0, 1)
    at = np.interp(at / traces.rate, course.steady, course.seconds) * traces.rate
    return read(traces.values, at).swapaxes(0, 1)


def _frames(traces: _Traces, course: SpeedCourse | None, settings: _Pass) -> tuple[np.ndarray, ...]:
    """The steady time of each frame, and (frame, trace, bin): how far it is above its floor."""
    wanted = min(settings.turns / traces.shaft_hz, traces.seconds / _MIN_FRAMES)
    length = scipy.fft.next_fast_len(int(max(wanted, 4 / traces.shaft_hz) * traces.rate), real=True)
    samples = traces.values.shape[1]
    starts = np.arange(0, samples - length + 1, max(length // 2, samples // _MAX_FRAMES))
    frames = _excerpts(traces, course, starts, length)
    spectra = scipy.fft.rfft(frames * np.hanning(length).astype(np.float32), 2 * length)
    power = np.abs(spectra[..., : length // 3]) ** 2
    return (starts + length / 2) / traces.rate, np.log1p(power / noise_floor(power, 64) / _FAINT)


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


def _follow_changes(traces: _Traces, course: SpeedCourse | None) -> SpeedCourse:
    """Compares each frame with the next but one, which finds changes of any size."""
    times, heights = _frames(traces, course, _COARSE)
    patterns = _on_log_axis(heights, _COARSE.step)
    rises = _best_path(_matches(patterns[2:], patterns[:-2], _COARSE.reach), _STIFFNESS) / 2
    rises = np.r_[rises[0], rises, rises[-1]]
    shifts = np.r_[0, np.cumsum((rises[1:] + rises[:-1]) / 2)]
    return _corrected(traces, course, times, shifts * _COARSE.step)


def _follow_pattern(traces: _Traces, course: SpeedCourse | None, settings: _Pass) -> SpeedCourse:
    """Compares each frame with the mean of the others, so that small errors do not add up."""
    times, heights = _frames(traces, course, settings)
    patterns = _on_log_axis(heights, settings.step)
    others = patterns.sum(0) - patterns
    others[1:] -= patterns[:-1]
    others[:-1] -= patterns[1:]
    shifts = _best_path(_matches(patterns, others, settings.reach), _STIFFNESS)
    return _corrected(traces, course, times, shifts * settings.step)


def _corrected(
    traces: _Traces, course: SpeedCourse | None, times: np.ndarray, shifts: np.ndarray
) -> SpeedCourse:
    change = course_of(times, np.exp(shifts), traces.seconds)
    if course is None:
        return change
    seconds = np.linspace(0, traces.seconds, max(len(course.seconds), len(change.seconds)))
    return SpeedCourse(seconds, np.interp(np.interp(seconds, *course), *change))


def _ramp(traces: _Traces, rise: float) -> SpeedCourse:
    progress = np.linspace(0, 1, 32)
    return course_of(progress * traces.seconds, 1 + rise * (progress - 0.5), traces.seconds)


def _focus(traces: _Traces, course: SpeedCourse | None) -> float:
    """How much of one pattern all the frames share."""
    pattern = _frames(traces, course, _COARSE)[1].mean(0)
    return float(np.square(np.diff(pattern[:, 2 * _LOWEST_BIN :: 2])).sum())


def _sharpness(traces: _Traces, course: SpeedCourse | None) -> float:
    """The power of the lines over that of the noise, in spectra of 64 turns."""
    samples, parts = traces.values.shape[1], max(1, round(traces.seconds * traces.shaft_hz / 64))
    length = scipy.fft.prev_fast_len(samples // parts, real=True)
    parts = min(parts, _MAX_FRAMES // 8)
    values = _excerpts(traces, course, np.linspace(0, samples - length, parts, dtype=int), length)
    spectra = scipy.fft.rfft(values * np.hanning(length).astype(np.float32), 2 * length)
    power = (np.abs(spectra[..., : length // 3]) ** 2).mean(0)
    height = np.log(power / noise_floor(power, 256, parts) + 1e-9)
    # Only the highest line of each half order counts, or a smeared one would count many times.
    block = max(1, round(length / traces.rate * traces.shaft_hz))
    highest = height[:, : height.shape[1] // block * block].reshape(2, -1, block).max(-1)
    chance = np.log(1 + 5 / np.sqrt(parts))
    return float(np.square(np.maximum(highest - chance, 0)).sum()) + _BY_CHANCE
