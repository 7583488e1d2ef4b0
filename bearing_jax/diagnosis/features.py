"""What the bundled model sees of a comb that may be a bearing's. Arrays are NumPy's or JAX's."""

from typing import NamedTuple

import numpy as np

from bearing_jax.dsp.envelopes import Array, View
from bearing_jax.dsp.lines import CLEAR

_SLIGHT = 0.03
"""A depth that says nothing. It keeps logarithms finite."""
_PLAIN_SIDEBANDS = 0.15
_SIDEBANDS = 8
"""About each line: four pairs."""
_FAR_CLEARER = 300
VISIBLE = 1.3
"""The `clarity` of a comb that is surely no noise. More says only that the recording is long."""


class Features(NamedTuple):
    """Each is of about unit size. Depths are logs of sums over the harmonics.

    Kurtosis is left out. A damaged ball raises it, which would lend weight to a race's faint lines.
    """

    depth: float
    """In the widest band, since impacts ring everywhere. A load that turns can put most of it into
    the sidebands, so they count too, but not where they may be loud tones that beat."""
    overtones: float
    """The depth in the best band, without the first line. A changing load makes only that."""
    clarity: float
    noise: float
    """The share of even noise in the signal, which makes every comb shallower."""
    hump: float
    """Whether its rate wanders, as a damaged ball's does. No sound bearing makes a hump."""
    slip: float
    """The square of its order's distance from the geometry's, over the most allowed."""
    inner: float
    ball: float
    inner_sidebands: float
    ball_sidebands: float
    unsplit: float
    """How surely it lacks the sidebands that its fault should have. A faint comb can show none."""
    loose_slip: float
    """An outer race's `slip`, if sidebands show a load that turns, which lets the cage slip far."""
    race_cage: float
    """How much deeper a comb at the cage's order is. A damaged ball makes that, and faint lines at
    the races' orders besides."""
    ball_cage: float
    """The depth of that comb."""


def band_shares(depth: Array, weights: np.ndarray) -> Array:
    """(band,): blends the bands, by how well they show a comb of this (harmonic, band) depth."""
    shown = (depth[:2].sum(0) * weights) ** 2
    return shown / (shown.sum() + 1e-12) * weights


def sideband_places(order: Array, spacing: Array) -> Array:
    """(harmonic, pair, side): the four nearest pairs about a comb's first two lines."""
    return abs(order * np.array([1, 2])[:, None, None] + spacing * np.outer([1, 2, 3, 4], [-1, 1]))


def sideband_share(lines: Array, sides: Array) -> Array:
    """The mean depth at the `sideband_places`, over that of the lines. A pair needs both sides."""
    return (sides.prod(-1) ** 0.5).sum(0).mean() / (lines[:2].sum() + _SLIGHT)


def comb_features(
    depth: Array,
    clarity: Array,
    weights: np.ndarray,
    *,
    fault: str,
    slip: Array,
    sidebands: Array,
    noise: Array,
    cage: Array,
    is_hump: bool = False,
) -> Features:
    """`depth` and `clarity` are (harmonic, band). `cage` is the weighted depth of its comb."""
    xp = depth.__array_namespace__()

    def log(value: Array) -> Array:
        return xp.log1p(value / _SLIGHT)

    weighted, broad = depth * weights, depth.sum(0)
    whitened = xp.maximum(broad[View.RANDOM], broad[View.EVEN])
    with_sidebands = whitened * (1 + _SIDEBANDS * xp.minimum(sidebands, 1))
    split = xp.minimum(sidebands / _PLAIN_SIDEBANDS, 1) ** 0.5
    would_show = xp.clip(xp.log(clarity[0].max() / CLEAR + 1e-3) / np.log(_FAR_CLEARER), 0, 1)
    cage_ahead = xp.maximum(log(cage) - log(weighted.sum(0).max()), 0)
    return Features(
        depth=log(xp.maximum(with_sidebands, broad[View.LOUD])),
        overtones=log(weighted[1:].sum(0).max()),
        clarity=xp.minimum(xp.log1p(xp.log1p(clarity / CLEAR).sum(0).max()), VISIBLE),
        noise=noise,
        hump=float(is_hump),
        slip=slip**2,
        inner=float(fault == "inner"),
        ball=float(fault == "ball"),
        inner_sidebands=split if fault == "inner" else 0.0,
        ball_sidebands=split if fault == "ball" else 0.0,
        unsplit=0.0 if fault == "outer" or is_hump else (1 - split) * would_show,
        loose_slip=split * slip**2 if fault == "outer" else 0.0,
        race_cage=0.0 if fault == "ball" else cage_ahead,
        ball_cage=log(cage) if fault == "ball" else 0.0,
    )
