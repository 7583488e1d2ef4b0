"""From a model and a recording to an answer: measure once, explain, decide."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bearing_jax.data.entry import Entry
from bearing_jax.data.recording import UNUSABLE, Recording
from bearing_jax.diagnosis import limits, rules
from bearing_jax.diagnosis.admission import admit
from bearing_jax.diagnosis.baseline import compare
from bearing_jax.diagnosis.bundled import Coefficients
from bearing_jax.diagnosis.evidence import gather_evidence
from bearing_jax.diagnosis.explanation import explain
from bearing_jax.diagnosis.familiar import most_familiar, with_known_facts
from bearing_jax.diagnosis.measurement import Measurement, measure
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.diagnosis.speed import SpeedSource
from bearing_jax.diagnosis.verdict import Fault, Finding, Verdict
from bearing_jax.diagnosis.words import sentence

if TYPE_CHECKING:  # The bundled model must not wait for JAX.
    from bearing_jax.runs.model import Model


def describe(model: "Model | None") -> str:
    if model is None:
        return "the bundled model"
    first, *witnesses = model.classifiers
    checked = f", checked by {', '.join(witnesses)}" if witnesses else ""
    return f"a trained {first} network{checked}"


def judge(
    model: "Model | None",
    recording: Recording,
    baseline: Sequence[Measurement] = (),
    baseline_notes: Sequence[Reason] = (),
    weights: Coefficients | None = None,
) -> Finding:
    """By the bundled model if `model` is None. `weights` replace its own."""
    usable, problems, notes = admit(recording, model.preprocessing if model else None)
    if usable is None:
        return refusal(model, recording.name, problems, notes, recording)
    if model is not None and not model.simulated:
        usable, own = with_known_facts(model.familiar, usable), usable
        notes += [] if usable is own else [because(Why.RUNS_FACTS)]
    measured = measure(usable)
    explained = explain(measured, usable.bearings, weights)
    compared = compare(measured, explained, baseline) if baseline else None
    lacks_a_channel = len(usable.channels) < len(recording.channels)
    case = rules.Case(measured, explained, compared, lacks_a_channel)
    decision = physics = rules.decide(case)
    windows = np.array([list(physics.probabilities.values())])
    if model is not None:
        decision, windows = _second_opinion(model, usable, case, physics)
    if decision.name == UNUSABLE:
        return refusal(model, recording.name, decision.reasons[:1], notes, recording)

    notes += [*_speed_notes(measured), *baseline_notes]
    if model is not None and model.simulated:
        notes.append(because(Why.SIMULATED_MODEL))
    reasons, shares = (*decision.reasons, *notes), decision.probabilities
    if not recording.other_channels:  # Its name would tell nothing.
        reasons = tuple(Reason(why, details | {"channel": None}) for why, details in reasons)
    is_settled = measured.speed.source is not SpeedSource.UNSETTLED and not measured.speed.rival
    faults = case.faults if physics.outcome is rules.Outcome.FAULT else []
    verdict = Verdict(
        path=recording.name,
        verdict=decision.name,
        confidence=shares.get(decision.name, max(shares.values())),
        probabilities=shares,
        reasons=list(map(sentence, reasons)),
        faults=[
            Fault(str(f.fault), f.bearing, f.channel, f.order, f.expected, f.depth, f.confidence)
            for f in faults
        ],
        rpm=measured.speed.rpm if is_settled else None,
        machine=recording.machine,
        time=recording.time,
    )
    nearest = compared.nearest if compared else None
    return Finding(
        verdict=verdict,
        recording=recording,
        model=describe(model),
        classes=tuple(shares),
        windows=windows,
        notes=tuple(map(sentence, notes)),
        evidence=gather_evidence(measured, explained, usable.bearings, nearest),
        level_change=compared.rise if compared else None,
        reasons=reasons,
        measurement=measured,
        explanation=explained,
    )


def refusal(
    model: "Model | None",
    name: str,
    problems: Sequence[Reason],
    notes: Sequence[Reason] = (),
    source: Recording | Entry | None = None,
) -> Finding:
    """The finding for a recording that is unusable."""
    reasons = (*problems, *notes)
    verdict = Verdict(name, UNUSABLE, 0.0, {}, list(map(sentence, reasons)))
    if source:
        verdict = replace(verdict, machine=source.machine or None, time=source.time or None)
    recording = source if isinstance(source, Recording) else None
    words = tuple(map(sentence, notes))
    return Finding(verdict, recording, describe(model), notes=words, reasons=reasons)


def _second_opinion(
    model: "Model", recording: Recording, case: rules.Case, physics: rules.Decision
) -> tuple[rules.Decision, np.ndarray]:
    """A network of one channel is given that which is most like what it has seen."""
    from bearing_jax.diagnosis import trained

    profiles = [each.profile for each in case.measurement.channels]
    takes_all = bool(model.preprocessing.channels)
    at = 0 if takes_all else most_familiar(model.familiar, profiles)
    opinion = trained.Opinion(
        model=model,
        logits=trained.window_logits(model, recording if takes_all else recording.channels[at]),
        seen=profiles[at],
        physics=physics,
        is_like_baseline=case.comparison is not None and not case.comparison.changes,
    )
    return trained.decide(opinion), opinion.windows


def _speed_notes(measured: Measurement) -> list[Reason]:
    speed, notes = measured.speed, []
    if measured.tachometer_failed:
        notes.append(because(Why.TACHOMETER_UNREAD))
    if speed.source is SpeedSource.UNSETTLED and not (speed.is_guess or speed.rival):
        notes.append(because(Why.SPEED_UNCONFIRMED, rpm=speed.rpm))
    if speed.highest > speed.lowest * (1 + limits.WORTH_NOTING) and not speed.is_guess:
        notes.append(because(Why.SPEED_FOLLOWED, lowest=speed.lowest, highest=speed.highest))
    return notes
