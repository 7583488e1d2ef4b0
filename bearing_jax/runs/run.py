"""Carries out a recipe in its workdir."""

import contextlib
import functools
import importlib
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bearing_jax.backend import detect
from bearing_jax.data.task import Task
from bearing_jax.runs.compiled import compiled, init_state
from bearing_jax.runs.evaluation import rehearse
from bearing_jax.runs.fit import Fitted, Job, Progress, Trainings, finished, fit
from bearing_jax.runs.memory import require_room
from bearing_jax.runs.once import Once
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.recipe import Recipe
from bearing_jax.runs.record import fingerprint
from bearing_jax.runs.results import conclude
from bearing_jax.runs.workdir import claim
from bearing_jax.training.devices import Devices
from bearing_jax.training.peers import Peers


def execute(
    recipe: Recipe,
    folder: Path,
    devices: Devices,
    figure: bool,
    on_progress: Callable[[Progress], None],
    trainings: Trainings | None = None,
) -> dict[str, Any]:
    """Trains whatever is left. Of several processes, only the first gets the result."""
    record, peers = recipe.record, Peers(alone=not devices.spans_processes)
    used = devices.enough_for(max(each.program.traced.flops for each in recipe.phases))
    chain = [each.on(used) for each in recipe.phases]
    beside = [recipe.baseline.on(used)] if recipe.baseline else []
    peers.require_same(fingerprint(record))
    with contextlib.ExitStack() as held:
        with peers.together():
            if devices.is_lead:
                held.enter_context(claim(folder, record))
        pool = held.enter_context(ThreadPoolExecutor())
        get_ready = functools.partial(_get_ready, chain[-1], recipe.task, figure, pool)
        reporter = _Reporter(on_progress, get_ready)
        held.callback(reporter.stop)
        evaluations = Once[Any](most=len(chain + beside))
        seed, trainings = record.config.seed, trainings or Trainings(1)
        job = Job(recipe.task, folder, seed, trainings, reporter, evaluations)
        fitted = {each: found for each in chain + beside if (found := finished(each, folder))}
        with peers.together():
            if left := [e for e in chain + beside if e not in fitted and e.given is None]:
                reporter(Progress(left[0].name, 0, left[0].sampler.steps, None))
                _compile(left, seed, pool)
        has_idle_core = detect().on_cpu and len(devices.all) >= 2 * len(used.all)
        at_once = {e: pool.submit(fit, e, job) for e in beside if e in left and has_idle_core}
        _fit_in_turn(chain, recipe, job, fitted)
        for phase in (each for each in beside if each not in fitted):
            fitted[phase] = at_once[phase].result() if phase in at_once else fit(phase, job)
        if not devices.is_lead:
            return {}
        return conclude(job, record, chain, {e: fitted[e] for e in chain + beside}, figure)


def _fit_in_turn(chain: list[Phase], recipe: Recipe, job: Job, fitted: dict[Phase, Fitted]) -> None:
    start = recipe.start
    for phase in chain:
        if phase not in fitted:
            keep_features = recipe.record.config.train.keep_features and phase is chain[-1]
            fitted[phase] = fit(phase, job, start and phase.inherit(*start), keep_features)
        start = fitted[phase].weights, phase.classes


def _compile(phases: list[Phase], seed: int, pool: Executor) -> None:
    """Side by side, since XLA leaves most cores idle. Refuses a step that would not fit."""
    steps = [pool.submit(compiled, each.program, each.sampler.buffer_size) for each in phases]
    pool.submit(init_state, phases[0].program, seed)
    for phase, step in zip(phases, steps, strict=True):
        assert phase.program.mesh is not None
        devices = phase.program.mesh.local_devices
        require_room(step.result(), devices, phase.sampler.config.batch_size)


def _get_ready(phase: Phase, task: Task, figure: bool, pool: Executor) -> None:
    """What the run needs later, made while it steps. Any fault recurs where it is needed."""
    pool.submit(rehearse, phase, task.target)
    for module in ["orbax.checkpoint", *(["bearing_jax.report.run_figure"] if figure else [])]:
        pool.submit(importlib.import_module, module)


class _Reporter:
    """Lets the threads that train report one at a time, and ends them when the run has ended."""

    def __init__(
        self, on_progress: Callable[[Progress], None], after_first_step: Callable[[], None]
    ) -> None:
        self._on_progress, self._lock, self._has_ended = on_progress, threading.Lock(), False
        self._after_first_step = functools.cache(after_first_step)

    def stop(self) -> None:
        self._has_ended = True

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            if self._has_ended:
                raise CancelledError
            self._on_progress(progress)
            if progress.loss is not None:
                self._after_first_step()
