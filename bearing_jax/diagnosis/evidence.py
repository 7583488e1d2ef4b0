"""The envelope spectrum that a chart should show for a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.explanation import Explanation
from bearing_jax.diagnosis.measurement import Measurement
from bearing_jax.dsp.envelopes import Band
from bearing_jax.physics.bearings import Bearing
from bearing_jax.physics.kinematics import FaultOrders


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of the channel and band that best show the likeliest fault, or else the deepest family."""

    axis: np.ndarray
    """In multiples of `rpm`."""
    spectrum: np.ndarray
    """The depth of modulation: the envelope's amplitude at each order, over its mean."""
    band: tuple[float, float]
    """In Hz."""
    rpm: float
    """The speed used."""
    orders: FaultOrders | None
    """As the geometry of `bearing` gives them."""
    baseline: np.ndarray | None = None
    """The baseline's spectrum in the nearest band, on the same axis."""
    channel: str | None = None
    bearing: str | None = None


def gather_evidence(
    measured: Measurement,
    explained: Explanation,
    bearings: Sequence[Bearing],
    baseline: Measurement | None,
) -> Evidence:
    likely = [each for each in explained.candidates if each.probability > limits.SUSPECTED]
    shown = next(iter([*likely, *(each for each in explained.families if each.is_impacts)]), None)
    channel = measured.channel(shown.channel if shown else None)
    band = Band(shown.view, *shown.band) if shown else channel.spectra.bands[0]
    axis, spectrum = _spectrum(measured, channel.name, band)
    named = [each for each in bearings if shown and each.name == shown.bearing]
    bearing = next(iter([*named, *bearings]), None)
    return Evidence(
        axis=axis,
        spectrum=spectrum,
        band=(band.low, band.high),
        rpm=measured.speed.rpm,
        orders=bearing.orders if bearing else None,
        baseline=np.interp(axis, *_spectrum(baseline, channel.name, band)) if baseline else None,
        channel=channel.name,
        bearing=bearing.name if bearing else None,
    )


def _spectrum(
    measured: Measurement, channel: str | None, band: Band
) -> tuple[np.ndarray, np.ndarray]:
    spectra = measured.channel(channel).spectra
    depth = np.sqrt(spectra.modulation[spectra.nearest(band)])
    return np.arange(len(depth)) * (spectra.step * 60 / measured.speed.rpm), depth
