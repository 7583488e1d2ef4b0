"""From settings and a task to a run that is ready to start, with its identity."""

import copy
import dataclasses
import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearing_jax.config import Config, validate
from bearing_jax.data.labelled import labelled_recordings
from bearing_jax.data.task import Task
from bearing_jax.diagnosis.familiar import Familiar, summarise
from bearing_jax.errors import InputError
from bearing_jax.files import digest
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods import Method
from bearing_jax.models.network import Weights
from bearing_jax.report.curves import require_tensorboard
from bearing_jax.runs.anchoring import choose_method, find_anchors
from bearing_jax.runs.model import Model
from bearing_jax.runs.phases import Phase, make_phase
from bearing_jax.runs.program import Program
from bearing_jax.runs.record import Record, library_versions
from bearing_jax.runs.registry import BASELINE, Maker, as_settings, fit_to_source, make_method


@dataclass(frozen=True, eq=False)
class Recipe:
    record: Record
    task: Task
    phases: tuple[Phase, ...]
    """The method's. Each goes on from the one before, and the last gives the run's network."""
    baseline: Phase | None
    """A source-only network, which trains by itself; or else the saved network, as it is."""
    start: tuple[Weights, tuple[str, ...]] | None
    """A saved network and its classes, in place of the method's earlier phases."""


def prepare(
    config: Config,
    task: Task,
    choice: Maker | str,
    saved: Model | None = None,
    programs: dict[Any, Any] | None = None,
) -> Recipe:
    """Raises whatever would stop the run before its first step, but for its folder and memory."""
    config, known = copy.deepcopy(config), {} if programs is None else programs
    choice, notes = choose_method(choice, task)
    method = _settle(config, choice, task)
    if method.hyperparameters.get("num_domains") == 1:
        notes += (f"{method.name} compares domains, and the source is one. Set data.domain_by.",)
    start, started_from = None, None
    if saved:
        first = next(iter(saved.classifiers.values()))
        config.model, start = saved.architecture, (first.host_weights(), saved.classes)
        task = dataclasses.replace(task, classes=saved.classes)
        started_from = hashlib.sha256(np.asarray(first.weights).data).hexdigest()
    of_source = functools.cache(functools.partial(summarise, task.source.labelled_originals(), ()))
    familiar = _familiar(config, task, method, saved, of_source)
    extras, more = find_anchors(method, task, of_source)
    task = dataclasses.replace(task, notes=task.notes + notes + more)
    chain = [method] if saved else method.phases
    phases = tuple(make_phase(config, task, each, extras, known) for each in chain)
    baseline, networks = None, [method.name]
    witness = next(iter(saved.classifiers)) if saved else BASELINE
    if config.compare_source_only and not method.fine_tunes and method.name != witness:
        networks.append(witness)
        if start:
            baseline = phases[0].as_given(witness, start[0])
        elif all(each.name != BASELINE for each in chain):
            shared = dataclasses.replace(config, loss=_shared(config.loss))
            baseline = make_phase(config, task, make_method(BASELINE, shared), {}, known)
    if len(phases) == 1 and not method.fine_tunes:
        config.train.epochs = phases[0].sampler.epochs
    record = Record(
        config=config,
        classes=list(phases[-1].classes),
        preprocessing=task.preprocessing,
        networks=networks,
        data={"source": list(task.source.recordings), "target": list(task.target.recordings)},
        simulated=task.simulated,
        versions=library_versions(),
        adapted=any(each.adapts for each in chain),
        open_set=method.open_set,
        extras=extras,
        started_from=started_from,
        code=digest([_code(each.program) for each in (*phases, baseline) if each]),
        familiar=familiar,
    )
    return Recipe(record, task, phases, baseline, start)


def _settle(config: Config, choice: Maker | str, task: Task) -> Method:
    """Makes the method, and writes what it and the task decide into the config."""
    domains = len({each["domain"] for each in task.source.recordings})
    fit_to_source(choice, config, domains, bool(task.target.recordings))
    method = make_method(choice, config)
    config.method, config.loss = method.name, Hyperparameters(**as_settings(method))
    config.model.channels = max(len(task.preprocessing.channels), 1)
    validate(config)
    if config.train.tensorboard:
        require_tensorboard()
    names = [each.name for each in method.phases]
    if len(set(names)) < len(names):
        raise InputError(f"The phases of {method.name} are {names}. Give each its own name.")
    return method


def _code(program: Program) -> list[Any]:
    """With the two fields of its method that act outside the step."""
    method = program.method
    return [program.traced.code, program.values, method.fine_tunes, method.target_statistics]


def _shared(given: Hyperparameters) -> Hyperparameters:
    return Hyperparameters(margin=given.margin, divisor=given.divisor)


def _familiar(
    config: Config,
    task: Task,
    method: Method,
    saved: Model | None,
    of_source: Callable[[], Familiar],
) -> Familiar | None:
    """It sways verdicts, so it takes in no more than training does."""
    unlabelled = task.target.originals if method.adapts else ()
    if method.fine_tunes:
        labelled = labelled_recordings(task.target, task.preprocessing.sample_rate, config.finetune)
        return summarise(labelled, unlabelled)
    if saved:
        return saved.familiar and saved.familiar | summarise((), task.target.originals)
    return of_source() | summarise((), unlabelled)
