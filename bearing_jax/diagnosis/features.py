"""What the bundled model sees of a comb that may be a bearing's. Arrays are NumPy's or JAX's."""

from typing import NamedTuple

import numpy as np

from bearing_jax.dsp.envelopes import Array, Band, View
from bearing_jax.dsp.lines import CLEAR

_SLIGHT = 0.03
"""A depth that says nothing. It keeps logarithms finite."""
_PLAIN_SIDEBANDS = 0.15
_FAR_CLEARER = 300


class Features(NamedTuple):
    """Each is of about unit size. Depths are logs of sums over the harmonics, in the best band.

    Kurtosis is left out. A damaged ball raises it, which would lend weight to a race's faint lines.
    """

    random_depth: float
    tonal_depth: float
    broad_depth: float
    """In the widest band."""
    overtones: float
    """The depth without the first line. A changing load makes only that, and impacts make many."""
    with_sidebands: float
    """A load that turns with the shaft can put most of a comb's depth into its sidebands."""
    clarity: float
    noise: float
    """The share of even noise in the signal, which makes every comb shallower."""
    rival: float
    """How much deeper the deepest other comb is that no simple cause explains."""
    masker: float
    """The depth of the deepest comb that has a simple cause."""
    slip: float
    """The square of its order's distance from the geometry's, over the most allowed."""
    inner: float
    ball: float
    inner_sidebands: float
    ball_sidebands: float
    unsplit: float
    """How surely it lacks the sidebands that its fault should have. A faint comb can show none."""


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
    bands: tuple[Band, ...],
    weights: np.ndarray,
    *,
    fault: str,
    slip: Array,
    sidebands: Array,
    noise: Array,
    rival: Array,
    masker: Array,
) -> Features:
    """`depth` and `clarity` are (harmonic, band). `rival` and `masker` are weighted depths."""
    xp = depth.__array_namespace__()

    def log(value: Array) -> Array:
        return xp.log1p(value / _SLIGHT)

    is_random = np.array([band.view is View.RANDOM for band in bands])
    weighted = depth * weights
    total, split = weighted.sum(0), xp.minimum(sidebands / _PLAIN_SIDEBANDS, 1) ** 0.5
    would_show = xp.clip(xp.log(clarity[0].max() / CLEAR + 1e-3) / np.log(_FAR_CLEARER), 0, 1)
    return Features(
        random_depth=log(total[is_random].max()),
        tonal_depth=log(total[~is_random].max()),
        broad_depth=log(depth[:, : len(View)].sum(0).max()),
        overtones=log(weighted[1:].sum(0).max()),
        with_sidebands=log(total[is_random].max() * (1 + 8 * xp.minimum(sidebands, 1))),
        clarity=xp.log1p(xp.log1p(clarity / CLEAR).sum(0).max()),
        noise=noise,
        rival=xp.maximum(log(rival) - log(total.max()), 0),
        masker=log(masker),
        slip=slip**2,
        inner=float(fault == "inner"),
        ball=float(fault == "ball"),
        inner_sidebands=split if fault == "inner" else 0.0,
        ball_sidebands=split if fault == "ball" else 0.0,
        unsplit=0.0 if fault == "outer" else (1 - split) * would_show,
    )
