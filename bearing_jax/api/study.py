"""`study`: tasks by methods by seeds, as one table."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

from bearing_jax.api.configs import as_study, load_study
from bearing_jax.api.tasks import read_task
from bearing_jax.config import Config
from bearing_jax.data.domains import find_folds
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import Inputs, PathLike, as_path, make_hints
from bearing_jax.runs.registry import Maker
from bearing_jax.studies.engine import StudyProgress, run_study
from bearing_jax.studies.grid import lay_out
from bearing_jax.studies.workdir import slug
from bearing_jax.study_config import Overrides, Study


def study(
    config: Study | Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    workdir: PathLike | None = None,
    tasks: Sequence[str] | None = None,
    methods: Sequence[str | Maker] | None = None,
    seeds: Iterable[int] | None = None,
    overrides: Overrides | None = None,
    devices_per_run: int = 1,
    figure: bool = True,
    on_progress: Callable[[StudyProgress], None] = lambda progress: None,
    **facts: Unpack[Facts],
) -> dict[str, Any]:
    """Trains every method on every task with every seed, and writes the tables.

    Called again, it trains only the runs that are new, changed, unfinished or failed.

    Args:
      config: a `Study` or a `Config`, a file that makes one, or the name of a shipped one.
      source: as for `train`, like `target`, `data_dir`, and the `facts`.
      workdir: where runs and tables are saved. By default `runs/study-NAME`.
      tasks: some of the study's, by name.
      methods: some of the study's, any registered ones, or `Method`s. Source-only is added.
      seeds: in place of the study's.
      overrides: settings for every run, such as `{"train.epochs": 100}`.
      devices_per_run: each group of so many devices trains one run at a time.
      figure: whether to draw the study's figure.
      on_progress: called from the threads that train, one at a time.

    Returns:
      The contents of `results.json`, whose "failed" counts the runs that failed. Of several
      processes, all but the first return only that count.

    Raises:
      InputError: before any training, for a mistake in any task, any method or the workdir.
    """
    chosen = as_study(config) if isinstance(config, Study | Config) else load_study(config)
    # Every task goes through the inputs, and an iterator would serve only the first.
    source, target = (
        list(each) if isinstance(each, Iterator) else each for each in (source, target)
    )
    hints, overrides = make_hints(**facts), overrides or {}
    folds = functools.partial(find_folds, source=source, data_dir=data_dir, hints=hints)
    grid = lay_out(chosen, overrides, tasks, methods, seeds, folds)
    if source is not None or target is not None:
        grid = dataclasses.replace(grid, published={})  # They were measured on other data.
    if any(each is not None for each in (source, target, *facts.values())):
        grid = dataclasses.replace(grid, has_own_data=True)
    read = functools.partial(
        read_task, source=source, target=target, data_dir=data_dir, hints=hints
    )
    folder = Path("runs", f"study-{slug(chosen.name)}") if workdir is None else as_path(workdir)
    return run_study(grid, read, folder, devices_per_run, figure, on_progress)
