"""What the public calls accept as recordings."""

import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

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
Bearing = str | int | Iterable[float]
"""A designation, or the number of balls, their diameter and the pitch diameter."""
Orders = str | Iterable[float]
Read = TypeVar("Read")


def as_path(path: PathLike) -> Path:
    """A shell leaves the ~ of `--flag=~/x` alone, and an unset variable leaves nothing."""
    if not os.fspath(path):
        raise InputError("A path is empty. Check for a flag with nothing after its = sign.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a file named ~x)


def make_hints(
    sample_rate: float | None,
    rpm: float | None,
    channel: str | int | None,
    bearing: Bearing | None,
    orders: Orders | None,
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
        return list(find_entries(as_path(inputs), hints))
    if isinstance(inputs, Recording):
        return [inputs]
    if not isinstance(inputs, Iterable):
        raise InputError(f"Expected a path, a signal or a Recording, not {inputs!r}.")
    items: Any = inputs if hasattr(inputs, "__array__") else list(inputs)
    if hasattr(items, "__array__") or (items and isinstance(items[0], numbers.Real)):
        return [_from_array(np.asarray(items), hints)]
    return [found for each in items for found in gather(each, hints)]


def _from_array(array: np.ndarray, hints: Hints) -> Recording:
    if hints.sample_rate is None:
        raise InputError("An array does not say how fast it was sampled; pass sample_rate.")
    signal = array.squeeze()
    if signal.ndim == 2 and hints.channel is not None:
        channels = signal if signal.shape[0] < signal.shape[1] else signal.T  # Time is longer.
        if not (hints.channel.isdecimal() and int(hints.channel) < len(channels)):
            raise InputError(f"channel is {hints.channel}; the array has 0 to {len(channels) - 1}.")
        signal = channels[int(hints.channel)]
    return Recording(signal, hints.sample_rate, rpm=hints.rpm, orders=hints.orders)


def read_each(
    found: Sequence[Entry | Recording], read: Callable[[Entry], Read]
) -> Iterator[tuple[str, Read | Recording | str]]:
    """Each one's name, with what `read` makes of its file or else why it cannot be read.

    One bad file among good ones does not stop the rest. If all are bad, that ends in an error.
    """
    failures = []
    for each in found:
        if isinstance(each, Recording):
            yield each.name, each
            continue
        try:
            yield str(each.path), read(each)
        except InputError as error:
            failures.append(str(error))
            yield str(each.path), str(error).removeprefix(f"{each.path}: ")
    if failures and len(failures) == len(found):
        raise InputError("\n".join(failures))
