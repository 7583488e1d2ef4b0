"""From a study and the user's choices to the cells of its table."""

import collections
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bearing_jax.config import Config, flattened, validate
from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import DEFAULTS
from bearing_jax.methods import Method
from bearing_jax.runs.registry import (
    BASELINE,
    METHODS,
    Maker,
    as_settings,
    hide_target,
    make_method,
    name_of,
    own_hyperparameters,
)
from bearing_jax.study_config import MEAN, METRICS, FoldsOf, Overrides, Study, in_folds, overridden

MAX_RUNS = 100_000
BASE_TASK = "base"


@dataclass(frozen=True, eq=False)
class Cell:
    """One task under one method's settings. It has a run for each seed."""

    task: str
    column: str
    config: Config
    method: Maker | str
    written: Config
    """Without the user's overrides."""

    def __str__(self) -> str:
        return f"{self.task}, {self.column}"


@dataclass(frozen=True)
class Grid:
    study: Study
    cells: list[Cell]
    seeds: list[int]
    published: dict[tuple[str, str], float]
    overrides: Overrides
    reference: str
    has_own_data: bool = False
    """Whether the user's recordings, or facts about them, replace those that the study names."""


def settings_of(config: Config, method: Maker | str) -> dict[str, Any]:
    """By dotted path, with the defaults of the method's factory."""
    own = {} if method == "auto" else as_settings(make_method(method, config))
    return flattened(config) | {f"loss.{name}": value for name, value in own.items()}


def lay_out(
    study: Study,
    overrides: Overrides,
    tasks: Sequence[str] | None,
    methods: Sequence[str | Maker] | None,
    seeds: Iterable[int] | None,
    folds_of: FoldsOf | None = None,
) -> Grid:
    """Raises `InputError` for the first mistake in any chosen cell."""
    for name in {"method", "seed"}.intersection(overrides):
        raise InputError(f"A study sets config.{name} for each run. Choose with --{name}s instead.")
    if not (isinstance(study.name, str) and isinstance(study.description, str)):
        raise InputError("A study's name and description must be text.")
    if study.metric not in METRICS:
        raise InputError(f"Study.metric is {study.metric!r}; choose one of {', '.join(METRICS)}.")
    all_tasks = _checked(study.tasks or {BASE_TASK: {}}, "task")
    all_tasks = in_folds(study.base, all_tasks, overrides, folds_of) if folds_of else all_tasks
    if MEAN in all_tasks:
        raise InputError(f"The task name {MEAN!r} is kept for the mean over tasks. Rename it.")
    all_columns = _with_baseline(_columns(study.methods or [study.base.method]), {})
    _check_published(study.published, all_tasks, all_columns)
    rows = all_tasks if tasks is None else _chosen_tasks(_listed(tasks, "tasks"), all_tasks)
    columns = all_columns if methods is None else _chosen_columns(methods, all_columns)
    chosen_seeds = _seeds(study.seeds if seeds is None else seeds)
    if (count := len(rows) * len(columns) * len(chosen_seeds)) > MAX_RUNS:
        raise InputError(f"The study has {count} runs, and the limit is {MAX_RUNS}. Divide it.")
    cells = [
        _cell(study.base, task, column, rows[task], columns[column], overrides)
        for task in rows
        for column in columns
    ]
    _require_taken(cells, overrides)
    # A figure for the mean of all tasks says nothing about a part of them.
    shown = {*rows, MEAN} if len(rows) == len(all_tasks) else set(rows)
    published = {key: float(value) for key, value in study.published.items() if key[0] in shown}
    if study.reference not in ("", *all_columns, *columns):
        raise InputError(f"Study.reference is {study.reference!r}, which is none of its methods.")
    reference = study.reference if study.reference in columns else next(iter(_baselines(columns)))
    return Grid(study, cells, chosen_seeds, published, overrides, reference)


def _cell(base: Config, task: str, column: str, *overrides: Overrides) -> Cell:
    try:
        config = overridden(base, *overrides, {"compare_source_only": False, "seed": 0})
        given: Any = next((o["method"] for o in overrides[::-1] if "method" in o), base.method)
        config.method = name_of(given)
        validate(config)
        # What the base, a task or the user sets is for the columns that have it.
        own = {} if given == "auto" else own_hyperparameters(given)
        for name in vars(config.loss).keys() - own - DEFAULTS.keys():
            if f"loss.{name}" not in overrides[1]:
                delattr(config.loss, name)
        made = None if given == "auto" else make_method(given, config)
        if made:
            hide_target(made, config)
        if not (made and made.after):
            config.finetune.start_from = ""
    except InputError as error:
        raise InputError(f"Task {task}, method {column}: {error}") from error
    return Cell(task, column, config, given, overridden(base, *overrides[:-1]))


def _require_taken(cells: list[Cell], overrides: Overrides) -> None:
    given = {name for cell in cells for name in vars(overridden(cell.written, overrides).loss)}
    for name in given.difference(*(vars(cell.config.loss) for cell in cells)):
        raise InputError(f"config.loss.{name} is not a setting of any of the chosen methods.")


def _columns(methods: Mapping[str, Overrides] | Sequence[Any]) -> dict[str, Overrides]:
    if isinstance(methods, Mapping):
        methods = {n: {"method": each} if _is_made(each) else each for n, each in methods.items()}
        # A column that is called dann must not run the base's method under that name.
        return {
            name: {"method": name, **each} if name in METHODS else each
            for name, each in _checked(methods, "method").items()
        }
    listed = _listed(methods, "methods")
    names = [name_of(each) if _is_made(each) else each for each in listed]
    _refuse_repeats(names, "method")
    return _checked({n: {"method": each} for n, each in zip(names, listed, strict=True)}, "method")


def _is_made(choice: Any) -> bool:
    """Whether it is a method or its factory, and not a name."""
    return isinstance(choice, Method) or callable(choice)


def _chosen_columns(methods: Sequence[Any], known: dict[str, Overrides]) -> dict[str, Overrides]:
    chosen = _columns(_listed(methods, "methods"))
    for name, each in chosen.items():
        if _is_made(each["method"]):
            continue
        if name not in (*known, *METHODS, "auto"):
            choices = ", ".join({**known, **METHODS})
            raise InputError(f"--methods names {name!r}; choose from: {choices}.")
        chosen[name] = known.get(name, each)
    return _with_baseline(chosen, known)


def _baselines(among: dict[str, Overrides]) -> dict[str, Overrides]:
    return {n: each for n, each in among.items() if name_of(each.get("method", "")) == BASELINE}


def _with_baseline(
    columns: dict[str, Overrides], known: dict[str, Overrides]
) -> dict[str, Overrides]:
    """Puts source-only first if it is absent: the study's own, or else on the base's settings."""
    if _baselines(columns):
        return columns
    if BASELINE in columns:
        raise InputError(f"The column {BASELINE} runs another method. Rename it.")
    return (_baselines(known) or {BASELINE: {"method": BASELINE}}) | columns


def _chosen_tasks(names: list[str], known: dict[str, Overrides]) -> dict[str, Overrides]:
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"--tasks names {unknown[0]!r}; choose from: {', '.join(known)}.")
    return {name: known[name] for name in names}


def _seeds(seeds: Iterable[int]) -> list[int]:
    listed = _listed(seeds, "seeds")
    for seed in listed:
        if not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**32):
            raise InputError(f"The seed {seed!r} is not a whole number from 0 to 2^32 - 1.")
    _refuse_repeats(listed, "seed")
    return [int(seed) for seed in listed]


def _listed(items: Any, what: str) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable) or not (found := list(items)):
        raise InputError(f"The study's {what} are {items!r}. Give a list of at least one.")
    return found


def _refuse_repeats(items: Sequence[Any], what: str) -> None:
    for name, count in collections.Counter(map(str, items)).items():
        if count > 1:
            raise InputError(f"The {what} {name} is listed twice. List each once.")


def _checked(named: Any, what: str) -> dict[str, Overrides]:
    if not isinstance(named, Mapping):
        raise InputError(f"The study's {what}s must be a dict from names to dicts of settings.")
    for name, overrides in named.items():
        if not (isinstance(name, str) and name.strip() and isinstance(overrides, Mapping)):
            raise InputError(
                f"The {what} {name!r} needs a name that is text, and a dict of settings "
                'such as {"train.epochs": 5}.'
            )
        for fixed in {"seed", "method" if what == "task" else "seed"}.intersection(overrides):
            raise InputError(f"The {what} {name} sets {fixed}. That belongs in Study.{fixed}s.")
    return dict(named)


def _check_published(
    published: Mapping[Any, Any], tasks: Iterable[str], columns: Iterable[str]
) -> None:
    keys = {(task, column) for task in [*tasks, MEAN] for column in columns}
    for key, value in published.items():
        if key not in keys:
            raise InputError(f"Study.published has {key!r}, which is no (task, method) of it.")
        if not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
            raise InputError(f"Study.published[{key!r}] is {value!r}; give a fraction up to 1.")
