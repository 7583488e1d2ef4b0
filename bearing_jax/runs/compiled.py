"""A program as code for the devices: its first state, and the loop that scans its step."""

import functools
import threading
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from bearing_jax.backend import detect, host_device
from bearing_jax.memory import release_free_memory
from bearing_jax.methods.method import Metrics
from bearing_jax.models.network import Weights
from bearing_jax.runs import traces
from bearing_jax.runs.once import Once
from bearing_jax.runs.optimizer import Pace
from bearing_jax.runs.program import ANY_PACE, Program
from bearing_jax.runs.sampling import Draws
from bearing_jax.training.trainer import TrainState

STEPS_PER_CALL = 64
_loops: Once[jax.stages.Compiled] = Once(most=32)
_TRACING = threading.Lock()
"""Tracing is Python, so threads that took turns at it would all begin to compile late."""


def init_state(program: Program, seed: int, start: Weights | None = None) -> TrainState:
    """Made on the host, where the many small random draws compile in a fraction of the time."""
    with jax.default_device(host_device()):
        return jax.device_get(_init(program, np.uint32(seed), start))


def state_shapes(program: Program) -> TrainState:
    with jax.default_device(host_device()):  # So that `init_state` finds the same trace.
        return _init.eval_shape(program, np.uint32(0), None)


# It runs once, so optimising it would cost more than it gains.
_init = jax.jit(
    Program.init, static_argnums=0, compiler_options={"xla_backend_optimization_level": 0}
)


def take_steps(
    program: Program, state: TrainState, signal: jax.Array, draws: Draws, pace: Pace
) -> tuple[TrainState, dict[str, np.ndarray]]:
    """Takes the drawn steps, at most `STEPS_PER_CALL`, in one call. `state` is used up."""
    count = len(draws.key)
    padded = jax.tree.map(lambda each: np.resize(each, (STEPS_PER_CALL, *each.shape[1:])), draws)
    loop = compiled(program, len(signal))
    state, metrics = loop(state, signal, padded, pace, program.values, np.int32(count))
    return state, {name: values[:count] for name, values in jax.device_get(metrics).items()}


def compiled(program: Program, buffer_size: int) -> jax.stages.Compiled:
    def compile_() -> jax.stages.Compiled:
        with _TRACING:
            lowered = scanned(program, buffer_size).lower()
        loop = lowered.compile(detect().compiler_options)
        release_free_memory()  # XLA leaves most of a gigabyte.
        return loop

    return _loops.get((program, buffer_size), compile_)


def scanned(program: Program, buffer_size: int) -> jax.stages.Traced:
    assert program.mesh is not None
    draws = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct((STEPS_PER_CALL, *x.shape), x.dtype), program.draws
    )
    signal = jax.ShapeDtypeStruct(program.shape_of(buffer_size), jnp.float32)
    arguments = state_shapes(program), signal, draws, ANY_PACE, program.values, np.int32(0)
    loop: Any = functools.partial(_loop, program, jax.jit(program.step))
    whole, divided = PartitionSpec(), PartitionSpec(None, None, program.axis_name)
    if program.axis_name is not None:
        specs = (whole, whole, Draws(divided, divided, divided, whole, whole), whole, whole, whole)
        loop = jax.shard_map(
            loop, mesh=program.mesh, in_specs=specs, out_specs=whole, check_vma=False
        )
    everywhere = NamedSharding(program.mesh, whole)
    shardings: Any = {"in_shardings": everywhere, "out_shardings": everywhere}
    key = [program.traced, program.mode, program.mesh, buffer_size]
    loop = traces.kept_loop(key, loop, arguments, shardings)
    return jax.jit(loop, donate_argnums=0, **shardings).trace(*arguments)


def _loop(
    program: Program,
    step: Any,
    state: TrainState,
    signal: jax.Array,
    draws: Draws,
    pace: Pace,
    values: dict[str, jax.Array],
    count: jax.Array,
) -> tuple[TrainState, Metrics]:
    """The count of steps is a value, not a shape, so calls of every length run the same code."""

    def arguments(index: Any) -> Any:
        return signal, jax.tree.map(lambda each: each[index], draws), pace, values

    def take(index: Any, carry: tuple[TrainState, Metrics]) -> tuple[TrainState, Metrics]:
        state, metrics = step(carry[0], *arguments(index))
        return state, {name: carry[1][name].at[index].set(metrics[name]) for name in metrics}

    shapes = step.eval_shape(state, *arguments(0))[1]
    log = {name: jnp.zeros(STEPS_PER_CALL, shape.dtype) for name, shape in shapes.items()}
    return (
        jax.lax.fori_loop(0, count, take, (state, log)) if program.loops else take(0, (state, log))
    )
