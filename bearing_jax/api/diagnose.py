"""`diagnose`: a verdict for each recording."""

from collections.abc import Iterator

from bearing_jax.api.inputs import (
    Bearing,
    Inputs,
    Orders,
    PathLike,
    as_path,
    gather,
    make_hints,
    read_each,
)
from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load
from bearing_jax.diagnosis.verdict import Verdict, judge, unusable
from bearing_jax.store.model import Model, read_model


def load_model(workdir: PathLike) -> Model:
    """Opens a finished run. It reads JSON and arrays, and runs no code from the folder."""
    return read_model(as_path(workdir))


def diagnose(
    recordings: Inputs,
    model: PathLike | Model,
    *,
    sample_rate: float | None = None,
    rpm: float | None = None,
    channel: str | int | None = None,
    bearing: Bearing | None = None,
    orders: Orders | None = None,
) -> list[Verdict]:
    """Diagnoses each recording by itself.

    Args:
      recordings: files, manifests, folders, NumPy arrays or `Recording`s; one or many.
      model: a finished run's workdir, or what `load_model` made of it.
      sample_rate: in Hz. It and the arguments after it are the flags of the same names.

    Returns:
      The verdicts in order. A file that cannot be read is "unusable", if another can be.

    Raises:
      InputError: if the model does not open, a path does not exist, or no file can be read.
    """
    hints = make_hints(sample_rate, rpm, channel, bearing, orders)
    return list(verdicts(recordings, model, hints))


def verdicts(recordings: Inputs, model: PathLike | Model, hints: Hints) -> Iterator[Verdict]:
    """`diagnose`, a verdict at a time and with one recording in memory."""
    found = gather(recordings, hints)
    model = model if isinstance(model, Model) else load_model(model)
    for name, read in read_each(found, load):
        yield unusable(name, [read]) if isinstance(read, str) else judge(model, read)
