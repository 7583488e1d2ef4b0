"""Times the Python calls on a small input and on one ten times as large.

    python -m benchmarks.calls [methods networks own_loop sizes] [--every_pair]

The data are simulated. Each figure is that of a second call, with nothing left to compile.
"""

import argparse
import dataclasses
import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

import bearing_jax
from bearing_jax import Recording, methods, models
from bearing_jax.backend import detect
from bearing_jax.data.simulated import PUMP, TEST_RIG, simulated_domains
from bearing_jax.data.task import build_task
from bearing_jax.physics.simulator import CONDITIONS, Machine, simulate
from bearing_jax.runs.compiled import init_state, take_steps
from bearing_jax.runs.recipe import prepare
from bearing_jax.runs.registry import METHODS, NETWORKS
from bearing_jax.training.devices import Devices, replicate

_STEPS = 16
_TENFOLD = {"batch_size": 110, "window": 4931}
"""Ten times the default's samples in a step, in a shape that nothing was tuned for."""


def first_and_second(call: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(2):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return times


def step(method: str, network: str, batch_size: int = 32, window: int = 0) -> list[float]:
    """Milliseconds of a step and seconds of compilation. The default window has 1,694 samples."""
    config = bearing_jax.load_config("default")
    config.model.name, config.train.batch_size, config.data.window = network, batch_size, window
    task = build_task(*simulated_domains(), config.data)
    config.compare_source_only = False
    phase = prepare(config, task, method).phases[-1]
    phase = phase.on(Devices().enough_for(phase.program.traced.flops))
    program, draws = phase.program, phase.sampler.draw(0, 64, _STEPS)
    state, signal = replicate((init_state(program, 0), phase.sampler.buffer()), program.mesh)

    def take() -> None:
        nonlocal state
        state, _ = take_steps(program, state, signal, draws, phase.sampler.pace)

    first, second = first_and_second(take)
    return [1000 * second / _STEPS, first - second]


def own_loop() -> dict[str, float]:
    """Milliseconds of AttenResNet18's step with DBDA, on 32 windows of 1,694 samples per domain."""
    network = models.AttenResNet18(num_classes=4, rngs=nnx.Rngs(0))
    options = {"mode": models.Mode.fastest()}
    trainer = bearing_jax.make_trainer(network, methods.dbda(), optax.adamw(1e-3), **options)
    key = jax.random.key(0)
    source, target = jax.random.normal(key, (2, 32, 1694))
    arguments = key, trainer.init(key), source, np.arange(32) % 4, target
    steps = {
        "A plain `jax.jit`": jax.jit(trainer.step),
        "With the commands' compiler options": jax.jit(
            trainer.step, compiler_options=detect().compiler_options
        ),
    }
    turns = [
        [
            first_and_second(lambda f=f: jax.block_until_ready(f(*arguments)))[1]
            for f in steps.values()
        ]
        for _ in range(9)
    ]
    return dict(zip(steps, 1000 * np.median(turns, 0), strict=True))


def recordings(machine: Machine, count: int) -> list[Recording]:
    """Each of another length, about 4 s."""
    rng = np.random.default_rng(0)
    return [
        Recording(
            simulate(machine, condition, rng.uniform(3, 5), rng),
            machine.sample_rate,
            condition,
            machine.rpm,
            orders=machine.orders,
        )
        for condition in itertools.islice(itertools.cycle(CONDITIONS), count)
    ]


def sizes(count: int, folder: Path) -> dict[str, float]:
    data = {"source": recordings(TEST_RIG, count), "target": recordings(PUMP, count)}
    config = bearing_jax.load_config("anchored_quick")
    fresh = (folder / str(number) for number in itertools.count())

    def train(figure: bool = False, **changes: object) -> object:
        changed = dataclasses.replace(config, **changes)
        return bearing_jax.train(changed, **data, workdir=next(fresh), figure=figure)

    study = bearing_jax.Study("calls", config, methods=["dbda"], seeds=[0, 1])
    model, target = train()["workdir"], data["target"]
    calls = {
        "`train`, anchored": train,
        "The same with its figure and t-SNE": lambda: train(figure=True),
        "`train`, fine-tuning": lambda: train(method="finetune"),
        "`study`, four runs": lambda: bearing_jax.study(study, **data, workdir=next(fresh)),
        "`diagnose`, bundled model": lambda: bearing_jax.diagnose(target),
        "`diagnose`, trained model": lambda: bearing_jax.diagnose(target, model),
        "`diagnose` with a baseline and a report": lambda: bearing_jax.diagnose(
            target, baseline=target[::4], report=folder / "page.html"
        ),
        "`inspect`": lambda: bearing_jax.inspect(target),
        "`export`": lambda: bearing_jax.export(model, folder / "model.jaxexport"),
    }
    return {name: first_and_second(call)[1] for name, call in calls.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["methods", "networks", "own_loop", "sizes"])
    parser.add_argument("--every_pair", action="store_true", help="Over 100 compilations.")
    options = parser.parse_args()
    bearing_jax.use_cpu_cores()
    print("| Method | Network | Step, ms | Compilation, s | Ten times the samples, ms |")
    print("|---" * 5 + "|")
    for method, network in itertools.product(METHODS, NETWORKS):
        by_method = "methods" in options.tables and network == "cnn"
        by_network = "networks" in options.tables and method == "dbda"
        if options.every_pair or by_method or by_network:
            figures = [*step(method, network), step(method, network, **_TENFOLD)[0]]
            cells = " | ".join(f"{each:.1f}" for each in figures)
            print(f"| {method} | {network} | {cells} |", flush=True)
    if "own_loop" in options.tables:
        print("\n| `trainer.step` under | Step, ms |\n|---|---|")
        for name, milliseconds in own_loop().items():
            print(f"| {name} | {milliseconds:.0f} |")
    if "sizes" in options.tables:
        with tempfile.TemporaryDirectory() as few, tempfile.TemporaryDirectory() as many:
            small, large = sizes(8, Path(few)), sizes(80, Path(many))
        print("\n| Call | 8 recordings per domain, s | 80, s |\n|---|---|---|")
        for name in small:
            print(f"| {name} | {small[name]:.2f} | {large[name]:.2f} |")


if __name__ == "__main__":
    main()
