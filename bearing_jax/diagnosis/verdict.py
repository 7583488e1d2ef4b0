"""From a model and a recording to an answer that an engineer can act on."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.data.screening import screen
from bearing_jax.data.windows import cover
from bearing_jax.models.inference import predict
from bearing_jax.store.model import Model

MIN_AGREEMENT = 0.8
"""The share of a recording's windows that must name the same class."""
_PART_WINDOWS = 256
"""A long recording is resampled this many windows at a time, which bounds the memory."""


@dataclass(frozen=True)
class Verdict:
    path: str
    verdict: str
    """A class name, "uncertain" or "unusable"."""
    confidence: float
    """The largest of the probabilities. It is not calibrated."""
    probabilities: dict[str, float]
    """By class name: the mean over the windows."""
    reasons: list[str]


def unusable(path: str, reasons: Iterable[str]) -> Verdict:
    return Verdict(path, UNUSABLE, 0.0, {}, list(reasons))


def judge(model: Model, recording: Recording) -> Verdict:
    quality = screen(recording)
    if quality.problems:
        return unusable(recording.name, quality.problems + quality.warnings)
    if shortfall := model.preprocessing.shortfall(len(recording.signal), recording.sample_rate):
        return unusable(recording.name, (shortfall, *quality.warnings))
    return decide(
        recording.name,
        window_probabilities(model, recording),
        model.classes,
        quality.warnings + ("the model was trained on simulated machines",) * model.simulated,
    )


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


def decide(
    path: str, by_network: dict[str, np.ndarray], classes: tuple[str, ...], notes: Iterable[str]
) -> Verdict:
    """Names the first network's class, unless its windows or another network disagree."""
    (_, windows), *others = by_network.items()
    mean = windows.mean(0)
    best = int(mean.argmax())
    agreeing = int(np.sum(windows.argmax(1) == best))
    agreed = agreeing >= MIN_AGREEMENT * len(windows)
    count = f"{agreeing} of {len(windows)} windows say {classes[best]}"
    doubts = [
        f"the {name} network says {classes[choice]}"
        for name, other in others
        if (choice := int(other.mean(0).argmax())) != best
    ]
    return Verdict(
        path=path,
        verdict=classes[best] if agreed and not doubts else UNCERTAIN,
        confidence=float(mean[best]),
        probabilities=dict(zip(classes, mean.tolist(), strict=True)),
        reasons=[count if agreed else f"only {count}", *doubts, *notes],
    )
