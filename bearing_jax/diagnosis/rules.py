"""The rules of a verdict, in order. The first that applies decides; `limits.py` has their numbers.

Each rule takes a `Case` and yields its reasons, or nothing if it does not apply.
"""

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bearing_jax.data.recording import UNCERTAIN, UNUSABLE
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.baseline import Comparison
from bearing_jax.diagnosis.bundled import CLASSES, class_probabilities
from bearing_jax.diagnosis.combs import Cause
from bearing_jax.diagnosis.explanation import Explanation, Family
from bearing_jax.diagnosis.measurement import Measurement
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.diagnosis.speed import SpeedSource
from bearing_jax.diagnosis.verdict import NORMAL
from bearing_jax.dsp.envelopes import View
from bearing_jax.dsp.profile import Lifeless
from bearing_jax.physics.kinematics import FAULTS

Reasons = Iterator[Reason]


@dataclass(frozen=True)
class Case:
    measurement: Measurement
    explanation: Explanation
    comparison: Comparison | None = None
    lacks_a_channel: bool = False

    @property
    def faults(self) -> list[Family]:
        return [each for each in self.explanation.candidates if each.probability >= limits.NAMED]

    def new(self, families: Iterable[Family]) -> list[Family]:
        """Without those that the machine had when it was healthy, unless it has changed since."""
        compared = self.comparison
        if compared is None or compared.changes:
            return list(families)
        return [each for each in families if each in compared.new_families]

    def impacts(self, *causes: Cause) -> list[Family]:
        families = self.explanation.families
        return self.new(each for each in families if each.is_impacts and each.cause in causes)

    def is_all(self, *kinds: Lifeless) -> bool:
        return all(each.profile.lifeless in kinds for each in self.measurement.channels)


class Outcome(enum.Enum):
    UNUSABLE = enum.auto()
    FAULT = enum.auto()
    DOUBT = enum.auto()
    """Something is there that may be a fault."""
    BLIND = enum.auto()
    """Nothing is there, but this recording could not have shown it."""
    NORMAL = enum.auto()


class Decision(NamedTuple):
    name: str
    outcome: Outcome
    reasons: list[Reason]
    """Those of the deciding rule are first."""
    probabilities: dict[str, float]


def _pure_tone(case: Case) -> Reasons:
    if case.is_all(Lifeless.PURE_TONE):
        yield because(Why.PURE_TONE)


def _no_machine(case: Case) -> Reasons:
    if case.is_all(Lifeless.NOISE, Lifeless.HUM) and not case.faults:
        yield because(Why.PLAIN_NOISE if case.is_all(Lifeless.NOISE) else Why.PLAIN_HUM)


def _no_speed(case: Case) -> Reasons:
    speed = case.measurement.speed
    if speed.is_guess:
        yield because(Why.NO_SPEED)
        impacts = [each for each in case.explanation.families if each.is_impacts]
        yield from (_about(Why.IMPACTS_IN_HERTZ, each) for each in impacts[:1])
    elif speed.rival:
        yield because(Why.OTHER_SPEED, rpm=speed.rpm, rival=speed.rival)


def _fault(case: Case) -> Reasons:
    return (_about(Why.FAULT, each) for each in case.faults)


def _slow_impacts(case: Case) -> Reasons:
    return (
        _about(Why.SLOW_IMPACTS, each) for each in case.impacts(Cause.LOWER_COMB, Cause.GEARS)[:1]
    )


def _faint_fault(case: Case) -> Reasons:
    for each in case.new(case.explanation.candidates):
        if limits.SUSPECTED < each.probability < limits.NAMED:
            lacks_geometry = not each.expected and each.is_impacts
            yield _about(Why.NO_GEOMETRY if lacks_geometry else Why.FAINT_FAULT, each)


def _scattered_lines(case: Case) -> Reasons:
    found = [c for c in case.new(case.explanation.candidates) if c.scattered > limits.SCATTERED]
    return (because(Why.SCATTERED_LINES, channel=each.channel) for each in found[:1])


def _hidden_fault(case: Case) -> Reasons:
    hiding = [each for each in case.impacts(Cause.SHAFT, Cause.MAINS) if each.fault]
    return (_about(Why.HIDDEN_FAULT, each) for each in hiding[:1])


def _other_impacts(case: Case) -> Reasons:
    found = case.impacts(Cause.UNEXPLAINED)
    if case.measurement.speed.source is SpeedSource.UNSETTLED:
        # At the true speed, any clear comb may be a fault's.
        families = case.new(case.explanation.families)
        found += [each for each in families if each.cause is Cause.UNEXPLAINED and each.is_clear]
    return (_about(Why.OTHER_IMPACTS, each) for each in found[:1])


def _impacts_taken_for_the_shaft(case: Case) -> Reasons:
    if case.measurement.speed.is_searched:
        yield from (_about(Why.SHAFT_IMPACTS, each) for each in case.impacts(Cause.SHAFT)[:1])


def _irregular_impacts(case: Case) -> Reasons:
    if case.comparison and not case.comparison.changes:
        return
    for channel in case.measurement.channels:
        families = [each for each in case.explanation.families if each.channel == channel.name]
        periodic = sum(each.weight for each in families if _accounts_for_impacts(each))
        if channel.spectra.kurtosis[View.RANDOM] > limits.IMPULSIVE + limits.EXPLAINED * periodic:
            yield because(Why.IRREGULAR_IMPACTS, channel=channel.name)
            return


def _accounts_for_impacts(family: Family) -> bool:
    """Most machines swell once a turn, without any impacts."""
    is_deep = family.is_impacts or (family.weight > limits.BROAD and family.order > 1)
    return is_deep and (family.is_impacts or family.cause in (Cause.SHAFT, Cause.MAINS))


def _passing_impacts(case: Case) -> Reasons:
    """A fault that comes and goes is shallow in the mean."""
    for channel in case.measurement.channels:
        peaks = channel.spectra.peaks
        if peaks.max() > limits.BUSY + limits.BUSIER * np.median(peaks):
            yield because(Why.PASSING_IMPACTS, channel=channel.name)
            return


def _blurred(case: Case) -> Reasons:
    if case.measurement.is_blurred:
        yield because(Why.BLURRED)


def _drowned(case: Case) -> Reasons:
    """Impacts that come several times a turn make every other comb shallow."""
    has_comb = any(each.is_clear for each in case.new(case.explanation.candidates))
    found = [
        each
        for each in case.impacts(Cause.SHAFT, Cause.MAINS)
        if each.order > limits.LOWEST_FAULT_ORDER and (has_comb or each.weight > limits.DEEP)
    ]
    if found and not any(_hidden_fault(case)):
        yield _about(Why.DROWNED, found[0])


def _dead_channel(case: Case) -> Reasons:
    if case.lacks_a_channel:
        yield because(Why.DEAD_CHANNEL)


def _changed(case: Case) -> Reasons:
    yield from case.comparison.changes if case.comparison else ()


def _lone_tone(case: Case) -> Reasons:
    if case.is_all(Lifeless.TONE, Lifeless.NOISE, Lifeless.HUM):
        yield because(Why.LONE_TONE)


def _narrow_band(case: Case) -> Reasons:
    channels = case.measurement.channels
    filled = max(each.filled_hz for each in channels)
    if filled < limits.BAND_FOR_NORMAL_HZ:
        yield because(Why.NARROW_BAND, filled=filled)
    elif round(corner := max(each.unfiltered_hz for each in channels), -1) < limits.UNFILTERED_HZ:
        yield because(Why.FILTERED, corner=corner)


def _few_turns(case: Case) -> Reasons:
    measured = case.measurement
    if measured.revolutions < limits.TURNS_FOR_NORMAL:
        needed = limits.rounded_up(limits.TURNS_FOR_NORMAL * 60 / measured.speed.rpm)
        yield because(Why.FEW_TURNS, seconds=measured.seconds, needed=needed)


def _nothing_seen(case: Case) -> Reasons:
    yield because(Why.NO_FAULT_SEEN)
    if case.comparison:
        yield because(Why.LIKE_BASELINE)


RULES: tuple[tuple[Callable[[Case], Reasons], Outcome], ...] = (
    (_pure_tone, Outcome.BLIND),
    (_no_machine, Outcome.UNUSABLE),
    (_no_speed, Outcome.BLIND),
    (_fault, Outcome.FAULT),
    (_slow_impacts, Outcome.DOUBT),
    (_hidden_fault, Outcome.DOUBT),
    (_faint_fault, Outcome.DOUBT),
    (_scattered_lines, Outcome.DOUBT),
    (_other_impacts, Outcome.DOUBT),
    (_impacts_taken_for_the_shaft, Outcome.DOUBT),
    (_irregular_impacts, Outcome.DOUBT),
    (_passing_impacts, Outcome.DOUBT),
    (_blurred, Outcome.DOUBT),
    (_changed, Outcome.DOUBT),
    (_lone_tone, Outcome.BLIND),
    (_drowned, Outcome.BLIND),
    (_dead_channel, Outcome.BLIND),
    (_narrow_band, Outcome.BLIND),
    (_few_turns, Outcome.BLIND),
    (_nothing_seen, Outcome.NORMAL),
)


def decide(case: Case) -> Decision:
    applying = [(outcome, reasons) for rule, outcome in RULES if (reasons := list(rule(case)))]
    outcome, reasons = applying[0]
    if outcome is Outcome.FAULT:
        name = str(case.faults[0].fault)
        reasons += [*_faint_fault(case), *_changed(case)]
    elif outcome is Outcome.NORMAL:
        name = NORMAL
    else:
        name = UNUSABLE if outcome is Outcome.UNUSABLE else UNCERTAIN
        if reasons[0].why not in (Why.NO_SPEED, Why.OTHER_SPEED) and name == UNCERTAIN:
            reasons = [each for _, more in applying[:-1] for each in more]
    return Decision(
        name, outcome, reasons + _left_over(case, reasons), _probabilities(case, outcome)
    )


def _left_over(case: Case, given: list[Reason]) -> list[Reason]:
    """The deepest families that no reason mentions, but for the shaft's mere swell."""
    if case.measurement.speed.is_guess:
        return []
    mentioned = [each.details.get("order", 0) for each in given]
    families = [
        each
        for each in case.explanation.families
        if each.weight > limits.BROAD
        and each.cause is not Cause.BEARING
        and (each.cause is not Cause.SHAFT or each.is_impacts)
        and all(abs(order / each.order - 1) > limits.IN_STEP for order in mentioned)
    ]
    return [_about(Why.LEFT_OVER, each) for each in families[:2]]


def _probabilities(case: Case, outcome: Outcome) -> dict[str, float]:
    speed = case.measurement.speed
    found = () if speed.is_guess or speed.rival else case.explanation.candidates
    faults = [max((c.confidence for c in found if c.fault == each), default=0) for each in FAULTS]
    if outcome is Outcome.FAULT:  # Of two that are sure, the verdict's is the deeper.
        first = FAULTS.index(str(found[0].fault))
        faults = [p if at == first else min(p, faults[first] - 1e-9) for at, p in enumerate(faults)]
    unseen = limits.UNSEEN if outcome is Outcome.NORMAL else limits.UNSEEN_IN_DOUBT
    return dict(zip(CLASSES, class_probabilities(np.array(faults), unseen).tolist(), strict=True))


def _about(why: Why, family: Family) -> Reason:
    names = ("order", "hertz", "depth", "channel", "fault", "bearing", "expected")
    return because(why, cause=family.cause.value, **{name: getattr(family, name) for name in names})
