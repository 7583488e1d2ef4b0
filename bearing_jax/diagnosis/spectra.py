"""The spectra of one channel, over the whole of a recording."""

import math
from dataclasses import dataclass

import numpy as np
import scipy.fft

from bearing_jax.dsp.angle import SpeedCourse, by_angle
from bearing_jax.dsp.envelopes import (
    POINTS_PER_BIN,
    Band,
    choose_bands,
    envelopes,
    faded_spectrum,
    noise_floor,
    tone_power,
)
from bearing_jax.dsp.lines import Lines, find_lines

MAX_SEGMENT = 1 << 22
"""In samples. It bounds the memory that a slow shaft takes."""
_SEGMENT_TURNS = 512
"""Rolling elements slip, so a fault's lines grow no narrower in a longer stretch."""
_FLOOR_ORDERS = 2


@dataclass(frozen=True, eq=False)
class Spectra:
    bands: tuple[Band, ...]
    step: float
    """Between two points of `modulation`, in Hz."""
    modulation: np.ndarray
    """(band, point): the squared depth of modulation."""
    lines: Lines
    """Of `modulation`. Their amplitudes are depths."""
    tone_power: np.ndarray
    """(1, point): the spectrum of the signal itself, on the same axis."""
    tones: Lines
    """Of `tone_power`."""
    amplitude: np.ndarray
    """The signal's spectrum, in its own unit, at steps of `lines.resolution`."""
    kurtosis: np.ndarray
    """By `View`, over that of Gaussian noise."""
    peaks: np.ndarray
    """For each half second, the share of it that impacts take up."""

    def nearest(self, band: Band) -> int:
        """The index of its band in that view with the nearest edges."""
        view, *edges = np.array(self.bands).T
        distance = np.abs(np.log(np.transpose(edges) / band[1:])).sum(1)
        return int(np.where(view == band.view, distance, np.inf).argmin())


def measure_spectra(
    signal: np.ndarray,
    sample_rate: float,
    course: SpeedCourse | None,
    shaft_hz: float,
    top_hz: float,
) -> Spectra:
    """At the mean speed, if it ran a `course`. `shaft_hz` need only be about right."""
    longest = min(_SEGMENT_TURNS / shaft_hz * sample_rate, MAX_SEGMENT)
    count = math.ceil(len(signal) / longest)
    samples = scipy.fft.prev_fast_len(len(signal) // count, real=True)
    seconds = samples / sample_rate
    bands = choose_bands(sample_rate / 2, shaft_hz)
    top_hz = min(top_hz, sample_rate / 2)
    modulation = power = low = kurtosis = np.zeros((), np.float32)
    peaks = []
    for start in np.linspace(0, len(signal) - samples, count).astype(int):
        if course is None:
            segment = signal[start : start + samples]
        else:
            segment = by_angle(signal, sample_rate, course, start, samples)
        # Offset and unit go first, in float64, so that neither costs any of float32's digits.
        level = np.subtract(segment, segment.mean(dtype=np.float64), dtype=np.float64)
        unit = max(level.max(), -level.min()) or 1.0
        spectrum = faded_spectrum((level / unit).astype(np.float32))
        found = envelopes(spectrum, seconds, bands, shaft_hz, top_hz)
        modulation = modulation + found.modulation / count
        peaks.append(found.peaks)
        kurtosis = kurtosis + found.kurtosis / count
        power = power + np.square(np.abs(spectrum) * np.float64(2 * unit / samples)) / count
        low = low + tone_power(spectrum, samples, found.modulation.shape[1])
    step = 1 / seconds / POINTS_PER_BIN
    block = max(64, round(_FLOOR_ORDERS * shaft_hz / step))
    return Spectra(
        bands=bands,
        step=step,
        modulation=modulation,
        lines=find_lines(modulation, noise_floor(modulation, block, count), step, count),
        tone_power=low,
        tones=find_lines(low, noise_floor(low, block // 2, count), step, count),
        amplitude=np.sqrt(power),
        kurtosis=kurtosis,
        peaks=np.concatenate(peaks),
    )
