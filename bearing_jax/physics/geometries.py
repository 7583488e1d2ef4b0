"""The fault orders that a bearing may have, when its geometry is not known.

The rings' sizes follow from the bore and the series. Rolling elements take a certain share of the
room between the rings, and fill a certain share of the circle. That leaves a narrow spread of
designs, each with its orders. None of them is taken for the bearing's own.
"""

import functools
from typing import NamedTuple

import numpy as np

from bearing_jax.physics.designations import Designation, Kind

_OUTER_RING = {
    8: (1.17, 7),
    9: (1.3, 9),
    0: (1.39, 12),
    1: (1.6, 6),
    2: (1.68, 10),
    3: (2.02, 11),
    4: (2.2, 24),
}
"""By diameter series: the outer diameter is about so many times the bore, plus so many mm."""
_SPREAD = 0.015
"""Of an order about its design's, for slip and for what the designs leave out."""
_STEPS = 7


class _Design(NamedTuple):
    size: tuple[float, float]
    """An element's diameter over the height of the bearing's section."""
    fill: tuple[float, float]
    """The share of the pitch circle that the elements take."""
    angle: float
    """Of contact, in degrees."""
    share: float
    """Of the bearings in a plant, roughly."""


_DESIGNS = {
    # Its balls go in through the gap between eccentric rings, so they fill little over half.
    Kind.DEEP_GROOVE: _Design((0.5, 0.66), (0.52, 0.68), 0, 0.7),
    Kind.ANGULAR_CONTACT: _Design((0.52, 0.68), (0.72, 0.9), 30, 0.06),
    Kind.SELF_ALIGNING: _Design((0.42, 0.56), (0.7, 0.9), 10, 0.02),
    Kind.CYLINDRICAL: _Design((0.45, 0.62), (0.72, 0.9), 0, 0.08),
    Kind.SPHERICAL: _Design((0.44, 0.6), (0.78, 0.92), 10, 0.08),
    Kind.TAPERED: _Design((0.4, 0.56), (0.8, 0.94), 14, 0.06),
}
_COMMON_BORES_MM = (15, 20, 25, 35, 50, 70, 100)
_COMMON_SERIES = (0, 2, 2, 3)


def order_densities(designation: Designation | None, order: float) -> dict[str, float]:
    """By fault: the probability that it is struck at this order, per unit of the order's log."""
    strikes, weights = _possible(designation)
    distance = np.log(strikes / order) / _SPREAD
    density = np.exp(-(distance**2) / 2) @ weights / (_SPREAD * np.sqrt(2 * np.pi))
    return dict(zip(("inner", "outer", "ball"), density.tolist(), strict=True))


@functools.cache
def _possible(designation: Designation | None) -> tuple[np.ndarray, np.ndarray]:
    """(fault, design) orders, and each design's probability."""
    if designation:
        strikes = _strikes(designation.kind, designation.bore_mm, designation.diameter_series)
        return strikes, np.full(strikes.shape[1], 1 / strikes.shape[1])
    sizes = [(bore, series) for bore in _COMMON_BORES_MM for series in _COMMON_SERIES]
    strikes = np.hstack([_strikes(kind, *size) for kind in _DESIGNS for size in sizes])
    weights = np.repeat([each.share for each in _DESIGNS.values()], len(sizes) * _STEPS**2)
    return strikes, weights / weights.sum()


def _strikes(kind: Kind, bore: float, series: int) -> np.ndarray:
    design, (slope, offset) = _DESIGNS[kind], _OUTER_RING[series]
    section = ((slope - 1) * bore + offset) / 2
    size, fill = np.meshgrid(np.linspace(*design.size, _STEPS), np.linspace(*design.fill, _STEPS))
    diameter = size.ravel() * section / (bore + section)
    elements = np.round(fill.ravel() * np.pi / diameter)
    ratio = diameter * np.cos(np.radians(design.angle))
    return np.stack(
        [elements * (1 + ratio) / 2, elements * (1 - ratio) / 2, (1 - ratio**2) / diameter]
    )
