"""Settles the shaft's speed within what the user states, before any fault is looked for."""

import enum
import math
from collections.abc import Sequence
from typing import NamedTuple

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.combs import LOWEST_FAULT_ORDER
from bearing_jax.diagnosis.shaft import ShaftComb, shaft_combs
from bearing_jax.diagnosis.spectra import Spectra

_MEASURED_SLACK = 0.002
"""Added to any tolerance: a logger's clock and a reading's last digit are not exact."""
_WIDE_RANGE = 2.5
_TIE = 0.9
"""A second speed with this share of the best one's support leaves the speed in doubt."""
_OTHER_SPEEDS = (0.4, 2.5)
"""Where a wrongly stated speed is looked for, as multiples of it."""


class SpeedSource(enum.Enum):
    TACHOMETER = "tachometer"
    SIGNAL = "signal"
    STATED = "stated"
    """The user measured it, and the signal neither shows nor denies it."""
    UNSETTLED = "unsettled"
    """The speed used is the nameplate's, or a guess."""


class Speed(NamedTuple):
    rpm: float
    """The mean over the recording."""
    source: SpeedSource
    lowest: float
    highest: float
    is_guess: bool = False
    """Whether nothing but a range stands behind an unsettled speed."""
    rival: float | None = None
    """Another speed that the shaft's lines show better, or as well."""
    is_shown: bool = False
    """Whether the shaft's lines are there."""
    is_searched: bool = False
    """Whether it was picked from a wide range, where a fault's comb can pass for the shaft's."""


class Statement(NamedTuple):
    """What is known of the mean speed beforehand, in Hz."""

    lowest: float
    highest: float
    likeliest: float | None
    source: SpeedSource
    """Of the likeliest."""

    @property
    def middle(self) -> float:
        return self.likeliest or math.sqrt(self.lowest * self.highest)


def stated(recording: Recording) -> Statement:
    if recording.rpm is None:
        lowest, highest = recording.rpm_range or limits.ANY_RPM
        return Statement(lowest / 60, highest / 60, None, SpeedSource.UNSETTLED)
    if recording.rpm_tolerance is None:
        return about(recording.rpm / 60, limits.NAMEPLATE_ERROR, SpeedSource.UNSETTLED)
    error = min(recording.rpm_tolerance / 100 + _MEASURED_SLACK, 0.9)
    is_close = error < limits.SLIP["inner"][1]
    return about(
        recording.rpm / 60, error, SpeedSource.STATED if is_close else SpeedSource.UNSETTLED
    )


def about(hertz: float, error: float, source: SpeedSource) -> Statement:
    return Statement(hertz * (1 - error), hertz * (1 + error), hertz, source)


def settle(channels: Sequence[Spectra], known: Statement) -> Speed:
    combs, is_shown = shaft_combs(channels, known.lowest, known.highest), False
    if known.likeliest is None:
        return _from_range(combs, known)
    likeliest = known.likeliest

    def distance(comb: ShaftComb) -> float:
        return abs(comb.hertz / likeliest - 1)

    def weighed(comb: ShaftComb) -> float:
        return comb.support * math.exp(-((distance(comb) / limits.NAMEPLATE_ERROR) ** 2) / 2)

    if known.source is SpeedSource.TACHOMETER:
        # It may sit on the motor, across a belt. Only a shaft that is plainly elsewhere moves it.
        if any(
            distance(each) < _MEASURED_SLACK and each.support > limits.SHAFT_SEEN for each in combs
        ):
            combs, is_shown = [], True
        combs = [each for each in combs if each.support > limits.SHAFT_PLAIN]
    best = max(combs, key=weighed, default=None)
    if best and best.support > limits.SHAFT_SEEN * (
        1 + 2 * distance(best) / limits.NAMEPLATE_ERROR
    ):
        hertz, source, support = best.hertz, SpeedSource.SIGNAL, best.support
    else:
        hertz, source, support = likeliest, known.source, 0.0
    is_checked = known.source is not SpeedSource.TACHOMETER and support < limits.SHAFT_PLAIN
    rival = _denial(channels, hertz, support) if is_checked else None
    return Speed(
        60 * hertz, source, 60 * hertz, 60 * hertz, rival=rival, is_shown=is_shown or support > 0
    )


def _denial(channels: Sequence[Spectra], hertz: float, support: float) -> float | None:
    """The rpm of a shaft that shows far better than the stated one. A belt's impacts are none."""
    for other in shaft_combs(channels, *(hertz * each for each in _OTHER_SPEEDS))[:1]:
        multiple = other.hertz / hertz
        # A motor's supply runs a little off a multiple of its speed.
        is_harmonic = abs(multiple - round(multiple)) < limits.MOTOR_SLIP * multiple
        is_plain = other.support > max(limits.SHAFT_PLAIN, 2 * support)
        if is_plain and not is_harmonic and (other.splits_lines or not other.is_impacts):
            return 60 * other.hertz
    return None


def _from_range(combs: list[ShaftComb], known: Statement) -> Speed:
    if not combs or combs[0].support < 2 * limits.SHAFT_SEEN:
        rpm = 60 * known.middle
        return Speed(rpm, SpeedSource.UNSETTLED, rpm, rpm, is_guess=True)

    best, *others = [each for each in combs if not _may_be_a_fault(each, combs)]
    rival = next((60 * each.hertz for each in others if each.support > _TIE * best.support), None)
    rpm = 60 * best.hertz
    is_searched = known.highest > _WIDE_RANGE * known.lowest
    return Speed(
        rpm, SpeedSource.SIGNAL, rpm, rpm, rival=rival, is_shown=True, is_searched=is_searched
    )


def _may_be_a_fault(comb: ShaftComb, combs: list[ShaftComb]) -> bool:
    """Impacts make the clearest comb of all. They are no shaft if a slower one could carry them."""

    def carries(shaft: ShaftComb) -> bool:
        order = comb.hertz / shaft.hertz
        is_geared = abs(2 * order / max(round(2 * order), 1) - 1) < limits.IN_STEP
        return order > LOWEST_FAULT_ORDER and not is_geared and shaft.support > comb.support / 3

    return comb.is_impacts and not comb.splits_lines and any(map(carries, combs))
