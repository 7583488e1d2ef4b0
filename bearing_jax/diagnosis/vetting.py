"""Which of the recordings offered as a baseline may serve as one."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bearing_jax.data.names import conditions_in, is_healthy
from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.data.screening import screen
from bearing_jax.diagnosis.baseline import Observation, observe
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.physical import weigh
from bearing_jax.errors import InputError
from bearing_jax.physics.signature import FAULTS

if TYPE_CHECKING:
    from bearing_jax.store.model import Model


class Candidate(NamedTuple):
    name: str
    samples: bytes
    """Their digest, by which a copy under another name is known too."""
    seen: Observation
    fault: str | None
    """What it shows when judged by itself. As a baseline it would hide that."""


def vet(model: "Model | None", recording: Recording) -> Candidate:
    if conditions_in(recording.label or "").intersection(FAULTS):
        raise InputError(
            f"{recording.name}: it is labelled {recording.label}, so it cannot be a baseline. "
            "Give --baseline only healthy recordings."
        )
    if problems := screen(recording).problems:
        raise InputError(f"{recording.name}: it cannot be a baseline: {problems[0]}.")
    seen = observe(recording)
    fault = _fault_by_orders(seen) or (_fault_by_network(model, recording) if model else None)
    return Candidate(recording.name, _digest(recording), seen, fault)


def choose(
    recording: Recording, candidates: Sequence[Candidate]
) -> tuple[list[Observation], tuple[str, ...]]:
    """Those of its own point's candidates that serve it, and why the others do not."""
    if not candidates:
        return [], ("no baseline is used, since none is known to be of this machine",)
    samples, used, notes = _digest(recording), [], []
    for each in candidates:
        if each.samples == samples:
            notes.append(f"the baseline {each.name} is not used: it is this recording")
        elif each.fault:
            notes.append(f"the baseline {each.name} is not used: it shows a fault ({each.fault})")
        else:
            used.append(each.seen)
    return used, tuple(notes)


def _fault_by_orders(seen: Observation) -> str | None:
    name = weigh(seen.examined, seen.profile).name if seen.examined else None
    return name if name in FAULTS else None


def _fault_by_network(model: "Model", recording: Recording) -> str | None:
    name = judge(model, recording).verdict.verdict
    return None if name in (UNCERTAIN, UNUSABLE) or is_healthy(name) else name


def _digest(recording: Recording) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(recording.signal, np.float32).data).digest()
