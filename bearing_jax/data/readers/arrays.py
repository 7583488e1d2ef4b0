"""Contents from named arrays, nested to any depth."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bearing_jax.data.readers.contents import Contents, Fact, Series
from bearing_jax.errors import InputError

MAX_CHANNELS = 256
_SAMPLE_FIELDS = ("data", "values", "samples", "signal", "y")


def from_arrays(tree: Any) -> Contents:
    """Each array becomes a series per column and each single value a fact, under dotted names."""
    series: list[Series] = []
    facts: list[Fact] = []
    unfit = []
    leaves = list(_leaves("", tree))
    for path, array in leaves:
        kind = array.dtype.kind
        if array.size == 1 and kind in "iufU":
            facts.append((path, str(array.item()) if kind == "U" else float(array.item())))
        elif array.size > 1 and kind in "iufcMm":
            if kind == "c" or array.ndim > 2 or array.size // max(array.shape) > MAX_CHANNELS:
                unfit.append(f"{path or 'its array'} is {array.dtype} of shape {array.shape}")
            else:
                series += _columns(path, array)
    listed = "; ".join(unfit[:5])
    if unfit and not series:
        raise InputError(f"holds no waveform: {listed}. Save real samples, a column per channel.")
    notes = [f"passed over as no waveform: {listed}"] if unfit else []
    return Contents(_under_own_names(series, leaves), facts, notes)


def _under_own_names(series: list[Series], leaves: list[tuple[str, np.ndarray]]) -> list[Series]:
    """A struct of a `Name` and one array is a channel of that name, as dSPACE saves them."""
    names = {}
    for path, array in leaves:
        struct, _, field = path.rpartition(".")
        if struct and field.lower() == "name" and (array.dtype.kind == "U" or not array.size):
            names[struct] = " ".join(array.flat).strip()
    members = Counter(one.name.rpartition(".")[0] for one in series)

    def renamed(one: Series) -> Series:
        struct, _, field = one.name.rpartition(".")
        if struct not in names or members[struct] > 1 or field.lower() not in _SAMPLE_FIELDS:
            return one
        return one._replace(name=names[struct] or struct, path=one.name)

    return [renamed(one) for one in series]


def as_series(name: str, values: np.ndarray) -> Series:
    """Dates and durations become seconds from the first of them."""
    if values.dtype.kind not in "Mm":
        return Series(name, values)
    first = values[np.argmin(np.isnat(values))]
    start = first.astype("datetime64[us]").item() if values.dtype.kind == "M" else None
    return Series(name, (values - first) / np.timedelta64(1, "s"), "s", start=start)


def _leaves(name: str, node: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(node, Mapping):
        children = list(node.items())
    elif hasattr(node, "_fieldnames"):  # SciPy leaves a struct so in a cell of mixed contents.
        children = [(field, getattr(node, field)) for field in node._fieldnames]
    elif isinstance(node, list):
        children = list(enumerate(node))
    else:
        array = np.asarray(node).squeeze()
        if array.dtype.names:
            children = [(field, array[field]) for field in array.dtype.names]
        elif array.dtype.kind == "O" and array.ndim:
            children = list(enumerate(array.flat))
        else:
            yield name, array
            return
    for key, child in children:
        yield from _leaves(f"{name}.{key}" if name else str(key), child)


def _columns(name: str, array: np.ndarray) -> list[Series]:
    if array.ndim == 1:
        return [as_series(name, array)]
    columns = array.T if array.shape[0] >= array.shape[1] else array
    return [as_series(name and f"{name}.{i}", column) for i, column in enumerate(columns)]
