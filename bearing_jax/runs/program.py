"""A run's step, from drawn windows to the next state, and what tells it from any other."""

import dataclasses
import hashlib
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from jax.interpreters.partial_eval import dce_jaxpr
from jax.sharding import Mesh

from bearing_jax.backend import detect
from bearing_jax.config import Config
from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import DEFAULTS
from bearing_jax.methods.method import Method, Metrics
from bearing_jax.models.inputs import network_input
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.models.network import Network, Weights
from bearing_jax.runs import traces
from bearing_jax.runs.batches import cut_batch
from bearing_jax.runs.optimizer import Pace, make_optimizer
from bearing_jax.runs.registry import make_network
from bearing_jax.runs.sampling import Draws, Sampler
from bearing_jax.training.trainer import Trainer, TrainState, make_trainer, masked

ANY_PACE = Pace(*np.ones(3, np.float32))


@dataclass(frozen=True)
class Traced:
    """What a trace of a program in its plain form tells. That form is the same on any hardware."""

    code: str = ""
    """Its SHA-256."""
    value_names: tuple[str, ...] = ()
    """The hyperparameters that it takes as arguments, so that a sweep of them compiles once."""
    has_stock_convolution: bool = False
    flops: float = 0.0
    """Of a step. Only a CPU counts them."""


@dataclass(frozen=True)
class Program:
    """Programs with equal code share what is compiled for a mode and a mesh."""

    network: Network = field(compare=False)
    method: Method = field(compare=False)
    config: Config = field(compare=False)
    window: int = field(compare=False)
    draws: Draws = field(compare=False)
    """The shapes of one step's."""
    traced: Traced = Traced()
    mode: Mode = PLAIN
    mesh: Mesh | None = None

    @property
    def values(self) -> dict[str, float]:
        return {name: float(self.method.hyperparameters[name]) for name in self.traced.value_names}

    @property
    def axis_name(self) -> str | None:
        return self.mesh.axis_names[0] if self.mesh and self.mesh.size > 1 else None

    @property
    def loops(self) -> bool:
        """Inside a loop, a CPU would take XLA's convolution one number at a time."""
        return not (self.traced.has_stock_convolution and self.mode.kernels == "cpu")

    def trainer(self, pace: Pace, values: dict[str, Any]) -> Trainer:
        optimizer = make_optimizer(self.config.train, pace)
        given = {**self.method.hyperparameters, **values}
        method = dataclasses.replace(self.method, hyperparameters=given)
        options: Any = {"steps": pace.steps, "mode": self.mode, "axis_name": self.axis_name}
        return make_trainer(self.network, method, optimizer, **options)

    def shape_of(self, samples: int) -> tuple[int, ...]:
        channels = self.config.model.channels
        return (samples,) if channels == 1 else (samples, channels)

    def example(self) -> jax.Array:
        return network_input(jnp.zeros((1, *self.shape_of(self.window))), self.config.model.input)

    def init(self, seed: Any, start: Weights | None = None) -> TrainState:
        return self.trainer(ANY_PACE, {}).init(jax.random.key(seed), self.example(), start)

    def step(
        self, state: TrainState, signal: jax.Array, draws: Draws, pace: Pace, values: dict[str, Any]
    ) -> tuple[TrainState, Metrics]:
        key = jax.random.wrap_key_data(draws.key, impl="threefry2x32")
        batch = cut_batch(signal, draws, self.window, self.config)
        return self.trainer(pace, values).step(key, state, **batch)


def make_program(config: Config, method: Method, sampler: Sampler, num_classes: int) -> Program:
    """Traces it afresh, so that its code takes in every value that the functions read."""
    draws = jax.eval_shape(lambda: jax.tree.map(lambda x: x[0], sampler.draw(0, 0, 1)))
    network = make_network(config.model, num_classes)
    program = Program(network, method, config, sampler.source.length, draws)
    shapes = program.window, num_classes, draws
    key = [method.name, method.hyperparameters, settings(config), shapes]
    encoded = traces.kept(key, lambda: msgspec.json.encode(_trace(program, num_classes)))
    traced = msgspec.json.decode(encoded, type=Traced)
    network = dataclasses.replace(masked(network, method), identity=traced.code)
    mode = Mode.fastest(config.train.precision)
    return dataclasses.replace(program, network=network, traced=traced, mode=mode)


def settings(config: Config) -> list[Any]:
    """Those that can shape a program, beside its method's."""
    train = dataclasses.replace(config.train, epochs=0, min_steps=1)
    return [config.model, config.augment, train, config.finetune]


def _trace(program: Program, num_classes: int) -> Traced:
    numbers = {
        name: float(each)
        for name, each in program.method.hyperparameters.items()
        if type(each) is float or (type(each) is int and name in DEFAULTS)
    }
    try:
        return _trace_with(program, num_classes, numbers)
    except Exception:  # Such as a loss that branches on one in Python. Any other fault recurs.
        return _trace_with(program, num_classes, {})


def _trace_with(program: Program, num_classes: int, values: dict[str, float]) -> Traced:
    def everything(seed: jax.Array, *arguments: Any) -> Any:
        state = program.init(seed)
        logits, _ = program.network.predict(state.weights, program.example(), PLAIN)
        if logits.shape[1] != num_classes:
            raise InputError(
                f"The network gives {logits.shape[1]} logits, for {num_classes} classes."
            )
        return state, logits, program.step(state, *arguments)

    signal = jax.ShapeDtypeStruct(program.shape_of(2 * program.window), jnp.float32)
    arguments = np.uint32(0), signal, program.draws, ANY_PACE, values
    trace = jax.jit(everything).trace(*arguments)
    lowered = trace.lower(lowering_platforms=("cpu",))
    # The text leaves out the arguments that nothing reads, and does not name the others.
    _, is_read = dce_jaxpr(trace.jaxpr.jaxpr, True)
    paths = zip(jax.tree.leaves_with_path(arguments), is_read, strict=True)
    read = [jax.tree_util.keystr(path) for (path, _), each in paths if each]
    text = lowered.as_text()
    values_read = zip(sorted(values), is_read[len(is_read) - len(values) :], strict=True)
    return Traced(
        code=hashlib.sha256(f"{read}{text}".encode()).hexdigest(),
        value_names=tuple(name for name, each in values_read if each),
        has_stock_convolution="stablehlo.convolution" in text,
        flops=lowered.cost_analysis()["flops"] if detect().on_cpu else 0.0,
    )
