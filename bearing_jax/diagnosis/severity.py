"""How hard a machine shakes, graded as in ISO 20816-3. It is never judged without a unit."""

import bisect
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.dsp.levels import PowerSpectrum, power_spectrum
from bearing_jax.dsp.quality import MIN_SAMPLES
from bearing_jax.physics.machine_class import MACHINE_CLASSES, MachineClass
from bearing_jax.physics.units import STANDARD_GRAVITY, Calibration

ZONES = "ABCD"
ROUGH_ZONES = ("C", "D")
"""Unfit for long running, and damaging."""

_BAND_HZ = (10.0, 1000.0)
_SLOW_RPM, _SLOW_LOW_HZ = 600, 2.0
_LEAKING_BINS = 2
"""The taper spreads a line, and so also drift at 0 Hz, over this many bins on each side."""
_MOST_LENIENT = max(MACHINE_CLASSES.values())
_SPEED_ERROR = 0.06
"""A motor runs within this of its nameplate's speed."""
_HARMONICS = 10
_MOST, _NOTABLE, _MANY = 0.5, 0.03, 4
"""Shares of the mean square: one cause's and one harmonic's. And how many harmonics are many."""


class Carrier(StrEnum):
    """What holds most of the velocity."""

    ONCE = "1x"
    TWICE = "2x"
    HARMONICS = "harmonics"
    OTHER = "other"


@dataclass(frozen=True)
class Severity:
    velocity_mm_s: float
    """RMS within the `band`."""
    band: tuple[float, float]
    """In Hz: the standard's, or the part of it that the recording covers."""
    zone: str | None
    """Without the machine's class or the whole band, it is given only if it is surely C or D."""
    machine_class: str | None
    peak_g: float
    carrier: Carrier | None
    """None without the speed, or if the recording is too short to part its harmonics."""
    strongest_hz: float
    channel: str | None

    @property
    def is_rough(self) -> bool:
        return self.zone in ROUGH_ZONES


def severity(recording: Recording, rpm: float | None = None) -> Severity | None:
    """Of the channel that shakes most, among those with a unit. `rpm` is the measured speed."""
    graded = filter(None, (_grade(each, rpm or recording.rpm) for each in recording.channels))
    return max(graded, key=lambda each: each.velocity_mm_s, default=None)


def velocity_spectrum(
    spectrum: PowerSpectrum, calibration: Calibration, band: tuple[float, float]
) -> PowerSpectrum:
    """In mm/s. It ends with the `band`, and is zero below it."""
    hertz = spectrum.hertz[: int(band[1] / spectrum.resolution) + 1]
    kept = hertz >= max(band[0], _LEAKING_BINS * spectrum.resolution)
    to_mm_s = 1000 * calibration.to_si / (1 if calibration.is_velocity else 2 * np.pi * hertz[kept])
    squares = np.zeros(len(hertz))
    squares[kept] = spectrum.power[: len(hertz)][kept] * to_mm_s**2
    return PowerSpectrum(squares, spectrum.resolution)


def _grade(recording: Recording, rpm: float | None) -> Severity | None:
    signal, rate, calibration = recording.signal, recording.sample_rate, recording.calibration
    if calibration is None or recording.problems or not is_signal(signal, rate):
        return None
    spectrum = power_spectrum(signal, rate)
    slowest = rpm or (recording.rpm_range or (np.inf,))[0]
    standard = (_SLOW_LOW_HZ, _BAND_HZ[1]) if slowest < _SLOW_RPM else _BAND_HZ
    band = max(standard[0], _LEAKING_BINS * spectrum.resolution), min(standard[1], rate / 2)
    squares = velocity_spectrum(spectrum, calibration, band)
    velocity = float(np.sqrt(squares.power.sum()))
    if not 0 < velocity < np.inf:
        return None
    peak = _peak(np.diff(signal.astype(float))) * rate if calibration.is_velocity else _peak(signal)
    grading = recording.machine_class
    return Severity(
        velocity_mm_s=velocity,
        band=band,
        zone=_zone(velocity, grading, is_whole=band == standard),
        machine_class=grading.name if grading else None,
        peak_g=peak * calibration.to_si / STANDARD_GRAVITY,
        carrier=_carrier(squares, rpm / 60) if rpm else None,
        strongest_hz=float(squares.resolution * squares.power.argmax()),
        channel=recording.channel,
    )


def is_signal(signal: np.ndarray, rate: float) -> bool:
    is_real = signal.ndim == 1 and signal.dtype.kind in "fiu" and len(signal) >= MIN_SAMPLES
    return is_real and 0 < rate < np.inf and 0 < float(signal.max()) - float(signal.min()) < 1e100


def _peak(signal: np.ndarray) -> float:
    middle = float(signal.mean(dtype=np.float64))
    return max(float(signal.max()) - middle, middle - float(signal.min()))


def _zone(velocity: float, grading: MachineClass | None, is_whole: bool) -> str | None:
    zone = ZONES[bisect.bisect_left(grading.limits if grading else _MOST_LENIENT, velocity)]
    return zone if zone in ROUGH_ZONES or (grading and is_whole) else None


def _carrier(velocity: PowerSpectrum, shaft_hz: float) -> Carrier | None:
    spacing = shaft_hz / velocity.resolution
    if spacing < 2 * _LEAKING_BINS + 1:
        return None
    # Each trial speed moves the highest harmonic by a bin.
    trials = np.arange(1 - _SPEED_ERROR, 1 + _SPEED_ERROR, 1 / (_HARMONICS * spacing)) * spacing
    centres = np.rint(trials[:, None] * np.arange(1, _HARMONICS + 1)).astype(int)
    below = np.r_[0, np.cumsum(velocity.power)] / velocity.power.sum()
    edges = (centres - _LEAKING_BINS, centres + _LEAKING_BINS + 1)
    low, high = (below.take(edge, mode="clip") for edge in edges)
    shares = (high - low)[(high - low).sum(1).argmax()]
    if shares.sum() > _MOST and np.sum(shares > _NOTABLE) >= _MANY:
        return Carrier.HARMONICS
    if shares[:2].sum() > _MOST:
        return Carrier.ONCE if shares[0] > shares[1] else Carrier.TWICE
    return Carrier.OTHER
