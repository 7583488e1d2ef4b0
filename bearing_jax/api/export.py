"""`export`: a model as a file that runs with JAX alone."""

import numbers
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bearing_jax.api.diagnose import load_model
from bearing_jax.api.outputs import output_path, require_format
from bearing_jax.config import MAX_RATE
from bearing_jax.data.entry import Hints
from bearing_jax.data.facts import OneBearing, OneSetOfOrders
from bearing_jax.data.inputs import PathLike, make_hints
from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis.admission import admit
from bearing_jax.diagnosis.export import (
    TOLERANCE,
    Exportable,
    bundled_function,
    difference,
    is_export,
    network_function,
    serialize,
)
from bearing_jax.diagnosis.words import sentence
from bearing_jax.errors import DivergedError, InputError
from bearing_jax.files import replacing
from bearing_jax.runs.model import Model

MAX_SAMPLES = 1 << 24
"""Of a fixed length, which the check must run through."""
_MAX_BYTES = 1 << 30
_TURNS = 64
_MOST_BY_DEFAULT = 3 << 20


@dataclass(frozen=True)
class Export:
    path: str
    classes: list[str]
    sample_rate: float
    """Of the signal that the function takes, in Hz."""
    samples: int
    is_fixed: bool
    """Whether it takes exactly so many samples, or that many and more."""
    difference: float
    """From the live model on test signals: the most by which the log of a probability differs."""


def export(
    model: PathLike | Model | None,
    output: PathLike,
    *,
    sample_rate: float | None = None,
    rpm: float | None = None,
    bearing: OneBearing | None = None,
    orders: OneSetOfOrders | None = None,
    samples: int | None = None,
) -> Export:
    """Writes a serialised `jax.export` function, once it has agreed with the live model.

    The function takes a float32 signal in any unit, and returns a dictionary from each class's
    name to its probability:

        jax.export.deserialize(bytearray(Path(output).read_bytes())).call(signal)

    Args:
      model: a finished run's workdir, or what `load_model` made of it. Its function takes any
        length from one window up. None stands for the bundled model.
      output: the file to write, such as `pump.jaxexport`. It may replace an earlier export, and
        nothing else. JAX releases open it for about six months, so keep the model too.
      sample_rate: of the signals that it will be given, in Hz. The default is a trained model's.
      rpm: the machine's speed. Only the bundled model takes it, and the arguments after it.
      bearing: as for `diagnose`, or else its `orders`.
      samples: the one length that the bundled model's function takes; by default 64 revolutions.

    Raises:
      InputError: if the model does not open, the signal would not suit it, or `output` is unfit.
    """
    hints = make_hints(sample_rate=sample_rate, rpm=rpm, bearing=bearing, orders=orders)
    if (hints.sample_rate or 0) > MAX_RATE:
        raise InputError(f"--sample_rate is {sample_rate}; the limit is {MAX_RATE:,.0f} Hz.")
    path = output_path(output, "--output", _holds_export)
    require_format(output, "--output", "a serialised jax.export function", [".jaxexport"])
    function = _bundled(hints, samples) if model is None else _trained(model, hints, samples)
    serialized = serialize(function)
    if not (found := difference(serialized, function)) <= TOLERANCE:
        raise DivergedError(
            f"{path} is not written: the export differs from the live model by {found:.2g} in the "
            f"log of a probability, and {TOLERANCE:g} is allowed."
        )
    with replacing(path) as file:
        file.write(serialized)
    classes, rate, length, is_fixed, *_ = function
    return Export(str(path), list(classes), rate, length, is_fixed, found)


def _trained(model: PathLike | Model, hints: Hints, samples: int | None) -> Exportable:
    if hints.bearings or (hints.rpm, hints.rpm_range, samples) != (None, None, None):
        raise InputError(
            "A trained model's function takes any length, and uses no speed or bearing. "
            "Leave out --rpm, --bearing, --orders and --samples."
        )
    model = model if isinstance(model, Model) else load_model(model)
    if model.preprocessing.channels:
        raise InputError("An exported function takes one channel, and this model takes several.")
    rate = float(hints.sample_rate or model.preprocessing.sample_rate)
    if shortfall := model.preprocessing.shortfall(1 << 62, rate):
        raise InputError(f"A signal at this --sample_rate is of no use: {shortfall}.")
    return network_function(model, rate)


def _bundled(hints: Hints, samples: int | None) -> Exportable:
    rate, rpm, orders = hints.sample_rate, hints.rpm, hints.orders
    if not (rate and rpm and orders) or len(hints.bearings) > 1:
        raise InputError(
            "The bundled model is exported for one machine: give --sample_rate, --rpm, and "
            "one --bearing of known geometry, or --orders. Or give a trained --model."
        )
    samples = min(round(_TURNS * rate * 60 / rpm), _MOST_BY_DEFAULT) if samples is None else samples
    if not (isinstance(samples, numbers.Integral) and 0 < samples <= MAX_SAMPLES):
        raise InputError(f"--samples is {samples}; it must be a whole number up to {MAX_SAMPLES}.")
    noise = np.random.default_rng(0).normal(size=samples)
    if problems := admit(Recording(noise, rate, rpm=rpm, orders=orders)).problems:
        raise InputError(f"A signal of {samples} samples is of no use: {sentence(problems[0])}.")
    return bundled_function(float(rate), float(rpm), orders, int(samples))


def _holds_export(path: Path) -> bool:
    return path.stat().st_size < _MAX_BYTES and is_export(path.read_bytes())
