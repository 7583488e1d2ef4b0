"""The bundled model: from a comb's features to the probability that it is a bearing's fault.

It is the mean of a few small networks. Each was fitted with one of the public rigs left out, so the
benchmark can score every rig with a network that never saw it. `rebuild.py` fits them.
"""

import functools
from pathlib import Path

import numpy as np

from bearing_jax.dsp.envelopes import Array
from bearing_jax.physics.kinematics import FAULTS

CLASSES = ("normal", *FAULTS)
WEIGHTS_FILE = Path(__file__).with_name("bundled.npz")
Weights = dict[str, Array]
"""Each with the networks along its first axis."""


@functools.cache
def load_weights() -> Weights:
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return dict(stored)


def without_rig(rig: str, weights: Weights | None = None) -> Weights:
    """The one network that was fitted without a rig."""
    weights = weights or load_weights()
    return {name: each[weights["left_out"] == rig] for name, each in weights.items()}


def logits(weights: Weights, features: Array) -> Array:
    """(network, comb), for features of (comb, feature), in NumPy or JAX."""
    xp = features.__array_namespace__()
    hidden = xp.tanh(features @ weights["hidden"] + weights["hidden_bias"])
    return (hidden @ weights["out"] + features @ weights["direct"])[..., 0] + weights["bias"]


def fault_probability(features: Array, weights: Weights | None = None) -> Array:
    """For one comb's features."""
    xp = features.__array_namespace__()
    return (1 + xp.tanh(logits(weights or load_weights(), features[None]).mean() / 2)) / 2


def class_probabilities(faults: Array, unseen: float) -> Array:
    """For `CLASSES`, from each fault's own probability and the chance of one that makes no lines.

    The likeliest fault keeps its own probability, and each next has its share of what is left.
    """
    xp = faults.__array_namespace__()
    places = np.arange(len(FAULTS))
    is_ahead = (faults > faults[:, None]) | (faults == faults[:, None]) & (places < places[:, None])
    shares, none = faults * xp.where(is_ahead, 1 - faults, 1).prod(1), (1 - faults).prod()
    return xp.concat([none[None] * (1 - unseen), shares + none * unseen / len(FAULTS)])
