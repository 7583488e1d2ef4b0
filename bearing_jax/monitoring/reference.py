"""What a point is like when it is sound, and how far a recording departs from that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.dsp.levels import OCTAVES
from bearing_jax.monitoring.reading import Levels, Vitals

ENOUGH = 5
"""Sound recordings make a reference. Their median outvotes a loud start and one knock."""
FULL = 20
"""At one speed. The reference then stops learning, so slow wear cannot drag it along."""

_SAME_SPEED = 1.08
_ENOUGH_AT_SPEED = 2
"""Recordings at the very speed tell more than any number at others, with their allowances."""
_CHANCE_DB = 1.9
"""The scatter of noise in a recording's lowest band. Each band above has twice the bins."""
_DB_PER_OCTAVE = 12.0
"""Of speed. A sound machine's vibration may grow with the square of its speed."""
_SHAFT_ORDERS, _RESONANCE_DB = 10, 10.0
"""At any other speed, one of the shaft's first harmonics may meet a resonance of the structure."""
_STEP_TO_SCATTER = 1.05
"""The standard deviation of normal values, over the median step from one to the next."""


class Departure(NamedTuple):
    """Of one channel."""

    channel: str
    rises: np.ndarray
    """In dB over the reference, for each of `hertz`."""
    scatter: np.ndarray
    """In dB: how much the sound recordings differ among themselves."""
    hertz: np.ndarray
    levels: np.ndarray


def at_speed(sound: Sequence[Vitals], rpm: float | None) -> list[Vitals]:
    """Those whose levels need no allowance for speed."""
    return [each for each in sound if abs(_octaves(each.rpm, rpm)) < math.log2(_SAME_SPEED)]


def peers_of(sound: Sequence[Vitals], rpm: float | None) -> list[Vitals]:
    """The sound recordings at this speed or, if there are too few, the nearest. In time order."""
    if len(same := at_speed(sound, rpm)) >= _ENOUGH_AT_SPEED:
        return same
    nearest = sorted(range(len(sound)), key=lambda at: abs(_octaves(sound[at].rpm, rpm)))
    return [sound[at] for at in sorted(nearest[:ENOUGH])]


def departures(new: Vitals, peers: Sequence[Vitals]) -> list[Departure]:
    """For each channel that the peers have too."""
    found = []
    for place, levels in enumerate(new.channels):
        before = [
            _carried(old, peer.rpm, levels, new.rpm)
            for peer in peers
            if (old := _same_channel(peer, new, place))
        ]
        if not before:
            continue
        history, now = np.array(before), np.array(levels.bands)
        shared = np.isfinite(history).all(0) & np.isfinite(now)
        if shared.any():
            history = history[:, shared]
            rises = now[shared] - _settled(history)
            hertz = np.minimum(OCTAVES[shared], levels.sample_rate / 2)
            variances = (1 + 1 / len(history)) / 2.0 ** np.arange(len(rises))
            scatter = np.maximum(_scatter(history), _CHANCE_DB * np.sqrt(variances))
            found.append(Departure(levels.channel, rises, scatter, hertz, now[shared]))
    return found


def speed_allowance_db(new: Vitals, peers: Sequence[Vitals]) -> float:
    """How far below the reference another speed alone may put it, a higher one included."""
    return _DB_PER_OCTAVE * max(abs(_octaves(peer.rpm, new.rpm)) for peer in peers)


def usual_depths(peers: Sequence[Vitals]) -> dict[str, tuple[float, float]]:
    """For each kind of impact: the level and the scatter of its lines' depth."""
    usual = {}
    for kind in dict.fromkeys(kind for peer in peers for kind in peer.depths):
        history = np.array([[peer.depths[kind]] for peer in peers if kind in peer.depths])
        if 2 * len(history) > len(peers):
            usual[kind] = _settled(history).item(), _scatter(history).item()
    return usual


def _settled(history: np.ndarray) -> np.ndarray:
    """The lower of the earlier and the later half: running in counts, and creeping wear not."""
    half = max(ENOUGH, len(history) // 2)
    return np.minimum(_median(history[:half]), _median(history[-half:]))


def _scatter(history: np.ndarray) -> np.ndarray:
    """From steps between neighbours, which a slow drift does not widen."""
    if len(history) < ENOUGH:
        return np.zeros(history.shape[1])
    return _STEP_TO_SCATTER * _median(np.abs(np.diff(history, axis=0)))


def _median(rows: np.ndarray) -> np.ndarray:
    """NumPy's own takes ten times as long on so few rows."""
    ordered = np.sort(rows, axis=0)
    return (ordered[len(rows) // 2] + ordered[(len(rows) - 1) // 2]) / 2


def _octaves(old_rpm: float | None, new_rpm: float | None) -> float:
    return math.log2(new_rpm / old_rpm) if old_rpm and new_rpm else 0.0


def _same_channel(old: Vitals, new: Vitals, place: int) -> Levels | None:
    """By name or, since some loggers name a channel anew in every file, by place."""
    by_name = {each.channel: each for each in old.channels}
    if any(each.channel in by_name for each in new.channels):
        return by_name.get(new.channels[place].channel)
    return old.channels[place] if len(old.channels) == len(new.channels) else None


def _carried(old: Levels, old_rpm: float | None, new: Levels, rpm: float | None) -> np.ndarray:
    """The most that `old` would read at the speed `rpm`, if it were recorded as `new` was."""
    bands, octaves = np.array(old.bands), _octaves(old_rpm, rpm)
    if old.calibration and new.calibration and old.calibration != new.calibration:
        bands += _to_acceleration_db(*old.calibration) - _to_acceleration_db(*new.calibration)
    if old.sample_rate != new.sample_rate:
        bands[min(old.sample_rate, new.sample_rate) / 4 < OCTAVES] = np.nan  # Cut off differently.
    if not rpm or abs(octaves) < math.log2(_SAME_SPEED):
        return bands
    # Resonances stay where they are, and tones move with the shaft.
    known = np.flatnonzero(np.isfinite(bands))
    if not len(known):
        return bands
    origins = np.stack([known, np.floor(known - octaves), np.ceil(known - octaves)]).astype(int)
    bands[known] = bands[origins.clip(known[0], known[-1])].max(0)
    bands[_SHAFT_ORDERS * rpm / 60 > OCTAVES] += _RESONANCE_DB
    return bands + _DB_PER_OCTAVE * max(octaves, 0)


def _to_acceleration_db(is_velocity: bool, to_si: float) -> np.ndarray:
    return 20 * np.log10(to_si * (2 * np.pi * OCTAVES if is_velocity else np.ones(len(OCTAVES))))
