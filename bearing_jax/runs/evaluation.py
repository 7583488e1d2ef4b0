"""Scores on held-out windows. Nothing here feeds back into training."""

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import harmonic_mean
from typing import NamedTuple

import numpy as np

from bearing_jax.data.recording import UNCERTAIN
from bearing_jax.data.task import Domain, Task
from bearing_jax.models.inference import predict, recompute_statistics
from bearing_jax.models.network import Weights
from bearing_jax.runs.phases import Phase

_SAMPLED_WINDOWS = 512
_REHEARSED = 8


@dataclass(frozen=True)
class Score:
    """Fractions of windows. Means are over the classes that are present."""

    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    chance: float
    """The balanced accuracy of a guess among the network's classes."""
    windows: int
    recall: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """By true class, then by predicted class. All that a network rejects is `UNCERTAIN`."""
    h_score: float | None
    """The harmonic mean of the known classes' mean recall and the share of the others rejected.
    None unless there are both."""


class Evaluation(NamedTuple):
    score: Score | None
    """None where no held-out window has a label."""
    features: np.ndarray
    labels: np.ndarray
    predicted: np.ndarray
    logits: np.ndarray
    seconds: float = 0.0


def score(truth: np.ndarray, predicted: np.ndarray, classes: Sequence[str]) -> Score:
    """Compares class names, so the true classes need not be the network's."""
    is_known = np.isin(truth, classes)
    if UNCERTAIN in classes:
        truth = np.where(is_known, truth, UNCERTAIN)
    confusion = {
        str(name): {other: int(np.sum((truth == name) & (predicted == other))) for other in classes}
        for name in np.unique(truth)
    }
    hits = np.array([row.get(name, 0) for name, row in confusion.items()])
    present = np.array([np.sum(truth == name) for name in confusion])
    called = np.array([np.sum(predicted == name) for name in confusion])
    h_score = None
    if is_known.any() and not is_known.all():
        known = np.mean(hits / present, where=np.isin(list(confusion), truth[is_known]))
        rejected = np.mean(predicted[~is_known] == UNCERTAIN)
        h_score = float(harmonic_mean([float(known), float(rejected)]))
    return Score(
        accuracy=float(hits.sum() / len(truth)),
        balanced_accuracy=float(np.mean(hits / present)),
        macro_f1=float(np.mean(2 * hits / (present + called))),
        chance=float(np.mean([name in classes for name in confusion]) / len(classes)),
        windows=len(truth),
        recall=dict(zip(confusion, (hits / present).tolist(), strict=True)),
        confusion=confusion,
        h_score=h_score,
    )


def evaluate(phase: Phase, weights: Weights, domain: Domain) -> Evaluation:
    classes = phase.classes
    windows, labels = domain.test, domain.labels_of(domain.test)
    if not len(windows):
        return Evaluation(None, np.zeros((0, 0)), labels, labels, np.zeros((0, 0)))
    started = time.perf_counter()
    logits, features = predict(phase.classifier(weights), windows)
    known, predicted = labels != "", np.array(classes)[logits.argmax(1)]
    if phase.rejection.can_reject:
        classes = (*classes, UNCERTAIN)
        predicted = np.where(phase.rejection.rejects(logits), UNCERTAIN, predicted)
    scored = score(labels[known], predicted[known], classes) if known.any() else None
    return Evaluation(scored, features, labels, predicted, logits, time.perf_counter() - started)


def rehearse(phase: Phase, domain: Domain) -> None:
    """Has the code compiled that scoring will need, by running it on a few windows."""
    train, test = (
        dataclasses.replace(each, starts=each.starts[:_REHEARSED], pieces=each.pieces[:_REHEARSED])
        for each in (domain.train, domain.test)
    )
    few, weights = dataclasses.replace(domain, train=train, test=test), phase.blank_weights()
    evaluate(phase, weights, few)
    final_weights(phase, weights, few)


def evaluate_domains(phase: Phase, weights: Weights, task: Task) -> dict[str, Evaluation]:
    return {
        name: evaluate(phase, final_weights(phase, weights, domain), domain)
        for name, domain in (("target", task.target), ("source", task.source))
    }


def final_weights(phase: Phase, weights: Weights, domain: Domain) -> Weights:
    """With the batch-norm statistics that suit a domain, where the running ones would not."""
    method, network = phase.program.method, phase.program.network
    if method.uses_target and not phase.sampler.config.recompute_statistics:
        return weights
    if method.target_statistics and len(domain.train):
        return recompute_statistics(phase.classifier(weights), domain.train)
    if network.has_stock_batch_norm:  # Flax's default momentum lags far behind so short a run.
        seen = [each for each in (phase.sampler.source, phase.sampler.target) if each is not None]
        sample = [each[np.linspace(0, len(each) - 1, _SAMPLED_WINDOWS, dtype=int)] for each in seen]
        return recompute_statistics(phase.classifier(weights), np.concatenate(sample))
    return weights
