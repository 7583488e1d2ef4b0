"""Drives the compiled step through a phase."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bearing_jax.backend import detect
from bearing_jax.errors import DivergedError
from bearing_jax.runs.compiled import STEPS_PER_CALL, take_steps
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.program import Program
from bearing_jax.training.devices import replicate
from bearing_jax.training.trainer import TrainState

_CHECKPOINT_SECONDS = 15


class Stage(NamedTuple):
    """The run after one compiled call. Its `state` is valid until the next is asked for."""

    step: int
    state: TrainState
    metrics: dict[str, np.ndarray]
    """Of each step in the call."""
    evaluate: bool
    checkpoint: bool


def stages(phase: Phase, seed: int, state: TrainState) -> Iterator[Stage]:
    """Trains from `state` to the end, pausing wherever an evaluation or a checkpoint is due."""
    program, sampler = phase.program, phase.sampler
    config, step = sampler.config, int(state.step)
    eval_every = -(-sampler.epochs // 8) if config.eval_every is None else config.eval_every
    periods = [
        sampler.steps_per_epoch * (epochs or sampler.epochs)
        for epochs in (eval_every, config.checkpoint_every)
    ]
    at_once = steps_per_call(program, config.batch_size)
    state, signal = replicate((state, sampler.buffer()), program.mesh)
    saved_at = time.monotonic()
    while step < sampler.steps:
        count = min(at_once, sampler.steps - step, *(each - step % each for each in periods))
        draws = sampler.draw(seed, step, count)
        state, metrics = take_steps(program, state, signal, draws, sampler.pace)
        if not (finite := np.isfinite(metrics["loss"])).all():
            raise diverged("loss", step + 1 + int(finite.argmin()))
        step += count
        evaluate, checkpoint = (step % each == 0 or step == sampler.steps for each in periods)
        if config.checkpoint_every is None and time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
            checkpoint, saved_at = True, time.monotonic()
        yield Stage(step, state, metrics, evaluate, checkpoint)


def steps_per_call(program: Program, batch_size: int) -> int:
    steps = detect().samples_per_call // (batch_size * program.window)
    return min(max(steps, 1), STEPS_PER_CALL) if program.loops else 1


def diverged(what: str, step: int) -> DivergedError:
    return DivergedError(
        f"Training stopped at step {step}: the {what} is not finite. Earlier checkpoints are kept. "
        "Try a lower --config.train.learning_rate, in a new --workdir."
    )
