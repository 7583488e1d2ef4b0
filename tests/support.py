"""A task and a network small enough to train in seconds. Tests share their compiled step."""

import json
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from bearing_jax import Config, Recording, load_model
from bearing_jax.config import DataConfig, LossConfig, ModelConfig, TrainConfig

ROOT = Path(__file__).parents[1]
RATE = 4000
TONES = {"inner": 300, "normal": 700, "outer": 1200}

on_cpu = pytest.mark.skipif(
    "__import__('jax').default_backend() != 'cpu'", reason="needs the CPU's bitwise repeatability"
)


def tiny_config():
    return Config(
        name="tiny",
        data=DataConfig(window=256, hop=128),
        model=ModelConfig("cnn", width=8),
        loss=LossConfig(warmup=0.25),
        train=TrainConfig(
            epochs=6, batch_size=16, learning_rate=3e-3, eval_every=1, checkpoint_every=1
        ),
    )


def tone(label, seed, samples=8000, rate=RATE):
    rng = np.random.default_rng([seed, TONES[label]])
    wave = np.sin(2 * np.pi * (TONES[label] + 10 * seed) * np.arange(samples) / rate)
    return wave + 0.3 * rng.standard_normal(samples)


def tiny_recordings(seed):
    return [Recording(tone(label, seed), RATE, label, name=f"{label}{seed}") for label in TONES]


def write_manifest(folder, recordings):
    folder.mkdir()
    rows = ["path,label,sample_rate"]
    for each in recordings:
        np.save(folder / f"{each.name}.npy", each.signal)
        rows.append(f"{each.name}.npy,{each.label or ''},{each.sample_rate}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder / "manifest.csv"


def command(*arguments):
    return [sys.executable, str(ROOT / "launch.py"), *map(str, arguments)]


def launch(*arguments, **options):
    """Runs a command with --json in a fresh process, and returns the objects it prints."""
    done = subprocess.run(command(*arguments, "--json"), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def flat(tree):
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(jax.device_get(tree))])


def saved_weights(workdir, name=None):
    classifiers = load_model(workdir).classifiers
    return np.asarray(classifiers[name or next(iter(classifiers))].weights)


def relative_error(found, expected):
    return np.linalg.norm(flat(found) - flat(expected)) / np.linalg.norm(flat(expected))


def quickly(function):
    """Compiled without LLVM's optimisations, for a function that runs once on little data."""
    return jax.jit(function, compiler_options={"xla_backend_optimization_level": 0})


def derivatives(function, x, direction):
    """Of a scalar function, to the second order, in each mix of forward and reverse mode."""

    def along(tree):
        return jax.tree.reduce(jnp.add, jax.tree.map(jnp.vdot, tree, direction))

    def slope(x):
        return jax.jvp(function, (x,), (direction,))[1]

    def every(x):
        gradient, curvature = jax.jvp(jax.grad(function), (x,), (direction,))
        return {
            "value": function(x),
            "reverse": gradient,
            "forward": slope(x),
            "forward over reverse": curvature,
            "reverse over reverse": jax.grad(lambda x: along(jax.grad(function)(x)))(x),
            "forward over forward": jax.jvp(slope, (x,), (direction,))[1],
        }

    return quickly(every)(x)


class StockNetwork(nnx.Module):
    """Of Flax's own layers alone."""

    def __init__(self, num_classes, *, rngs):
        self.conv = nnx.Conv(1, 8, 15, strides=4, rngs=rngs)
        self.norm = nnx.BatchNorm(8, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.head = nnx.Linear(8, num_classes, rngs=rngs)

    def __call__(self, windows):
        features = nnx.relu(self.norm(self.conv(windows[..., None]))).mean(1)
        return self.head(self.dropout(features)), features
