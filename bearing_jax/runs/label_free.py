"""Scores of a network on a target's windows that need none of their labels. Each is from 0 to 1."""

import numpy as np
from scipy.special import entr, log_softmax, softmax

from bearing_jax.runs.evaluation import Evaluation

_MAX_WINDOWS = 512
"""Of each domain. The density compares every pair."""
_TEMPERATURE = 0.05
"""That of Saito et al., who define the density."""
_SHRINKAGE = 0.1
"""Of the features' covariance, since they can outnumber the windows."""


def label_free_scores(
    target: Evaluation, source: Evaluation | None, classes: tuple[str, ...]
) -> dict[str, float]:
    if len(target.logits) < 3:
        return {}
    probabilities = softmax(_sample(target.logits), axis=1)
    scores = {"entropy": entropy(probabilities), "density": density(probabilities)}
    if source and (known := np.isin(source.labels, classes)).any():
        truth = source.labels[known, None] == np.array(classes)
        losses = -log_softmax(source.logits[known, : len(classes)], axis=1)[truth]
        weights = importance(_sample(source.features[known]), _sample(target.features))
        scores["weighted_validation"] = float(np.exp(-weights @ _sample(losses)))
    return {name: value for name, value in scores.items() if np.isfinite(value)}


def entropy(probabilities: np.ndarray) -> float:
    """The mean of the rows', as a share of the greatest possible."""
    return float(entr(probabilities).sum(1).mean() / np.log(probabilities.shape[1]))


def density(probabilities: np.ndarray) -> float:
    """Soft neighbourhood density: the entropy of each window's likeness to the others."""
    unit = probabilities / np.linalg.norm(probabilities, axis=1, keepdims=True)
    others = (unit @ unit.T)[~np.eye(len(unit), dtype=bool)].reshape(len(unit), -1)
    return entropy(softmax(others / _TEMPERATURE, axis=1))


def importance(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each source row's odds of being the target's, by a linear discriminant. They sum to 1."""
    centred = np.concatenate([source - source.mean(0), target - target.mean(0)])
    covariance = centred.T @ centred / len(centred)
    ridge = _SHRINKAGE * (covariance.diagonal().mean() or 1) * np.eye(len(covariance))
    return softmax(source @ np.linalg.solve(covariance + ridge, target.mean(0) - source.mean(0)))


def _sample(rows: np.ndarray) -> np.ndarray:
    places = np.linspace(0, len(rows) - 1, min(len(rows), _MAX_WINDOWS))
    return rows[places.round().astype(int)].astype(float)
