"""`train`: from recordings to a saved, scored model."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bearing_jax import backend
from bearing_jax.api.configs import load_config
from bearing_jax.api.domains import read_domains
from bearing_jax.api.inputs import Bearing, Inputs, Orders, PathLike, as_path, make_hints
from bearing_jax.api.results import conclude
from bearing_jax.config import Config, validate
from bearing_jax.data.simulated import simulated_domains
from bearing_jax.data.task import Task, build_task
from bearing_jax.errors import InputError
from bearing_jax.methods import Method, method_named
from bearing_jax.methods.source_only import SOURCE_ONLY
from bearing_jax.models.network import network_named
from bearing_jax.store.record import Record, fingerprint, library_versions
from bearing_jax.store.workdir import claim, default_workdir
from bearing_jax.training import devices
from bearing_jax.training.fit import Progress, fit
from bearing_jax.training.schedule import schedule_for
from bearing_jax.training.step import Program


def train(
    config: Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    workdir: PathLike | None = None,
    method: Method | None = None,
    sample_rate: float | None = None,
    rpm: float | None = None,
    channel: str | int | None = None,
    bearing: Bearing | None = None,
    orders: Orders | None = None,
    figure: bool = True,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> dict[str, Any]:
    """Trains on a labelled source, adapts to a target, and saves and scores the model.

    Called again with the same workdir, it resumes. With no data, it uses two simulated machines.

    Args:
      config: a `Config`, a config file, or the name of a shipped one.
      source: manifests, folders with one subfolder per class, or labelled `Recording`s.
      target: the same, or files or arrays. Its labels, if any, serve only to score.
      data_dir: the folder that holds the datasets which the config names.
      workdir: where the run is saved. By default a folder under `runs`, named after its settings.
      method: a method of your own, in place of `config.method`.
      sample_rate: in Hz. It and the next four arguments are the flags of the same names.
      figure: whether to draw the curves, the confusion matrix and the t-SNE.
      on_progress: called after each compiled call of the train step.

    Returns:
      The contents of `result.json`. Of several processes, all but the first return an empty dict.

    Raises:
      InputError: before any training, for a mistake in the data, the config or the workdir.
      DivergedError: if the loss stops being finite.
    """
    backend.use_cpu_cores()
    config = copy.deepcopy(config) if isinstance(config, Config) else load_config(config)
    validate(config)
    method = method or method_named(config.method)
    config.method = method.name
    hints = make_hints(sample_rate, rpm, channel, bearing, orders)
    given = any(each is not None for each in (source, target, data_dir))
    simulated = not (given or config.data.source.dataset)
    if simulated:
        source, target = simulated_domains()
    task = build_task(*read_domains(config.data, source, target, data_dir, hints), config.data)
    programs = programs_for(config, task, method)
    config.train.epochs = schedule_for(task, config, method.uses_target).epochs
    record = Record(
        config=dataclasses.asdict(config),
        classes=list(task.classes),
        preprocessing=dataclasses.asdict(task.preprocessing),
        networks=[program.method.name for program in programs],
        data={"source": list(task.source.recordings), "target": list(task.target.recordings)},
        simulated=simulated,
        versions=library_versions(),
    )
    folder = default_workdir(record) if workdir is None else as_path(workdir)
    with _claim_together(folder, record):
        fitted = {each: fit(each, task, config, folder, on_progress) for each in programs}
        return conclude(folder, record, task, fitted, figure) if devices.is_lead() else {}


@contextlib.contextmanager
def _claim_together(folder: Path, record: Record) -> Iterator[None]:
    """The lead process claims the workdir. If it cannot, no other waits for it in a step."""
    if not devices.all_agree(fingerprint(record)):
        raise InputError("The processes differ in their settings or data. Give all the same.")
    with contextlib.ExitStack() as held:
        try:
            if devices.is_lead():
                held.enter_context(claim(folder, record))
        except InputError:
            devices.from_lead(False)
            raise
        if not devices.from_lead(True):
            raise InputError("Process 0 cannot use its workdir; see its message.")
        yield


def programs_for(config: Config, task: Task, method: Method) -> list[Program]:
    """The method's program, then the source-only one if the config asks for a comparison."""
    if method.uses_target and not len(task.target.train):
        raise InputError(
            f"The method {method.name} adapts to a target. Give --target, "
            "or train without one with --config.method=source_only."
        )
    compare = config.compare_source_only and method.name != SOURCE_ONLY.name
    return [
        Program(
            network=network_named(config.model, len(task.classes)),
            method=each,
            loss=config.loss,
            augment=config.augment,
            window=task.preprocessing.window,
            backend=backend.detect(config.train.precision),
            mesh=devices.mesh_for(config.train.batch_size),
        )
        for each in [method] + [SOURCE_ONLY] * compare
    ]
