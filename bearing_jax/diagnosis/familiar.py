"""What a network was trained on, in brief, so that it can tell when a recording is unlike that."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.dsp.profile import Profile, profile, shape_distance

_KEPT_PER_LABEL = 100
_UNLABELLED = ""
Familiar = dict[str, list[dict[str, Any]]]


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
        label: min((_distance(seen, Profile(**each)) for each in profiles), default=math.inf)
        for label, profiles in familiar.items()
    }
    to_class, to_unlabelled = nearest.pop(name, math.inf), nearest.pop(_UNLABELLED)
    return Resemblance(to_class, to_unlabelled, min(nearest.values(), default=math.inf))


def most_familiar(familiar: Familiar | None, seen: Sequence[Profile]) -> int:
    """Which of several channels is most like a training recording."""
    if familiar is None or len(seen) == 1:
        return 0
    known = [Profile(**each) for profiles in familiar.values() for each in profiles]
    return int(np.argmin([min(shape_distance(one, each) for each in known) for one in seen]))


def _distance(seen: Profile, known: Profile) -> float:
    if seen.lifeless and seen.lifeless != known.lifeless:
        return math.inf
    # Noise of the same colour as a fault's impacts is not that fault.
    if known.impulsiveness > 1.5 and seen.impulsiveness < 0.2:
        return math.inf
    return shape_distance(seen, known)


def _spread(group: Sequence[Recording]) -> list[Recording]:
    kept = np.linspace(0, len(group) - 1, min(len(group), _KEPT_PER_LABEL))
    return [group[index] for index in kept.round().astype(int)]


def _as_json(recording: Recording) -> dict[str, Any]:
    seen = profile(recording.signal, recording.sample_rate, recording.rpm)
    return dataclasses.asdict(seen) | {"levels": list(seen.levels)}
