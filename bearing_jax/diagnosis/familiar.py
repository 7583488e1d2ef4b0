"""What a network was trained on, in brief, so that it can tell when a recording is unlike that."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.dsp.profile import Profile, profile, shape_distance
from bearing_jax.physics.bearings import Bearing
from bearing_jax.physics.kinematics import FaultOrders

_KEPT_PER_LABEL = 100
_UNLABELLED = ""
Familiar = dict[str, list[dict[str, Any]]]
"""By label: each `Known`, as JSON."""
_Rpm = Annotated[float, msgspec.Meta(ge=1, le=1e7)]
_Order = Annotated[float, msgspec.Meta(gt=0, le=1e4)]


@dataclasses.dataclass(frozen=True)
class Known(Profile):
    """A training recording's profile, and the facts that were stated for it."""

    rpm: tuple[_Rpm, _Rpm] | None = None
    """The range in which its speed lay."""
    bearings: tuple[tuple[str, tuple[_Order, _Order, _Order, _Order] | None], ...] = ()


class Resemblance(NamedTuple):
    """Distances in dB to the nearest training recording."""

    to_class: float
    to_unlabelled: float
    to_other_class: float

    @property
    def to_any(self) -> float:
        return min(self)


def summarise(labelled: Iterable[Recording], unlabelled: Iterable[Recording]) -> Familiar:
    """Profiles by label, as JSON. The labels of the `unlabelled` recordings are not read."""
    groups: dict[str, list[Recording]] = {_UNLABELLED: list(unlabelled)}
    for recording in labelled:
        groups.setdefault(recording.label or _UNLABELLED, []).append(recording)
    return {label: [_as_json(each) for each in _spread(group)] for label, group in groups.items()}


def resemblance(familiar: Familiar, seen: Profile, name: str) -> Resemblance:
    nearest = {
        label: min((_distance(seen, Known(**each)) for each in profiles), default=math.inf)
        for label, profiles in familiar.items()
    }
    to_class, to_unlabelled = nearest.pop(name, math.inf), nearest.pop(_UNLABELLED)
    return Resemblance(to_class, to_unlabelled, min(nearest.values(), default=math.inf))


def with_known_facts(familiar: Familiar | None, recording: Recording) -> Recording:
    """With the speeds and the bearings of the training recordings, where it has none of its own."""
    known = [Known(**each) for profiles in (familiar or {}).values() for each in profiles]
    speeds = [each.rpm for each in known if each.rpm]
    has_speed = recording.rpm is not None or recording.rpm_range or recording.tachometer
    if speeds and not has_speed:
        lowest, highest = float(np.min(speeds)), float(np.max(speeds))
        recording = dataclasses.replace(recording, rpm_range=(lowest, highest))
    bearings = {
        FaultOrders(*orders) if orders else name: Bearing(name, orders and FaultOrders(*orders))
        for each in known
        for name, orders in each.bearings
    }
    if 0 < len(bearings) <= limits.MOST_BEARINGS and not recording.bearings:
        recording = recording.with_bearings(bearings.values())
    return recording


def most_familiar(familiar: Familiar | None, seen: Sequence[Profile]) -> int:
    """Which of several channels is most like a training recording."""
    if familiar is None or len(seen) == 1:
        return 0
    known = [Known(**each) for profiles in familiar.values() for each in profiles]
    return int(np.argmin([min(shape_distance(one, each) for each in known) for one in seen]))


def _distance(seen: Profile, known: Profile) -> float:
    if seen.lifeless and seen.lifeless != known.lifeless:
        return math.inf
    # Noise of the same colour as a fault's impacts is not that fault.
    if known.impulsiveness > limits.SHARP_PROFILE and seen.impulsiveness < limits.DULL_PROFILE:
        return math.inf
    return shape_distance(seen, known)


def _spread(group: Sequence[Recording]) -> list[Recording]:
    kept = np.linspace(0, len(group) - 1, min(len(group), _KEPT_PER_LABEL))
    return [group[index] for index in kept.round().astype(int)]


def _as_json(recording: Recording) -> dict[str, Any]:
    seen = profile(recording.signal, recording.sample_rate, recording.rpm)
    rpm = recording.rpm_range and list(recording.rpm_range)
    if recording.rpm:
        rpm = [recording.rpm * (1 + side * limits.NAMEPLATE_ERROR) for side in (-1, 1)]
    return dataclasses.asdict(seen) | {
        "levels": list(seen.levels),
        "rpm": rpm and [max(float(each), 1.0) for each in rpm],
        "bearings": [[name, of and list(map(float, of))] for name, of in recording.bearings],
    }
