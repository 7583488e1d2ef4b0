"""Trains one phase in a workdir, from its newest checkpoint to its finished weights."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from bearing_jax.data.task import Task
from bearing_jax.errors import InputError
from bearing_jax.models.network import Weights
from bearing_jax.report.curves import curves
from bearing_jax.runs.arrays import array_digest, load_arrays, save_arrays
from bearing_jax.runs.checkpoints import Checkpoints
from bearing_jax.runs.compiled import compiled, init_state, state_shapes
from bearing_jax.runs.evaluation import Evaluation, evaluate, evaluate_domains, final_weights
from bearing_jax.runs.features import save_features, thinned
from bearing_jax.runs.history import Row, append_history, read_history, rewind_history
from bearing_jax.runs.loop import Stage, diverged, stages
from bearing_jax.runs.memory import planned_bytes
from bearing_jax.runs.once import Once
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.workdir import CHECKPOINTS_FOLDER, CURVES_FOLDER, MODEL_FOLDER
from bearing_jax.training.devices import local_copy


class Progress(NamedTuple):
    network: str
    step: int
    steps: int
    loss: float | None


class Fitted(NamedTuple):
    weights: Weights
    resumed_from_step: int
    seconds: float = 0.0
    step_bytes: int = 0
    """0 if the phase was finished already."""


Trainings = Once[tuple[Path, str, Fitted]]
"""Each with the workdir and the name that it was trained under, and its last step's weights.
Phases that differ only in how they are scored share one."""


class Job(NamedTuple):
    """What the phases of a run have in common."""

    task: Task
    workdir: Path
    seed: int
    trainings: Trainings
    on_progress: Callable[[Progress], None]
    evaluations: Once[Evaluation]

    def on_target(self, phase: Phase, weights: Weights) -> Evaluation:
        """A curve's last point is often the result too, and is then computed once."""
        key = phase, array_digest(weights)
        return self.evaluations.get(key, lambda: evaluate(phase, weights, self.task.target))


def finished(phase: Phase, workdir: Path) -> Fitted | None:
    """Its saved model, if that loads."""
    shapes, devices, weights = phase.program.network.shapes, phase.devices, None
    with contextlib.suppress(InputError):
        if devices.is_lead and (model := workdir / MODEL_FOLDER / phase.name).exists():
            weights = load_arrays(model, shapes)
    if not devices.from_lead(weights is not None):
        return None
    return Fitted(devices.from_lead(weights or phase.blank_weights()), phase.sampler.steps)


def fit(
    phase: Phase, job: Job, start: Weights | None = None, keep_features: bool = False
) -> Fitted:
    """The arrays that `start` has replace the random initial ones."""
    if phase.given is not None:
        fitted = Fitted(phase.given, phase.sampler.steps)
    else:
        must_step = keep_features or phase.sampler.config.tensorboard  # Both write as it goes.
        fitted = (
            _train(phase, job, start, keep_features) if must_step else _shared(phase, job, start)
        )
        weights = final_weights(phase, fitted.weights, job.task.target)
        fitted = fitted._replace(weights=jax.device_get(weights))
    if phase.devices.is_lead:
        save_arrays(job.workdir / MODEL_FOLDER / phase.name, fitted.weights)
    return fitted


def _shared(phase: Phase, job: Job, start: Weights | None) -> Fitted:
    """Trains it, or takes the weights and the curves of a phase that took the same steps."""
    program, steps = phase.program, phase.sampler.steps
    key = program, phase.sampler.fingerprint, job.seed, array_digest([program.values, start])
    workdir, name, fitted = job.trainings.get(
        key, lambda: (job.workdir, phase.name, _train(phase, job, start, False))
    )
    if (workdir, name) != (job.workdir, phase.name) and phase.devices.is_lead:
        rows = [row for row in read_history(workdir) if row["network"] == name]
        for row in rows:
            row["network"] = phase.name
            row.pop("target_accuracy", None)  # It may be of other windows.
        rows[-1] |= _accuracy(phase, job, fitted.weights)
        rewind_history(job.workdir, phase.name, 0)
        append_history(job.workdir, rows)
        job.on_progress(Progress(phase.name, steps, steps, rows[-1]["loss"]))
    return fitted


def _train(phase: Phase, job: Job, start: Weights | None, keep_features: bool) -> Fitted:
    program, steps, devices, name = phase.program, phase.sampler.steps, phase.devices, phase.name
    started, workdir, config = time.perf_counter(), job.workdir, phase.sampler.config
    with (
        Checkpoints(workdir / CHECKPOINTS_FOLDER / name) as checkpoints,
        curves(workdir / CURVES_FOLDER / name, devices.is_lead and config.tensorboard) as draw,
    ):
        state = checkpoints.latest(state_shapes(program)) if devices.is_lead else None
        state = devices.from_lead(state or init_state(program, job.seed, start))
        weights, first = state.weights, int(state.step)
        if devices.is_lead:
            draw(rewind_history(workdir, name, first))
        job.on_progress(Progress(name, first, steps, None))
        for stage in stages(phase, job.seed, state):
            weights = local_copy(stage.state.weights)
            if devices.is_lead:
                append_history(workdir, rows := _rows(phase, job, stage, weights))
                draw(rows)
            if devices.is_lead and stage.evaluate and keep_features:
                found = evaluate_domains(phase, weights, job.task)
                points = {key: thinned(each.features, each.labels) for key, each in found.items()}
                save_features(workdir, stage.step // phase.sampler.steps_per_epoch, points)
            if devices.is_lead and stage.checkpoint:
                saved = jax.tree.map(np.array, jax.device_get(local_copy(stage.state)))
                if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(saved)):
                    raise diverged("state", stage.step)
                checkpoints.save(saved)
            job.on_progress(Progress(name, stage.step, steps, stage.metrics["loss"][-1].item()))
    memory = planned_bytes(compiled(program, phase.sampler.buffer_size))
    return Fitted(jax.device_get(weights), first, time.perf_counter() - started, memory)


def _rows(phase: Phase, job: Job, stage: Stage, weights: Weights) -> list[Row]:
    first, per_epoch = stage.step - len(stage.metrics["loss"]) + 1, phase.sampler.steps_per_epoch
    rows = [
        {"network": phase.name, "step": step, "epoch": step / per_epoch}
        | {name: values[step - first].item() for name, values in stage.metrics.items()}
        for step in range(first, stage.step + 1)
    ]
    if stage.evaluate:
        rows[-1] |= _accuracy(phase, job, weights)
    return rows


def _accuracy(phase: Phase, job: Job, weights: Weights) -> Row:
    score = job.on_target(phase, weights).score
    return {"target_accuracy": score.accuracy} if score else {}
