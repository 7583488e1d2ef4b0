"""Trains one network in a workdir, from its newest checkpoint to its finished weights."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from bearing_jax.config import Config
from bearing_jax.data.task import Task
from bearing_jax.models.network import Weights
from bearing_jax.store.checkpoints import Checkpoints
from bearing_jax.store.history import Row, append_history, rewind_history
from bearing_jax.store.model import save_weights
from bearing_jax.training import devices
from bearing_jax.training.evaluation import evaluate, weights_for
from bearing_jax.training.loop import Stage, diverged, stages
from bearing_jax.training.schedule import Schedule, schedule_for
from bearing_jax.training.step import Program, init_state


class Progress(NamedTuple):
    network: str
    step: int
    steps: int
    loss: float | None


class Fitted(NamedTuple):
    weights: Weights
    steps: int
    resumed_from_step: int
    seconds: float


def fit(
    program: Program,
    task: Task,
    config: Config,
    workdir: Path,
    on_progress: Callable[[Progress], None],
) -> Fitted:
    started, name = time.perf_counter(), program.method.name
    schedule = schedule_for(task, config, program.method.uses_target)
    with Checkpoints(workdir, name) as checkpoints:
        first, state = 0, init_state(program, config.seed)
        if devices.is_lead():
            first, state = checkpoints.latest(like=state) or (first, state)
            rewind_history(workdir, name, first)
        first, state = devices.from_lead((np.int32(first), state))
        weights = state.weights
        on_progress(Progress(name, int(first), schedule.steps, None))
        for stage in stages(program, schedule, state, int(first)):
            weights = devices.local_copy(stage.state.weights)
            if devices.is_lead():
                append_history(workdir, _rows(program, task, schedule, stage, weights))
            if devices.is_lead() and stage.checkpoint:
                saved = jax.tree.map(np.array, jax.device_get(devices.local_copy(stage.state)))
                if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(saved)):
                    raise diverged("state", stage.step)
                checkpoints.save(stage.step, saved)
            loss = stage.metrics["loss"][-1].item()
            on_progress(Progress(name, stage.step, schedule.steps, loss))
        weights = weights_for(program, weights, task.target)
    if devices.is_lead():
        save_weights(workdir, name, weights)
    return Fitted(weights, schedule.steps, int(first), time.perf_counter() - started)


def _rows(
    program: Program, task: Task, schedule: Schedule, stage: Stage, weights: Weights
) -> list[Row]:
    first = stage.step - len(stage.metrics["loss"]) + 1
    rows = [
        {"network": program.method.name, "step": step, "epoch": step / schedule.steps_per_epoch}
        | {name: values[step - first].item() for name, values in stage.metrics.items()}
        for step in range(first, stage.step + 1)
    ]
    if stage.evaluate and (score := evaluate(program, weights, task.target, task.classes).score):
        rows[-1]["target_accuracy"] = score.accuracy
    return rows
