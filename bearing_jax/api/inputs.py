"""What the public calls accept as recordings."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.recording import Recording
from bearing_jax.data.sources import find_entries
from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import resolve_orders

PathLike = str | os.PathLike[str]
Input = PathLike | np.ndarray | Recording
"""A recording's file, a manifest, a folder, a signal, or a `Recording`."""
Inputs = Input | Iterable[Input]


def make_hints(
    sample_rate: float | None,
    rpm: float | None,
    channel: str | int | None,
    bearing: str | None,
    orders: str | None,
) -> Hints:
    if sample_rate is not None and not 0 < sample_rate < np.inf:
        raise InputError(f"--sample_rate is {sample_rate:g}; it must be a positive number of Hz.")
    if rpm is not None and not 0 <= rpm < np.inf:
        raise InputError(f"--rpm is {rpm:g}; it must be zero or a positive number.")
    name = None if channel is None else str(channel)
    return Hints(sample_rate, rpm, name, resolve_orders(bearing, orders))


def gather(inputs: Inputs, hints: Hints) -> list[Entry | Recording]:
    """Lists the recordings, without reading any of their files yet."""
    if isinstance(inputs, str | os.PathLike):
        return list(find_entries(Path(inputs), hints))
    if isinstance(inputs, Recording):
        return [inputs]
    if isinstance(inputs, np.ndarray):
        if hints.sample_rate is None:
            raise InputError("An array does not say how fast it was sampled; pass sample_rate.")
        return [Recording(inputs.squeeze(), hints.sample_rate, rpm=hints.rpm, orders=hints.orders)]
    if not isinstance(inputs, Iterable):
        raise InputError(f"Expected a path, a NumPy array or a Recording, not {inputs!r}.")
    return [found for each in inputs for found in gather(each, hints)]
