"""The ordinary spectra that a page shows of a recording, however unfit it is to judge."""

from typing import NamedTuple

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis.severity import is_signal, velocity_spectrum
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.dsp.levels import NOISE_BINS, power_spectrum

_LOW_ORDERS = 12
_LOW_HZ = 1000.0
_LEAST_BINS = 16


class PlottedSpectra(NamedTuple):
    hertz: np.ndarray
    decibels: np.ndarray
    low_hertz: np.ndarray
    """Where unbalance, misalignment and looseness show."""
    low_rms: np.ndarray
    is_velocity: bool
    """Whether `low_rms` is in mm/s. Otherwise it is in the file's unit."""


class Overview(NamedTuple):
    channel: Recording
    """The one behind the verdict."""
    spectra: PlottedSpectra | None


def overview(finding: Finding) -> Overview | None:
    """None if there is no waveform: an unusable recording may be any array at all."""
    if (recording := finding.recording) is None:
        return None
    wanted = finding.evidence.channel if finding.evidence else None
    channel = next((each for each in recording.channels if each.channel == wanted), recording)
    signal, has_rate = channel.signal, 0 < channel.sample_rate < np.inf
    if not (has_rate and signal.ndim == 1 and signal.dtype.kind in "fiu" and len(signal) > 1):
        return None
    # Below the standard's band, integration turns drift into a peak that dwarfs the rest.
    lowest_hz = finding.severity.band[0] if finding.severity else 0
    return Overview(channel, _spectra(channel, finding.verdict.rpm or channel.rpm, lowest_hz))


def _spectra(channel: Recording, rpm: float | None, lowest_hz: float) -> PlottedSpectra | None:
    """Scaled so that a line's height is its RMS."""
    if not is_signal(channel.signal, channel.sample_rate):
        return None
    spectrum = power_spectrum(channel.signal, channel.sample_rate)
    if len(spectrum.power) < _LEAST_BINS:
        return None
    calibration = channel.calibration
    low = (
        velocity_spectrum(spectrum, calibration, (lowest_hz, _LOW_HZ)) if calibration else spectrum
    )
    top = min(_LOW_ORDERS * rpm / 60, _LOW_HZ) if rpm else _LOW_HZ
    low_power = low.power[: max(int(top / low.resolution) + 1, _LEAST_BINS)]
    floor = 1e-14 * spectrum.power.max() + 1e-300
    return PlottedSpectra(
        hertz=spectrum.hertz,
        decibels=10 * np.log10(NOISE_BINS * spectrum.power + floor),
        low_hertz=low.hertz[: len(low_power)],
        low_rms=np.sqrt(NOISE_BINS * low_power),
        is_velocity=calibration is not None,
    )
