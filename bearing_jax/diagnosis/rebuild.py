"""Fits the bundled model: python -m bearing_jax.diagnosis.rebuild DATA_DIR

DATA_DIR holds a folder with a manifest for each of `lessons.RIGS`.
"""

import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bearing_jax.data.names import conditions_in
from bearing_jax.diagnosis.bundled import WEIGHTS_FILE, Weights, logits
from bearing_jax.diagnosis.explanation import Family, candidates
from bearing_jax.diagnosis.features import Features
from bearing_jax.diagnosis.lessons import RIGS, Lesson, Source, lessons
from bearing_jax.diagnosis.measurement import measure
from bearing_jax.files import replacing

STEPS = 600
HIDDEN = 8
DECAY = 1e-3
"""Of the hidden layer's weights. It keeps the networks near a plain logistic regression."""
_VISIBLE = 1.3
"""A comb whose `clarity` is less may be noise. Calling it a fault would only teach guessing."""


class Example(NamedTuple):
    features: Features
    is_fault: bool
    source: Source
    rig: str | None


def examples_of(lesson: Lesson, found: Iterable[Family]) -> Iterator[Example]:
    for each in found:
        is_fault = each.fault in conditions_in(lesson.recording.label or "")
        if (
            each.features
            and each.probability
            and not (is_fault and each.features.clarity < _VISIBLE)
        ):
            yield Example(each.features, is_fault, lesson.source, lesson.rig)


def gather_examples(taught: Iterable[Lesson]) -> list[Example]:
    found = (
        (each, candidates(measure(each.recording), each.recording.bearings)) for each in taught
    )
    return [example for each in found for example in examples_of(*each)]


def fit(
    examples: list[Example], sources: Collection[Source] = Source, steps: int = STEPS
) -> Weights:
    """One network for each rig, which sees none of that rig's recordings."""
    features = np.array([each.features for each in examples], np.float32)
    labels = np.array([each.is_fault for each in examples], np.float32)
    used = np.array([[e.source in sources and e.rig != rig for e in examples] for rig in RIGS])
    simulated = features[[each.rig is None for each in examples]]
    mean, scale = simulated.mean(0), simulated.std(0) + 1e-6
    inputs = jnp.asarray((features - mean) / scale)
    optimizer = optax.adam(optax.cosine_decay_schedule(0.08, steps))

    def loss(weights: Weights) -> jax.Array:
        losses = optax.sigmoid_binary_cross_entropy(logits(weights, inputs), labels)
        penalty = DECAY * sum(jnp.square(weights[name]).sum() for name in ("hidden", "out"))
        return losses.mean(1, where=used).sum() + penalty

    def step(carried: tuple, _: None) -> tuple[tuple, None]:
        weights, state = carried
        updates, state = optimizer.update(jax.grad(loss)(weights), state)
        return (optax.apply_updates(weights, updates), state), None

    start = _initial_weights(features.shape[1])
    (fitted, _), _ = jax.lax.scan(step, (start, optimizer.init(start)), length=steps)
    return _for_raw_features(jax.device_get(fitted), mean, scale) | {"left_out": np.array([*RIGS])}


def _initial_weights(features: int) -> Weights:
    rng = np.random.default_rng(0)
    shapes = {
        "hidden": (features, HIDDEN),
        "hidden_bias": (1, HIDDEN),
        "out": (HIDDEN, 1),
        "direct": (features, 1),
        "bias": (1,),
    }
    return {k: jnp.asarray(rng.normal(0, 0.2, (len(RIGS), *shape))) for k, shape in shapes.items()}


def _for_raw_features(weights: Weights, mean: np.ndarray, scale: np.ndarray) -> Weights:
    hidden, direct = (weights[name] / scale[:, None] for name in ("hidden", "direct"))
    return weights | {
        "hidden": hidden,
        "hidden_bias": weights["hidden_bias"] - mean[None] @ hidden,
        "direct": direct,
        "bias": weights["bias"] - mean @ direct,
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trained = fit(gather_examples(lessons(Path(sys.argv[1]))))
    with replacing(WEIGHTS_FILE) as file:
        np.savez(file, **trained)
    print(f"Wrote {WEIGHTS_FILE}.")
