"""Settles the shaft's speed within what the user states, before any fault is looked for."""

import enum
import math
from collections.abc import Sequence
from typing import NamedTuple

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.shaft import ShaftComb, is_hum, shaft_combs
from bearing_jax.diagnosis.spectra import Spectra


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
    is_steady: bool = False
    """Whether the shaft's lines prove that it did not change."""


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
    error = min(recording.rpm_tolerance / 100 + limits.MEASURED_SLACK, 0.9)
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
            distance(each) < limits.MEASURED_SLACK and each.support > limits.SHAFT_SEEN
            for each in combs
        ):
            combs, is_shown = [], True
        combs = [each for each in combs if each.support > limits.SHAFT_PLAIN]
    best = max(combs, key=weighed, default=None)
    if best and best.support > limits.SHAFT_SEEN * (
        1 + 2 * distance(best) / limits.NAMEPLATE_ERROR
    ):
        hertz, source, support = best.hertz, SpeedSource.SIGNAL, best.support
    else:
        best, hertz, source, support = None, likeliest, known.source, 0.0
    is_checked = known.source is not SpeedSource.TACHOMETER and support < limits.SHAFT_PLAIN
    rival = _denial(channels, hertz, best) if is_checked else None
    return Speed(
        60 * hertz, source, 60 * hertz, 60 * hertz, rival=rival, is_shown=is_shown or support > 0
    )


def _denial(channels: Sequence[Spectra], hertz: float, own: ShaftComb | None) -> float | None:
    """The rpm of a shaft that shows far better than the stated one. A belt's impacts are none."""
    support, has_tone = (own.support, own.has_tone) if own else (0.0, False)
    for other in shaft_combs(channels, *(hertz * each for each in limits.OTHER_SPEEDS)):
        multiple = other.hertz / hertz
        # A motor's supply runs a little off a multiple of its speed.
        is_harmonic = abs(multiple - round(multiple)) < limits.MOTOR_SLIP * multiple
        if is_harmonic or is_hum(other.hertz, channels[0].lines.resolution):
            continue
        # A belt or a rub has a tone too, but is far slower than a shaft that shows beside it.
        is_a_belt = own is not None and multiple < limits.FASTEST_BELT
        has_shafts_tone = other.has_tone and multiple < 1 and not is_a_belt
        enough = limits.SHAFT_BY_TONE if has_shafts_tone and not has_tone else limits.SHAFT_PLAIN
        is_plain = other.support > max(enough, limits.FAR_BETTER * support)
        is_shaft = other.splits_lines or not other.is_impacts or has_shafts_tone
        return 60 * other.hertz if is_plain and is_shaft else None
    return None


def _from_range(combs: list[ShaftComb], known: Statement) -> Speed:
    if not combs or combs[0].support < limits.SHAFT_FOUND:
        rpm = 60 * known.middle
        return Speed(rpm, SpeedSource.UNSETTLED, rpm, rpm, is_guess=True)

    best, *others = [each for each in combs if not _may_be_a_fault(each, combs)]
    rival = next(
        (60 * each.hertz for each in others if each.support > limits.TIE * best.support), None
    )
    rpm = 60 * best.hertz
    is_searched = known.highest > limits.WIDE_RANGE * known.lowest
    return Speed(
        rpm, SpeedSource.SIGNAL, rpm, rpm, rival=rival, is_shown=True, is_searched=is_searched
    )


def _may_be_a_fault(comb: ShaftComb, combs: list[ShaftComb]) -> bool:
    """Impacts make the clearest comb of all. They are no shaft if a slower one could carry them."""

    def carries(shaft: ShaftComb) -> bool:
        order = comb.hertz / shaft.hertz
        is_geared = abs(2 * order / max(round(2 * order), 1) - 1) < limits.IN_STEP
        is_shown = shaft.support > limits.CARRIER * comb.support
        return order > limits.LOWEST_FAULT_ORDER and not is_geared and is_shown

    return comb.is_impacts and not comb.splits_lines and any(map(carries, combs))
