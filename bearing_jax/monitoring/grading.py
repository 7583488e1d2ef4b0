"""What one recording says against its point's reference. Every limit of `monitor` is here."""

import math
import statistics
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from msgspec import Struct

from bearing_jax.monitoring import reference
from bearing_jax.monitoring.reading import ANY_IMPACTS, Reading, Vitals

WATCH_DB = 6.0
"""In any octave band: twice the amplitude."""
ALARM_DB = 12.0
"""Four times the amplitude."""

_SCATTERS = 3.0
"""A point that varies by itself, as with load, must rise by this many of its own scatters."""
_MOST_WIDENING_DB = 6.0
_HOLD_DB = 3.0
"""A limit that has been passed is lowered by this, so that a level beside it does not flap."""
_ALIKE_DB = 3.0
_STOPPED_DB = 12.0
"""A fall of the typical band. Wear never makes a machine so much quieter."""
_DEAFENED_DB = 20.0
"""A fall of the highest band, which a loose sensor no longer passes. Fresh grease takes less."""
_KNOWS_RUNNING = 3
"""Sound recordings, against which a stop can be told."""
_DEPTH_GROWTH = 2.0
_LEAST_DEPTH = 0.05
"""Of a fault's lines. Noise alone gives about half of it in a second."""
_LEAST_ANY_DEPTH = 0.2
"""Fainter impacts are found in one recording of a sound machine, and not in the next."""


class Concern(IntEnum):
    SOUND = 0
    CHANGED = 1
    SERIOUS = 2


class Rise(Struct, frozen=True):
    """Of the band that stands furthest above its limit."""

    db: float
    hertz: float | None
    """None if every band rose alike."""
    channel: str
    concern: Concern


class Growth(Struct, frozen=True):
    """Of the lines of a fault, or of `ANY_IMPACTS`."""

    kind: str
    depth: float
    usual: float


class Silence(Struct, frozen=True):
    """A channel that has died or fallen away: the machine has stopped, or its sensor failed."""

    channel: str
    fall_db: float | None
    """None if it has no signal at all."""
    is_deaf: bool = False
    """Whether only its highest band fell so far."""


class Grade(Struct, frozen=True):
    concern: Concern = Concern.SOUND
    fault: str | None = None
    rise: Rise | None = None
    """None without a reference."""
    growth: Growth | None = None
    silence: Silence | None = None
    could_see_lines: bool = False
    """Whether a bearing fault that was named before would have shown."""

    @property
    def is_unchanged(self) -> bool:
        """Whatever its zone."""
        has_risen = self.rise is not None and self.rise.concern > Concern.SOUND
        return not (self.fault or self.growth or has_risen)


_ZONE_CONCERNS = {"C": Concern.CHANGED, "D": Concern.SERIOUS}


def grade(reading: Reading, peers: Sequence[Vitals], is_ready: bool, held: Concern) -> Grade:
    """`peers` are the sound recordings to compare with, and `held` the point's concern so far."""
    vitals = reading.vitals
    found = reference.departures(vitals, peers) if is_ready or len(peers) >= _KNOWS_RUNNING else []
    usual = reference.usual_depths(peers) if is_ready and vitals.depths else {}
    silence = _silence(vitals, found, peers) if found else None
    # In what is left when a machine stops, a neighbour's lines stand out.
    if silence and silence.fall_db and len(vitals.channels) == 1:
        return Grade(silence=silence)
    rise = _rise(found, held) if is_ready and found else None
    growth = None if silence else _growth(reading, usual)
    grown_fault = growth.kind if growth and growth.kind != ANY_IMPACTS else None
    fault = reading.fault or grown_fault
    zone = reading.severity.zone if reading.severity else None
    # New impacts that also raise the level are damage, though nothing tells to which part.
    is_damaged = fault or (growth and rise and rise.concern)
    concern = max(
        Concern.SERIOUS if is_damaged else Concern.CHANGED if growth else Concern.SOUND,
        rise.concern if rise else Concern.SOUND,
        _ZONE_CONCERNS.get(zone or "", Concern.SOUND),
    )
    could_see_lines = reading.is_clean or any(
        kind in usual for kind in vitals.depths if kind != ANY_IMPACTS
    )
    return Grade(concern, fault, rise, growth, silence, could_see_lines)


def _silence(
    vitals: Vitals, found: Sequence[reference.Departure], peers: Sequence[Vitals]
) -> Silence | None:
    allowance = reference.speed_allowance_db(vitals, peers)
    for each in found:
        if (fall := -statistics.median(each.rises.tolist())) > _STOPPED_DB + allowance:
            return Silence(each.channel, fall)
        if (fall := -float(each.rises[-1])) > _DEAFENED_DB + allowance:
            return Silence(each.channel, fall, is_deaf=True)
    known, live = ({each.channel for each in side.channels} for side in (peers[-1], vitals))
    lost = known - live if vitals.asked is None else known.intersection(vitals.asked) - live
    return Silence(min(lost), None) if lost and known & live else None


def _rise(found: Sequence[reference.Departure], held: Concern) -> Rise:
    def counted_rises(each: reference.Departure) -> np.ndarray:
        return each.rises - (_SCATTERS * each.scatter - WATCH_DB).clip(0, _MOST_WIDENING_DB)

    worst, rises = max(((each, counted_rises(each)) for each in found), key=lambda e: e[1].max())
    counted, db = rises.max(), float(worst.rises[rises.argmax()])
    # A tone lifts the bands beside its own too.
    alike = worst.rises >= db - _ALIKE_DB
    hertz = None if alike.all() else float(worst.hertz[alike][worst.levels[alike].argmax()])
    concern = Concern.SOUND
    for level, limit in ((Concern.CHANGED, WATCH_DB), (Concern.SERIOUS, ALARM_DB)):
        if counted >= (limit - _HOLD_DB if held >= level else limit):
            concern = level
    return Rise(round(db, 1), hertz, worst.channel, concern)


def _growth(reading: Reading, usual: dict[str, tuple[float, float]]) -> Growth | None:
    """Any deep comb nearby fills a fault's place, so its lines count only if it is suspected."""
    depths = reading.vitals.depths
    for kind in (*reading.suspects, ANY_IMPACTS):
        level, scatter = usual.get(kind, (math.inf, 0))
        least = _LEAST_ANY_DEPTH if kind == ANY_IMPACTS else _LEAST_DEPTH
        if depths.get(kind, 0) > max(_DEPTH_GROWTH * level, level + _SCATTERS * scatter, least):
            return Growth(kind, depths[kind], level)
    return None
