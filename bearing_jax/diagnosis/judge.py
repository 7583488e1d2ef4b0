"""From a model and a recording to an answer that an engineer can act on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bearing_jax.data.names import conditions_in, is_healthy
from bearing_jax.data.recording import UNCERTAIN, Recording
from bearing_jax.data.screening import screen
from bearing_jax.diagnosis.baseline import Comparison, Observation, compare, observe, revise
from bearing_jax.diagnosis.bundled import CLASSES, class_probabilities
from bearing_jax.diagnosis.examination import missing_facts, obstacle
from bearing_jax.diagnosis.physical import Judgement, gather_evidence, weigh
from bearing_jax.diagnosis.verdict import NORMAL, Finding, Verdict, unusable
from bearing_jax.dsp.profile import HUM, NOISE
from bearing_jax.physics.signature import FAULTS

if TYPE_CHECKING:  # The bundled model must not wait for Flax and Orbax.
    from bearing_jax.store.model import Model

LACKS_FACTS = "the bundled model needs "
"""Begins the reason for a recording whose speed or bearing is unknown."""
_AMPLE_RATE = 6000


class _Opinion(NamedTuple):
    name: str
    reasons: list[str]
    classes: tuple[str, ...]
    windows: np.ndarray


def describe(model: "Model | None") -> str:
    if model is None:
        return "the bundled model, trained on simulated machines only"
    first, *witnesses = model.classifiers
    return f"a trained {first} network" + f", checked by {', '.join(witnesses)}" * bool(witnesses)


def judge(
    model: "Model | None",
    recording: Recording,
    baseline: Sequence[Observation] = (),
    baseline_notes: tuple[str, ...] = (),
) -> Finding:
    """By the bundled model if `model` is None."""
    quality = screen(recording)
    simulated = model is not None and model.simulated
    notes = quality.warnings + ("the model was trained on simulated machines",) * simulated
    notes += baseline_notes

    def refuse(*problems: str) -> Finding:
        verdict = unusable(recording.name, problems + quality.warnings)
        return Finding(verdict, recording, describe(model), notes=quality.warnings)

    if problems := quality.problems or _shortfall(model, recording):
        return refuse(*problems)
    seen = observe(recording)
    physics = weigh(seen.examined, seen.profile) if seen.examined else None
    compared = compare(seen, baseline) if baseline else None
    if model is None:
        opinion = _bundled_opinion(seen, physics, compared)
    else:
        opinion = _trained_opinion(model, recording, seen, physics, compared)
    lifeless = physics.lifeless if physics else seen.profile.lifeless
    if opinion.name == UNCERTAIN and lifeless in (NOISE, HUM):
        return refuse(lifeless)
    mean = opinion.windows.mean(0)
    probabilities = dict(zip(opinion.classes, mean.tolist(), strict=True))
    confidence = probabilities.get(opinion.name, float(mean.max()))
    reasons = [*opinion.reasons, *notes]
    before = compared.nearest.examined if compared else None
    evidence = (
        gather_evidence(seen.examined, physics, before) if seen.examined and physics else None
    )
    return Finding(
        verdict=Verdict(recording.name, opinion.name, confidence, probabilities, reasons),
        recording=recording,
        model=describe(model),
        classes=opinion.classes,
        windows=opinion.windows,
        notes=notes,
        evidence=evidence,
        level_change=compared.rise if compared else None,
    )


def _shortfall(model: "Model | None", recording: Recording) -> tuple[str, ...]:
    samples, rate = len(recording.signal), recording.sample_rate
    if model is not None:
        reason = model.preprocessing.shortfall(samples, rate)
    elif recording.rpm is None or recording.orders is None:
        reason = LACKS_FACTS + ", and ".join(missing_facts(recording))
    else:
        reason = obstacle(samples, rate, recording.rpm, recording.orders)
    return (reason,) if reason else ()


def _bundled_opinion(
    seen: Observation, physics: Judgement | None, compared: Comparison | None
) -> _Opinion:
    assert seen.examined and physics
    name, reasons = physics.name or UNCERTAIN, list(physics.reasons)
    if name == NORMAL and (rate := seen.examined.sample_rate) < _AMPLE_RATE:
        reasons.append(f"at {rate:g} Hz, a fault that rings only above {rate / 2:g} Hz is hidden")
    if compared and not physics.lifeless:
        name, added = revise(name, [NORMAL], _suspects(physics), compared, clears=True)
        reasons += added
    windows = class_probabilities(seen.examined.windows.outputs.astype(float))
    return _Opinion(name, reasons, CLASSES, np.asarray(windows))


def _trained_opinion(
    model: "Model",
    recording: Recording,
    seen: Observation,
    physics: Judgement | None,
    compared: Comparison | None,
) -> _Opinion:
    from bearing_jax.diagnosis.trained import (
        anchor_windows,
        decide,
        window_probabilities,
    )

    by_network, overruled = anchor_windows(model, window_probabilities(model, recording), physics)
    name, reasons = decide(model, by_network, seen.profile, physics)
    reasons += overruled
    if compared:
        healthy = [each for each in model.classes if is_healthy(each)]
        # Without fault orders, or for classes of the user's own, the comparison can miss a fault.
        standard = all(map(conditions_in, model.classes))
        proposed = model.classes[next(iter(by_network.values())).mean(0).argmax()]
        clears = standard and not seen.profile.lifeless and (bool(physics) or proposed in healthy)
        name, added = revise(name, healthy, _suspects(physics), compared, clears)
        reasons += added
    return _Opinion(name, reasons, model.classes, next(iter(by_network.values())))


def _suspects(physics: Judgement | None) -> list[str]:
    """Any fault that the lines make likelier than a guess would."""
    if physics is None:
        return []
    return [f for f in FAULTS if f in physics.suspects or physics.probabilities[f] > 0.3]
