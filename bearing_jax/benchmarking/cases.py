"""A loss at given shapes: the inputs that every contender gets, and how it is called."""

import pkgutil
import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearing_jax.errors import InputError

LOSSES = ("dbda", "mmd", "coral", "marginal", "conditional")
"""Those that have a plain form."""
_TAKE_LABELS = ("dbda", "conditional")


@dataclass(frozen=True)
class Case:
    work: str
    rows: int
    """Per domain."""
    width: int
    classes: int = 4
    target_rows: int = 0
    """If it differs from `rows`."""


def features(case: Case) -> tuple[np.ndarray, ...]:
    """Source, its labels, target and its labels: clusters by class, shifted between domains."""
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((case.classes, case.width))
    arrays = []
    for shift, rows in enumerate((case.rows, case.target_rows or case.rows)):
        labels = rng.integers(case.classes, size=rows)
        spread = (1 + shift / 2) * rng.standard_normal((rows, case.width))
        arrays += [(centres[labels] + spread + shift / 2).astype("f4"), labels.astype("i4")]
    return tuple(arrays)


def loss_of(function: Callable[..., Any], case: Case, arrays: Sequence[Any]) -> Any:
    """Calls it as ours is called. Of a tuple, the first value is the loss."""
    source, _, target, _ = arrays
    found = function(*((*arrays, case.classes) if case.work in _TAKE_LABELS else (source, target)))
    return found[0] if isinstance(found, tuple) else found


def find_function(path: str) -> Callable[..., Any]:
    """From "package.module:function", "package.module.function" or "file.py:function"."""
    file, _, name = path.rpartition(":")
    found = runpy.run_path(file).get(name) if file.endswith(".py") else pkgutil.resolve_name(path)
    if not callable(found):
        raise InputError("there is no function of that name")
    return found
