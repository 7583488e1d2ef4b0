"""The settings of a study: tasks by methods by seeds."""

import copy
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bearing_jax.config import Config, DataConfig, LossConfig
from bearing_jax.errors import InputError

MEAN = "mean"
"""The task name of the mean over tasks."""
LABEL_FREE = {
    "entropy": "Entropy",
    "density": "Neighbourhood density",
    "weighted_validation": "Weighted validation",
}
METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "h_score": "H-score",
    **LABEL_FREE,
}
"""What a study's tables can show, with its heading."""
Overrides = Mapping[str, Any]
"""Values by dotted path, such as {"data.source.where": "load_hp=0"}."""
FoldsOf = Callable[[DataConfig], Sequence[str]]


@dataclass
class Study:
    """Tasks by methods by seeds.

    A run's config is `base` with its task's overrides, its method's, the user's and its seed.
    """

    name: str
    base: Config = field(default_factory=Config)
    tasks: Mapping[str, Overrides] = field(default_factory=dict)
    """With none, the base is the one task."""
    methods: Mapping[str, Overrides] | Sequence[Any] = ()
    """Or a list of names, `Method`s and factories. With none, the base's. Source-only is added."""
    seeds: Sequence[int] = (0, 1, 2, 3, 4)
    published: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """Scores as fractions, by task and method. The task may be "mean"."""
    description: str = ""
    metric: str = "accuracy"
    """One of `METRICS`. Another needs no new training."""
    reference: str = ""
    """The method that each other one is tested against. By default source-only."""


def overridden(config: Config, *overrides: Overrides) -> Config:
    """A copy with each of the overrides applied in turn."""
    config = copy.deepcopy(config)
    for each in overrides:
        for path, value in each.items():
            setattr(*locate(config, path), copy.deepcopy(value))
    return config


def locate(config: Config, path: str) -> tuple[object, str]:
    """The section that holds the field at a dotted path, and the field's name."""
    section: Any = None
    value: Any = config
    for name in str(path).split("."):
        if isinstance(value, LossConfig):  # The method says which names it has.
            section, value = value, getattr(value, name, None)
            continue
        known = list(vars(value)) if dataclasses.is_dataclass(value) else []
        if name not in known:
            choices = f" In place of {name!r}, choose from: {', '.join(known)}." if known else ""
            raise InputError(f"config.{path} is not a setting.{choices}")
        section, value = value, getattr(value, name)
    return section, name


def in_folds(
    base: Config, tasks: Mapping[str, Overrides], overrides: Overrides, folds_of: FoldsOf
) -> dict[str, Overrides]:
    """A task that sets `data.leave_out`, and no `data.fold`, becomes one task for each fold."""
    found: dict[str, Overrides] = {}
    for name, task in tasks.items():
        data = overridden(base, task, overrides).data
        if data.fold or not data.leave_out:
            found[name] = task
            continue
        stem = f"{name} to" if len(tasks) > 1 else "to"
        found |= {f"{stem} {fold}": {**task, "data.fold": fold} for fold in folds_of(data)}
    return found
