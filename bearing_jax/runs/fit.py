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
from bearing_jax.runs.arrays import load_arrays, save_arrays
from bearing_jax.runs.checkpoints import Checkpoints
from bearing_jax.runs.evaluation import evaluate, evaluate_domains, final_weights
from bearing_jax.runs.features import save_features, thinned
from bearing_jax.runs.history import Row, append_history, rewind_history
from bearing_jax.runs.loop import Stage, diverged, stages
from bearing_jax.runs.memory import planned_bytes
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.program import compiled, init_state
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


def fit(
    phase: Phase,
    task: Task,
    workdir: Path,
    seed: int,
    on_progress: Callable[[Progress], None],
    start: Weights | None = None,
    keep_features: bool = False,
) -> Fitted:
    """The arrays that `start` has replace the random initial ones. A finished model is kept."""
    program, steps, devices, name = phase.program, phase.sampler.steps, phase.devices, phase.name
    started, model = time.perf_counter(), workdir / MODEL_FOLDER / name
    config, finished = phase.sampler.config, None
    with contextlib.suppress(InputError):
        finished = load_arrays(model, program.network.shapes) if devices.is_lead else None
    if devices.from_lead(finished is not None):
        blank = jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), program.network.shapes)
        return Fitted(devices.from_lead(finished or blank), steps)
    with (
        Checkpoints(workdir / CHECKPOINTS_FOLDER / name) as checkpoints,
        curves(workdir / CURVES_FOLDER / name, devices.is_lead and config.tensorboard) as draw,
    ):
        state = checkpoints.latest(program.state) if devices.is_lead else None
        state = devices.from_lead(state or init_state(program, seed, start))
        weights, first = state.weights, int(state.step)
        if devices.is_lead:
            draw(rewind_history(workdir, name, first))
        on_progress(Progress(name, first, steps, None))
        for stage in stages(phase, seed, state):
            weights = local_copy(stage.state.weights)
            if devices.is_lead:
                append_history(workdir, rows := _rows(phase, task, stage, weights))
                draw(rows)
            if devices.is_lead and stage.evaluate and keep_features:
                found = evaluate_domains(phase, weights, task)
                points = {key: thinned(each.features, each.labels) for key, each in found.items()}
                save_features(workdir, stage.step // phase.sampler.steps_per_epoch, points)
            if devices.is_lead and stage.checkpoint:
                saved = jax.tree.map(np.array, jax.device_get(local_copy(stage.state)))
                if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(saved)):
                    raise diverged("state", stage.step)
                checkpoints.save(saved)
            on_progress(Progress(name, stage.step, steps, stage.metrics["loss"][-1].item()))
        weights = jax.device_get(final_weights(phase, weights, task.target))
    if devices.is_lead:
        save_arrays(model, weights)
    memory = planned_bytes(compiled(program, phase.sampler.buffer_size))
    return Fitted(weights, first, time.perf_counter() - started, memory)


def _rows(phase: Phase, task: Task, stage: Stage, weights: Weights) -> list[Row]:
    first, per_epoch = stage.step - len(stage.metrics["loss"]) + 1, phase.sampler.steps_per_epoch
    rows = [
        {"network": phase.name, "step": step, "epoch": step / per_epoch}
        | {name: values[step - first].item() for name, values in stage.metrics.items()}
        for step in range(first, stage.step + 1)
    ]
    if stage.evaluate and (score := evaluate(phase, weights, task.target).score):
        rows[-1]["target_accuracy"] = score.accuracy
    return rows
