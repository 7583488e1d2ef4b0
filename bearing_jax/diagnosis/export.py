"""A model and its preprocessing as one `jax.export` function, from a signal to probabilities."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.data.recording import UNCERTAIN, Recording
from bearing_jax.data.windows import cover_count, cover_start
from bearing_jax.diagnosis.bundled import CLASSES
from bearing_jax.diagnosis.portable import signal_probabilities
from bearing_jax.diagnosis.trained import window_logits
from bearing_jax.dsp.resample import resampled_at, resampled_length, resampler
from bearing_jax.models.inputs import network_input
from bearing_jax.models.mode import PLAIN, Mode
from bearing_jax.physics.kinematics import FaultOrders

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

PLATFORMS = ("cpu", "cuda", "rocm", "tpu")
TOLERANCE = 1e-2
"""Of the log of each probability, so that one near zero is checked as closely as any other."""

_NAME = "bearing_jax_probabilities_at_"
_STABLEHLO_MAGIC = b"ML\xefR"
_CHECKED_WINDOWS = 2.6
_NEGLIGIBLE = 1e-30


class Exportable(NamedTuple):
    """From a signal at one sample rate to the probability of each class, in two forms."""

    classes: tuple[str, ...]
    sample_rate: float
    samples: int
    is_fixed: bool
    """Whether it takes exactly so many samples, or that many and more."""
    traced: Callable[[jax.Array], jax.Array]
    """For a signal with zero mean and unit peak."""
    live: Callable[[np.ndarray], np.ndarray]
    """The same without the export: for a trained model, what `diagnose` computes."""


def network_function(model: "Model", sample_rate: float) -> Exportable:
    """The mean probabilities of the model's first network, over the windows that cover a signal."""
    steps, (name, first) = model.preprocessing, next(iter(model.classifiers.items()))
    plan = resampler(sample_rate, steps.sample_rate, steps.band_limit)
    classes = (*model.classes, UNCERTAIN) if model.rejection.can_reject else model.classes

    def shares(logits: jax.Array) -> jax.Array:
        """For each window: its probabilities, and whether the network rejects it."""
        rejected = model.rejection.rejects(logits)[:, None]
        return jnp.hstack([jax.nn.softmax(logits), rejected])[:, : len(classes)]

    def traced(signal: jax.Array) -> jax.Array:
        weights = first.host_weights()
        samples = jnp.maximum(resampled_length(plan, jnp.int32(signal.shape[0])), steps.window)

        def add_window(index: jax.Array, total: jax.Array) -> jax.Array:
            start = cover_start(index, samples, steps.window)
            window = resampled_at(plan, signal, start + jnp.arange(steps.window))
            # The fast CPU kernels constrain layouts, which an export may not.
            outputs = first.network.predict(
                weights, network_input(window[None], first.input), PLAIN
            )
            return total + shares(outputs.logits)[0]

        count = cover_count(samples, steps.window)
        total = jax.lax.fori_loop(0, count, add_window, jnp.zeros(len(classes), jnp.float32))
        return total / count.astype(jnp.float32)

    def live(signal: np.ndarray) -> np.ndarray:
        exact = first._replace(mode=Mode.fastest("float32"))
        alone = dataclasses.replace(model, classifiers={name: exact})
        logits = window_logits(alone, Recording(signal, sample_rate))[name]
        return np.asarray(shares(jnp.asarray(logits))).mean(0)

    least = math.ceil(steps.window * sample_rate / steps.sample_rate - 1e-6)
    return Exportable(classes, sample_rate, least, False, traced, live)


def bundled_function(
    sample_rate: float, rpm: float, orders: FaultOrders, samples: int
) -> Exportable:
    """The bundled model's probabilities for one machine. Its spectra depend on the length."""

    def traced(signal: jax.Array) -> jax.Array:
        return signal_probabilities(signal, sample_rate, rpm, orders)

    def live(signal: np.ndarray) -> np.ndarray:
        level = signal - signal.mean(dtype=np.float64)
        return signal_probabilities(np.float32(level / level.std()), sample_rate, rpm, orders)

    return Exportable(CLASSES, sample_rate, samples, True, traced, live)


def serialize(function: Exportable) -> bytes:
    """The classes travel as the keys of the result, and the sample rate in the function's name."""

    def probabilities(signal: jax.Array) -> dict[str, jax.Array]:
        # Less its first sample, a signal on a large offset has a mean that float32 can hold.
        level = signal - signal[0]
        level -= level.mean()
        peak = jnp.abs(level).max()
        found = jnp.where(peak > 0, function.traced(level / peak), jnp.nan)
        return dict(zip(function.classes, found, strict=True))

    probabilities.__name__ = f"{_NAME}{function.sample_rate:.10g}_hz"
    symbolic = jax.export.symbolic_shape("samples", constraints=[f"samples >= {function.samples}"])
    shape = (function.samples,) if function.is_fixed else symbolic
    with _without_source_paths():
        export = jax.export.export(jax.jit(probabilities), platforms=PLATFORMS)
        return bytes(export(jax.ShapeDtypeStruct(shape, jnp.float32)).serialize())


def difference(serialized: bytes, function: Exportable) -> float:
    """From the live model, on test signals: the most by which the log of a probability differs."""
    call = jax.jit(jax.export.deserialize(bytearray(serialized)).call)
    pairs = []
    samples = function.samples if function.is_fixed else round(_CHECKED_WINDOWS * function.samples)
    for signal in _test_signals(samples):
        found = call(signal)
        pairs.append([[found[name] for name in function.classes], function.live(signal)])
    return float(np.abs(np.diff(np.log(np.array(pairs) + _NEGLIGIBLE), axis=1)).max())


def _test_signals(samples: int) -> Iterator[np.ndarray]:
    """On an offset. They are of several kinds, since a model may be quite certain of any one."""
    noise = np.random.default_rng(0).normal(size=samples)
    impacts = 1 + 4 * np.sin(np.linspace(0, 150 * np.pi, samples)) ** 8
    for smoothing in (1, 4, 16):
        coloured = np.convolve(noise, np.ones(smoothing), "same")
        yield from (
            np.float32(30) + each.astype(np.float32) for each in (coloured, coloured * impacts)
        )


def is_export(contents: bytes) -> bool:
    """By its marks alone: JAX refuses to open an expired one, and that is the one to replace."""
    return _NAME.encode() in contents and _STABLEHLO_MAGIC in contents


@contextlib.contextmanager
def _without_source_paths() -> Iterator[None]:
    """JAX would write the paths of this machine's Python files into the function."""
    option = "jax_traceback_in_locations_limit"
    before = jax.config.values[option]
    jax.config.update(option, 0)
    try:
        yield
    finally:
        jax.config.update(option, before)
