"""Compares a recording with healthy ones of the same machine. Only here does level count."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.explanation import Explanation, Family
from bearing_jax.diagnosis.measurement import ChannelMeasurement, Measurement
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.dsp.envelopes import Band
from bearing_jax.dsp.lines import pick
from bearing_jax.dsp.profile import CENTRES, Profile, level_changes, shape_distance


@dataclass(frozen=True)
class Comparison:
    nearest: Measurement
    changes: tuple[Reason, ...]
    new_families: tuple[Family, ...]
    """Those that no baseline has, or only much shallower."""
    rise: float
    """In dB, of the band that rose most."""


def compare(
    new: Measurement, explained: Explanation, baseline: Sequence[Measurement]
) -> Comparison:
    """With the healthy recording that it differs from least."""

    def difference(old: Measurement) -> tuple[int, float]:
        return len(_all_changes(new, old)), float(np.abs(_level_changes(new, old)).mean())

    old = min(baseline, key=difference)
    families = dict.fromkeys((*explained.families, *explained.candidates))
    grown = tuple(f for f in families if not any(_has(each, f) for each in baseline))
    return Comparison(old, _all_changes(new, old), grown, float(_level_changes(new, old).max()))


def has_roughened(new: Profile, old: Profile, times_as_fast: float) -> bool:
    """Whether a band has risen and changed the spectrum's shape, as no change of gain does."""
    rise, _, reshaping = _allowed(math.log2(times_as_fast))
    return level_changes(new, old).max() > rise and shape_distance(new, old) > reshaping


def _allowed(octaves: float) -> tuple[float, float, float]:
    """The rise, the fall and the change of shape in dB, for a machine that runs so much faster."""
    return (
        limits.MAX_RISE_DB + limits.LEVEL_DB_PER_OCTAVE * max(octaves, 0),
        limits.MAX_FALL_DB + limits.LEVEL_DB_PER_OCTAVE * max(-octaves, 0),
        limits.MAX_RESHAPING_DB + limits.SHAPE_DB_PER_OCTAVE * abs(octaves),
    )


def _pairs(new: Measurement, old: Measurement) -> list[tuple[Profile, Profile]]:
    """Channels by name, or by their place where no name is shared."""
    before = {each.name: each for each in old.channels}
    pairs: list[tuple[ChannelMeasurement, ChannelMeasurement]]
    pairs = [(each, before[each.name]) for each in new.channels if each.name in before]
    pairs = pairs or list(zip(new.channels, old.channels, strict=False))
    return [(now.profile, then.profile) for now, then in pairs]


def _level_changes(new: Measurement, old: Measurement) -> np.ndarray:
    return np.concatenate([level_changes(*pair) for pair in _pairs(new, old)])


def _all_changes(new: Measurement, old: Measurement) -> tuple[Reason, ...]:
    is_known = not (new.speed.is_guess or old.speed.is_guess)
    octaves = math.log2(new.speed.rpm / old.speed.rpm) if is_known else 0.0
    return tuple(each for pair in _pairs(new, old) for each in _changes(*pair, octaves))


def _changes(new: Profile, old: Profile, octaves: float) -> Iterator[Reason]:
    rise, fall, reshaping = _allowed(octaves)
    levels = level_changes(new, old)
    total, typical = new.total - old.total, float(np.median(levels))
    if levels.max() > rise:
        where = float(CENTRES[levels.argmax()])
        yield because(Why.LOUDER_BAND, hertz=where, decibels=float(levels.max()))
    elif total > rise and len(new.levels) == len(old.levels):
        yield because(Why.LOUDER, decibels=total)
    elif -typical > fall:
        yield because(Why.QUIETER, decibels=-typical)
    elif shape_distance(new, old) > reshaping:
        yield because(Why.RESHAPED)
    if (sharper := new.impulsiveness - old.impulsiveness) > limits.MAX_SHARPENING:
        yield because(Why.SHARPER, times=math.exp(sharper))


def _has(old: Measurement, family: Family) -> bool:
    """At the same order, or at the same frequency, where the mains would put it at any speed."""
    spectra = old.channel(family.channel).spectra
    lines = spectra.lines
    depth = lines.amplitude[:, spectra.nearest(Band(family.view, *family.band))]
    hertz = np.outer([family.order * old.speed.rpm / 60, family.hertz], [1, 2, 3])
    found = lines.strongest(hertz, depth, lines.reach(hertz) + limits.SAME_RATE * hertz)
    return bool(family.depth <= limits.MAX_LINE_GROWTH * pick(depth, found).mean(1).max())
