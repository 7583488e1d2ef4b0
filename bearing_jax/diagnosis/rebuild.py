"""Fits the bundled model: python -m bearing_jax.diagnosis.rebuild DATA_DIR

DATA_DIR holds a folder with a manifest for each of `lessons.RIGS`.
"""

import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.optimize
from scipy.special import expit, log_expit

from bearing_jax.data.names import conditions_in
from bearing_jax.diagnosis.bundled import WEIGHTS_FILE, Coefficients
from bearing_jax.diagnosis.explanation import Family, candidates
from bearing_jax.diagnosis.features import VISIBLE, Features
from bearing_jax.diagnosis.lessons import RIGS, Lesson, Source, lessons
from bearing_jax.diagnosis.measurement import measure
from bearing_jax.files import replacing

_UP, _DOWN, _EITHER = (0, None), (None, 0), (None, None)
_DAMAGE = {"depth": _UP, "overtones": _UP, "clarity": _UP, "noise": _UP, "hump": _UP}
_FIT = {
    "hump": _UP,
    "slip": _DOWN,
    "inner": _EITHER,
    "ball": _EITHER,
    "inner_sidebands": _UP,
    "ball_sidebands": _UP,
    "unsplit": _DOWN,
    "loose_slip": _UP,
    "race_cage": _DOWN,
    "ball_cage": _UP,
}
"""Which way each feature may count. Physics fixes that, and the lessons only say how much."""
_DECAY = 3e-5


class Example(NamedTuple):
    features: Features
    is_fault: bool
    source: Source
    rig: str | None


def examples_of(lesson: Lesson, found: Iterable[Family]) -> Iterator[Example]:
    """Without the faults whose combs may be noise, which would only teach guessing."""
    for each in found:
        is_fault = each.fault in conditions_in(lesson.recording.label or "")
        if each.features and each.match and not (is_fault and each.features.clarity < VISIBLE):
            yield Example(each.features, is_fault, lesson.source, lesson.rig)


def gather_examples(taught: Iterable[Lesson]) -> list[Example]:
    found = (
        (each, candidates(measure(each.recording), each.recording.bearings)) for each in taught
    )
    return [example for each in found for example in examples_of(*each)]


def fit(examples: list[Example], sources: Collection[Source] = tuple(Source)) -> Coefficients:
    """One pair of regressions for each rig, which sees none of that rig's recordings."""
    used = ([each for each in examples if each.source in sources and each.rig != r] for r in RIGS)
    pairs = np.array([_fit_pair(each) for each in used], np.float32)
    return {"slopes": pairs[..., :-1], "intercepts": pairs[..., -1], "left_out": np.array([*RIGS])}


def _fit_pair(examples: list[Example]) -> np.ndarray:
    """(question, feature), with the intercept last, by maximum likelihood."""
    inputs = np.array([(*each.features, 1) for each in examples], float)
    is_fault = np.array([each.is_fault for each in examples])
    bounds = [
        [*(allowed.get(name, (0, 0)) for name in Features._fields), _EITHER]
        for allowed in (_DAMAGE, _FIT)
    ]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ flat.reshape(2, -1).T
        log_yes = np.minimum(log_expit(logits).sum(1), -1e-9)
        no = -np.expm1(log_yes)
        slope = np.where(is_fault, -1, np.exp(log_yes) / no)[:, None] * expit(-logits)
        value = -np.where(is_fault, log_yes, np.log(no)).mean() + _DECAY * flat @ flat
        return value, (slope.T @ inputs).ravel() / len(inputs) + 2 * _DECAY * flat

    start = np.zeros(2 * inputs.shape[1])
    found = scipy.optimize.minimize(loss, start, jac=True, bounds=[*bounds[0], *bounds[1]])
    return found.x.reshape(2, -1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trained: dict = fit(gather_examples(lessons(Path(sys.argv[1]))))
    with replacing(WEIGHTS_FILE) as file:
        np.savez(file, **trained)
    print(f"Wrote {WEIGHTS_FILE}.")
