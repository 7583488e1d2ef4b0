"""Finds impacts whose rate wanders, which make a hump in the envelope spectrum and no line.

A ball turns about an axis that keeps changing, so its fault strikes the races in bursts.
"""

import numpy as np

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.combs import HARMONICS, Cause, Comb
from bearing_jax.diagnosis.spectra import Spectra
from bearing_jax.dsp.envelopes import POINTS_PER_BIN, View
from bearing_jax.dsp.lines import LINE_POINTS

_FEWEST_POINTS = 8 * POINTS_PER_BIN
"""In a narrower stretch of the spectrum, a hump cannot be told from a line."""
_PLACES = 7


def hump_within(spectra: Spectra, shaft_hz: float, lowest: float, highest: float) -> Comb | None:
    """The highest between two orders, unless it is only the skirt of a line or a sideband."""
    points = shaft_hz / spectra.step
    orders = np.linspace(lowest, highest, _PLACES)
    is_random = np.array([band.view is View.RANDOM for band in spectra.bands])
    half = round(limits.HUMP_WIDTH / 2 * lowest * points)
    if 2 * half < _FEWEST_POINTS or 2 * highest * points > spectra.modulation.shape[1]:
        return None

    def about(order: float, reach: int) -> np.ndarray:
        at = round(order * points)
        return spectra.modulation[:, max(at - reach, 0) : at + reach + 1]

    def level(order: float, reach: int) -> np.ndarray:
        """(band,): the mean power of a noisy stretch, from its median, which no line moves."""
        stretch = about(order, reach)
        return np.median(stretch, 1) / np.log(2) if stretch.size else np.zeros(len(is_random))

    surroundings = round(limits.HUMP_SURROUNDINGS * lowest * points)
    floor = level(orders.mean(), surroundings) + 1e-30
    heights = np.array([level(order, half) for order in orders]) / floor * is_random
    at, band = np.unravel_index(heights.argmax(), heights.shape)
    if heights[at, band] < limits.HUMP_HEIGHT:
        return None
    order, top = float(orders[at]), heights[at, band] * floor[band]
    peak = max(about(order + side, 3 * half)[band].max(initial=0) for side in (-1, 0, 1))
    beside = max(level(order + side, half)[band] for side in (-1, 1))
    if peak > limits.HUMP_PEAK * top or beside > top / 2:
        return None
    tops = np.array([level(k * order, k * half) for k in HARMONICS.tolist()])
    floors = np.array([level(k * order, surroundings) for k in HARMONICS.tolist()]) + 1e-30
    excess = np.maximum(tops - limits.HUMP_NOISE * floors, 0) * is_random
    # Each counts as the line that its power would make.
    lines = excess * (2 * half * HARMONICS[:, None] / LINE_POINTS)
    return Comb(Cause.UNEXPLAINED, order, np.sqrt(lines), lines / floors, is_hump=True)
