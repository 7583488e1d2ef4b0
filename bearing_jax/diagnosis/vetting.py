"""Which of the recordings offered as a baseline may serve as one."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bearing_jax.data.names import conditions_in, is_healthy
from bearing_jax.data.recording import UNCERTAIN, Recording
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.measurement import Measurement
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.errors import InputError
from bearing_jax.physics.kinematics import FAULTS

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model


class Candidate(NamedTuple):
    name: str
    samples: bytes
    """Their digest, by which a copy under another name is known too."""
    seen: Measurement
    fault: str | None
    """What it shows when judged by itself. As a baseline it would hide that."""


def vet(model: "Model | None", recording: Recording) -> Candidate:
    if conditions_in(recording.label or "").intersection(FAULTS):
        raise InputError(
            f"{recording.name}: it is labelled {recording.label}, so it cannot be a baseline. "
            "Give --baseline only healthy recordings."
        )
    found = judge(model, recording)
    verdict = found.verdict
    if found.measurement is None:
        raise InputError(f"{recording.name}: it cannot be a baseline: {verdict.reasons[0]}.")
    is_named = verdict.verdict != UNCERTAIN and not is_healthy(verdict.verdict)
    seen = next((each.fault for each in verdict.faults), None)
    fault = verdict.verdict if is_named else seen
    return Candidate(recording.name, _digest(recording), found.measurement, fault)


def choose(
    recording: Recording, candidates: Sequence[Candidate]
) -> tuple[list[Measurement], list[Reason]]:
    """Those of its own point's candidates that serve it, and why the others do not."""
    if not candidates:
        return [], [because(Why.NO_OWN_BASELINE)]
    samples, used, notes = _digest(recording), [], []
    for each in candidates:
        if each.samples == samples:
            notes.append(because(Why.BASELINE_IS_ITSELF, name=each.name))
        elif each.fault:
            notes.append(because(Why.BASELINE_IS_FAULTY, name=each.name, shown=each.fault))
        else:
            used.append(each.seen)
    return used, notes


def _digest(recording: Recording) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(recording.signal, np.float32).data).digest()
