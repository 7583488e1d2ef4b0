"""A run's step, from drawn windows to the next state, and the compiled loop that scans it."""

import dataclasses
import functools
import hashlib
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from bearing_jax.backend import detect, host_device
from bearing_jax.config import Config
from bearing_jax.errors import InputError
from bearing_jax.methods.method import Method, Metrics
from bearing_jax.models.inputs import network_input
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.network import Network, Weights
from bearing_jax.runs.batches import cut_batch
from bearing_jax.runs.optimizer import Pace, make_optimizer
from bearing_jax.runs.registry import make_network
from bearing_jax.runs.sampling import Draws, Sampler
from bearing_jax.training.trainer import Trainer, TrainState, make_trainer, masked

STEPS_PER_CALL = 64
_ANY_PACE = Pace(*np.ones(3, np.float32))


@dataclass(frozen=True)
class Program:
    """Programs with equal code share what is compiled for a mode and a mesh."""

    network: Network = field(compare=False)
    method: Method = field(compare=False)
    config: Config = field(compare=False)
    window: int = field(compare=False)
    draws: Draws = field(compare=False)
    """The shapes of one step's."""
    state: Any = field(default=None, compare=False)
    """Its shapes."""
    code: str = ""
    """The SHA-256 of the program in its plain form, which is the same on any hardware."""
    has_stock_convolution: bool = False
    mode: Mode = PLAIN
    mesh: Mesh | None = None

    @property
    def axis_name(self) -> str | None:
        return self.mesh.axis_names[0] if self.mesh and self.mesh.size > 1 else None

    @property
    def loops(self) -> bool:
        """Inside a loop, a CPU would take XLA's convolution one number at a time."""
        return not (self.has_stock_convolution and self.mode.kernels == "cpu")

    def trainer(self, pace: Pace) -> Trainer:
        optimizer = make_optimizer(self.config.train, pace)
        options: Any = {"steps": pace.steps, "mode": self.mode, "axis_name": self.axis_name}
        return make_trainer(self.network, self.method, optimizer, **options)

    def shape_of(self, samples: int) -> tuple[int, ...]:
        channels = self.config.model.channels
        return (samples,) if channels == 1 else (samples, channels)

    def example(self) -> jax.Array:
        return network_input(jnp.zeros((1, *self.shape_of(self.window))), self.config.model.input)

    def init(self, seed: Any, start: Weights | None = None) -> TrainState:
        return self.trainer(_ANY_PACE).init(jax.random.key(seed), self.example(), start)

    def step(
        self, state: TrainState, signal: jax.Array, draws: Draws, pace: Pace
    ) -> tuple[TrainState, Metrics]:
        key = jax.random.wrap_key_data(draws.key, impl="threefry2x32")
        batch = cut_batch(signal, draws, self.window, self.config)
        return self.trainer(pace).step(key, state, **batch)


def make_program(config: Config, method: Method, sampler: Sampler, num_classes: int) -> Program:
    """Traces it afresh, so that its code takes in every value that the functions read."""
    draws = jax.eval_shape(lambda: jax.tree.map(lambda x: x[0], sampler.draw(0, 0, 1)))
    network = make_network(config.model, num_classes)
    program = Program(network, method, config, sampler.source.length, draws)

    def everything(seed: jax.Array, signal: jax.Array, draws: Draws, pace: Pace) -> Any:
        state = program.init(seed)
        logits, _ = program.network.predict(state.weights, program.example(), PLAIN)
        if logits.shape[1] != num_classes:
            raise InputError(
                f"The network gives {logits.shape[1]} logits, for {num_classes} classes."
            )
        return state, logits, program.step(state, signal, draws, pace)

    signal = jax.ShapeDtypeStruct(program.shape_of(2 * program.window), jnp.float32)
    trace = jax.jit(everything).trace(np.uint32(0), signal, program.draws, _ANY_PACE)
    text = trace.lower(lowering_platforms=("cpu",)).as_text()
    reads = [method.fine_tunes, method.target_statistics]  # These act outside the step.
    code = hashlib.sha256(f"{reads}{text}".encode()).hexdigest()
    return dataclasses.replace(
        program,
        network=dataclasses.replace(masked(program.network, program.method), identity=code),
        state=trace.out_info[0],
        code=code,
        has_stock_convolution="stablehlo.convolution" in text,
        mode=Mode.fastest(program.config.train.precision),
    )


def init_state(program: Program, seed: int, start: Weights | None = None) -> TrainState:
    """Made on the host, where the many small random draws compile in a fraction of the time."""
    with jax.default_device(host_device()):
        return jax.device_get(_init(program, np.uint32(seed), start))


_init = jax.jit(Program.init, static_argnums=0)


def take_steps(
    program: Program, state: TrainState, signal: jax.Array, draws: Draws, pace: Pace
) -> tuple[TrainState, dict[str, np.ndarray]]:
    """Takes the drawn steps, at most `STEPS_PER_CALL`, in one call. `state` is used up."""
    count = len(draws.key)
    padded = jax.tree.map(lambda each: np.resize(each, (STEPS_PER_CALL, *each.shape[1:])), draws)
    state, metrics = compiled(program, len(signal))(state, signal, padded, pace, np.int32(count))
    return state, {name: values[:count] for name, values in jax.device_get(metrics).items()}


@functools.lru_cache(maxsize=32)
def compiled(program: Program, buffer_size: int) -> jax.stages.Compiled:
    return scanned(program, buffer_size).lower().compile(detect().compiler_options)


def scanned(program: Program, buffer_size: int) -> jax.stages.Traced:
    """The count of steps is a value, not a shape, so calls of every length run the same code."""
    step = jax.jit(program.step)  # Traced once for both uses below.

    def loop(state: TrainState, signal: jax.Array, draws: Draws, pace: Pace, count: Any) -> Any:
        def arguments(index: Any) -> Any:
            return signal, jax.tree.map(lambda each: each[index], draws), pace

        def take(index: Any, carry: tuple[TrainState, Metrics]) -> tuple[TrainState, Metrics]:
            state, metrics = step(carry[0], *arguments(index))
            return state, {name: carry[1][name].at[index].set(metrics[name]) for name in metrics}

        shapes = step.eval_shape(state, *arguments(0))[1]
        log = {name: jnp.zeros(STEPS_PER_CALL, shape.dtype) for name, shape in shapes.items()}
        return (
            jax.lax.fori_loop(0, count, take, (state, log))
            if program.loops
            else take(0, (state, log))
        )

    assert program.mesh is not None
    whole, divided = PartitionSpec(), PartitionSpec(None, None, program.axis_name)
    specs = (whole, whole, Draws(divided, divided, divided, whole, whole), whole, whole)
    if program.axis_name is not None:
        loop = jax.shard_map(
            loop, mesh=program.mesh, in_specs=specs, out_specs=whole, check_vma=False
        )
    draws = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct((STEPS_PER_CALL, *x.shape), x.dtype), program.draws
    )
    signal = jax.ShapeDtypeStruct(program.shape_of(buffer_size), jnp.float32)
    everywhere = NamedSharding(program.mesh, whole)
    function = jax.jit(loop, donate_argnums=0, in_shardings=everywhere, out_shardings=everywhere)
    return function.trace(program.state, signal, draws, _ANY_PACE, np.int32(0))
