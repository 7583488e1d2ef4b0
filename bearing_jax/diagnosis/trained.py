"""A trained network's opinion of a recording, and when it may be believed."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from bearing_jax.data.names import conditions_in
from bearing_jax.data.recording import UNCERTAIN, Recording
from bearing_jax.data.windows import cover
from bearing_jax.diagnosis.familiar import AKIN_DB, ALIKE_DB, resemblance
from bearing_jax.diagnosis.physical import Judgement
from bearing_jax.diagnosis.verdict import NORMAL, count_windows
from bearing_jax.dsp.profile import Profile
from bearing_jax.models.inference import predict
from bearing_jax.store.model import Model

_PART_WINDOWS = 256
"""A long recording is resampled this many windows at a time, which bounds the memory."""
_CLEARLY_NEARER_DB = 1.0
_PHYSICS_SHARE = 2 / 3


def window_probabilities(model: Model, recording: Recording) -> dict[str, np.ndarray]:
    """For each network, (windows, classes), on the fewest windows that cover the recording."""
    length = model.preprocessing.window
    part_samples = _PART_WINDOWS * length * recording.sample_rate / model.preprocessing.sample_rate
    logits: dict[str, list[np.ndarray]] = {name: [] for name in model.classifiers}
    for part in np.array_split(recording.signal, math.ceil(len(recording.signal) / part_samples)):
        windows = cover(model.preprocessing.apply(part, recording.sample_rate), length)
        for name, classifier in model.classifiers.items():
            logits[name].append(predict(classifier, windows)[0])
    return {name: softmax(np.concatenate(each, dtype=float), 1) for name, each in logits.items()}


def anchor_windows(
    model: Model, by_network: dict[str, np.ndarray], physics: Judgement | None
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Where physics is sure of a fault, it fixes an anchored network's name, as it did in training.

    Returns the probabilities by network, and a reason if the network alone says otherwise.
    """
    if not (model.anchored and physics and physics.name in set(model.classes) - {NORMAL}):
        return by_network, []
    shares = np.array([physics.probabilities.get(name, 0) for name in model.classes])
    first, windows = next(iter(by_network.items()))
    alone = model.classes[windows.mean(0).argmax()]
    mixed = _PHYSICS_SHARE * shares / shares.sum() + (1 - _PHYSICS_SHARE) * windows
    overruled = [f"the network alone says {alone}"] * (alone != physics.name)
    return by_network | {first: mixed}, overruled


def decide(
    model: Model, by_network: dict[str, np.ndarray], seen: Profile, physics: Judgement | None
) -> tuple[str, list[str]]:
    """The first network's class or "uncertain", with the reasons."""
    (_, windows), *others = by_network.items()
    name, agreed, count = count_windows(windows, model.classes)
    if physics and _confirms(physics, model, name, seen):
        reasons = [count, f"the fault orders agree: {physics.reasons[-1]}"]
        if sum(physics.name in conditions_in(each) for each in model.classes) > 1:
            reasons.append(f"they confirm {physics.name}, and nothing finer")
        return name if agreed else UNCERTAIN, reasons
    witnesses = {method: model.classes[each.mean(0).argmax()] for method, each in others}
    is_alike = _is_most_like(model, name, seen)
    doubts = [
        *_contradictions(model, name, physics),
        *(
            f"the {method} network says {said}"
            for method, said in witnesses.items()
            if said != name and not is_alike
        ),
        *_lack_of_grounds(model, name, seen, physics, is_alike or name in witnesses.values()),
    ]
    return name if agreed and not doubts else UNCERTAIN, [count, *doubts]


def _confirms(physics: Judgement, model: Model, name: str, seen: Profile) -> bool:
    """The lack of lines does not clear a recording that is like a fault learnt without them."""
    if physics.name not in conditions_in(name):
        return False
    if physics.name != NORMAL or model.familiar is None:
        return True
    near = resemblance(model.familiar, seen, name)
    return near.to_other_class >= min(near.to_class, ALIKE_DB)


def _is_most_like(model: Model, name: str, seen: Profile) -> bool:
    """A labelled recording of the same machine outweighs a network that never adapted."""
    if model.familiar is None:
        return False
    near = resemblance(model.familiar, seen, name)
    return near.to_class < min(ALIKE_DB, near.to_other_class - _CLEARLY_NEARER_DB)


def _contradictions(model: Model, name: str, physics: Judgement | None) -> Iterator[str]:
    """A class of the user's own may be any fault, unless the model has another name for that."""
    if physics is None:
        return
    meant = conditions_in(name)
    nameable = set().union(*map(conditions_in, model.classes))
    for fault in sorted({*physics.suspects, physics.name or NORMAL} - {NORMAL} - meant):
        if meant or fault in nameable:
            yield f"the envelope spectrum shows the lines of the {fault} fault"


def _lack_of_grounds(
    model: Model, name: str, seen: Profile, physics: Judgement | None, seconded: bool
) -> Iterator[str]:
    """Why a name that the fault orders do not confirm cannot stand by itself."""
    anchored = name in model.anchored
    looks_healthy = physics is not None and physics.name == NORMAL
    if model.adapted and not anchored and not seconded:
        yield (
            "adaptation can swap the classes' names, and nothing independent confirms this one"
            + ": give --rpm and --bearing" * (physics is None)
        )
    if model.familiar is None:
        if seen.lifeless:
            yield seen.lifeless
        elif looks_healthy and model.adapted:
            yield "the envelope spectrum shows no fault's lines"
        return
    near = resemblance(model.familiar, seen, name)
    if near.to_class < ALIKE_DB:
        return
    if near.to_unlabelled < ALIKE_DB and not looks_healthy:
        if anchored and (physics is None or _likeliest(physics) in conditions_in(name)):
            return
        if near.to_class < AKIN_DB:
            return
    if near.to_any >= ALIKE_DB:
        yield seen.lifeless or "it resembles nothing that the model was trained on"
    else:
        yield f"it resembles no recording that was labelled {name} in training"
    if looks_healthy and NORMAL not in conditions_in(name):
        yield "the envelope spectrum shows no fault's lines"


def _likeliest(physics: Judgement) -> str | None:
    return next((label for label, share in physics.probabilities.items() if share > 0.5), None)
