"""Reads the task that a call and its config describe."""

import dataclasses

from bearing_jax.config import Config, validate
from bearing_jax.data.domains import NO_SOURCE, find_domains, read_domains
from bearing_jax.data.entry import Hints
from bearing_jax.data.inputs import Inputs, PathLike, as_path
from bearing_jax.data.simulated import simulated_domains
from bearing_jax.data.task import Task, build_task
from bearing_jax.errors import InputError
from bearing_jax.runs.model import Model, read_model


def read_task(
    config: Config,
    source: Inputs | None,
    target: Inputs | None,
    data_dir: PathLike | None,
    hints: Hints,
) -> tuple[Task, Model | None]:
    """The task, and any saved run that takes its source's place.

    They depend on `config.data` and `config.finetune.start_from`, and on no other setting.
    """
    validate(config)
    if start := _saved_start(config):
        if source is not None:
            raise InputError("config.finetune.start_from takes the place of --source; give one.")
        source = NO_SOURCE
    given = any(each is not None for each in (source, target, data_dir))
    simulated = not (given or config.data.source.dataset)
    if simulated:
        source, target = simulated_domains()
    classes = start.classes if start else ()
    found = find_domains(config.data, source, target, data_dir, hints, classes)
    first, second, domains = read_domains(config.data, found)
    saved = start.preprocessing if start else None
    task = build_task(None if source is NO_SOURCE else first, second, config.data, saved, domains)
    return dataclasses.replace(task, simulated=simulated), start


def _saved_start(config: Config) -> Model | None:
    """The finished run that fine-tuning goes on from, if any."""
    if not config.finetune.start_from:
        return None
    try:
        return read_model(as_path(config.finetune.start_from))
    except InputError as error:
        raise InputError(f"config.finetune.start_from: {error}") from error
