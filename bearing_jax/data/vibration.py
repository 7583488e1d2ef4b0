"""Which of a file's channels may be vibration, by their names, their units and their samples."""

import re
from collections.abc import Sequence

import numpy as np

from bearing_jax.data.channels import is_auxiliary, leaf_name
from bearing_jax.data.readers.contents import Series
from bearing_jax.data.readers.units import MOTION_UNITS

_VIBRATION = re.compile(r"(^|_)(acc|vib|beschl)")
_OTHER_SENSOR = re.compile(
    r"(^|_)(mic(rophone)?|gyro?(scope)?|mag(netometer)?|encoder|pulses?|strain|angle|counter)"
    r"(_?[xyz\d]+)?(_|$)|^(load(_cell)?|flow|power|position)(_?\d+)?$"
)
_OTHER_UNITS = {"c", "degc", "deg_c", "k", "pa", "kpa", "bar", "psi", "n", "kn", "nm", "a", "ma"}
_OTHER_UNITS |= {"w", "kw", "rpm", "1_min", "hz", "deg", "deg_s", "rad_s"}

_EXCERPT = 1 << 16
_STRETCHES = 32
_DRIFT_SHARE = 0.98
"""Of the variance, between the means of so many stretches. Vibration averages out within each."""
_LEVEL_WIDTH = 0.2
"""Of a pulse's height. It leaves room for the ringing at its edges."""
_ON_A_LEVEL = 0.9
"""The share of a pulse train's samples that lie on its two levels. A sine has 0.6 there."""
_FEWEST_PULSES = 4
_STEADINESS = 0.1
"""By how much a shaft's revolution may usually differ from the one before."""


def vibration_channels(channels: Sequence[Series]) -> Sequence[Series]:
    """All that are not plainly something else. The plainer signs are heeded first."""
    if len(channels) == 1:
        return channels
    possible = [one for one in channels if not is_auxiliary(one.name)]
    for is_other in (_is_named_otherwise, _is_constant, _looks_otherwise):
        # A dead accelerometer must not hand the diagnosis to whatever else was logged.
        kept = [one for one in possible if _says_vibration(one) or not is_other(one)]
        possible = kept or possible
    return possible


def _says_vibration(series: Series) -> bool:
    return bool(_VIBRATION.search(leaf_name(series))) or (
        series.unit in MOTION_UNITS and not _is_named_otherwise(series)
    )


def _is_named_otherwise(series: Series) -> bool:
    return series.unit in _OTHER_UNITS or bool(_OTHER_SENSOR.search(leaf_name(series)))


def _is_constant(series: Series) -> bool:
    return not np.fmin.reduce(series.values) < np.fmax.reduce(series.values)


def _looks_otherwise(series: Series) -> bool:
    with np.errstate(all="ignore"):
        excerpt = series.values[:_EXCERPT].astype(float)
        return _drifts(series.values) or _is_held(excerpt) or _is_pulse_train(excerpt)


def _drifts(values: np.ndarray) -> bool:
    """As a temperature, a speed or a clock does."""
    length = len(values) // _STRETCHES
    stretches = values[: length * _STRETCHES].reshape(_STRETCHES, -1)[:, :_EXCERPT]
    if length < 2:
        return False
    between, within = stretches.mean(1, float).var(), stretches.var(1, float).mean()
    return bool(between > _DRIFT_SHARE * (between + within))


def _is_held(values: np.ndarray) -> bool:
    """As a status is, or a slow sensor's reading that each row repeats."""
    return bool(np.mean(values[1:] == values[:-1]) > _ON_A_LEVEL)


def _is_pulse_train(values: np.ndarray) -> bool:
    """Impacts ring on both sides of their rest, so most of their samples lie in the middle."""
    height = (values - values.min()) / np.ptp(values)
    if not np.mean(np.abs(height - 0.5) > 0.5 - _LEVEL_WIDTH) > _ON_A_LEVEL:
        return False
    periods = np.diff(np.flatnonzero((height[:-1] < 0.5) & (height[1:] >= 0.5)))
    if len(periods) < _FEWEST_PULSES - 1:
        return False
    # The periods are whole samples, so they may differ by one.
    return bool(np.median((np.abs(np.diff(periods)) - 1) / periods[1:]) < _STEADINESS)
