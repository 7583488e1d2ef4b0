"""The bundled model: from a comb's features to the probability that it is a bearing's fault.

That is the product of two logistic regressions. One says whether the comb is deep enough to be
damage, and the other whether it fits the fault. Neither can make up for the other. There is a pair
for each public rig, fitted with that rig left out, and their mean is used. So the benchmark can
score every rig with a pair that never saw it. `rebuild.py` fits them.
"""

import functools
from pathlib import Path

import numpy as np

from bearing_jax.dsp.envelopes import Array
from bearing_jax.physics.kinematics import FAULTS

CLASSES = ("normal", *FAULTS)
WEIGHTS_FILE = Path(__file__).with_name("bundled.npz")
Coefficients = dict[str, np.ndarray]
"""By `left_out` rig: the `slopes` (rig, question, feature) and `intercepts` (rig, question)."""


@functools.cache
def load_weights() -> Coefficients:
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return dict(stored)


def without_rig(rig: str, weights: Coefficients | None = None) -> Coefficients:
    """The one pair that was fitted without a rig."""
    weights = weights or load_weights()
    return {name: each[weights["left_out"] == rig] for name, each in weights.items()}


def answers(features: Array, weights: Coefficients | None = None) -> Array:
    """For one comb: the probability that it is damage, and that it then fits the fault."""
    xp, weights = features.__array_namespace__(), weights or load_weights()
    logits = features @ weights["slopes"].mean(0).T + weights["intercepts"].mean(0)
    return (1 + xp.tanh(logits / 2)) / 2


def class_probabilities(faults: Array, unseen: Array | float) -> Array:
    """For `CLASSES`, from each fault's own probability and the chance of one that makes no lines.

    The likeliest fault keeps its own probability, and each next has its share of what is left.
    """
    xp = faults.__array_namespace__()
    places = np.arange(len(FAULTS))
    is_ahead = (faults > faults[:, None]) | (faults == faults[:, None]) & (places < places[:, None])
    shares, none = faults * xp.where(is_ahead, 1 - faults, 1).prod(1), (1 - faults).prod()
    hidden = (1 - faults) ** 2 + 1e-9  # One that makes lines is not among them.
    return xp.concat([none[None] * (1 - unseen), shares + none * unseen * hidden / hidden.sum()])
