"""From an entry to its recording."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bearing_jax.data.entry import Entry
from bearing_jax.data.recording import Recording
from bearing_jax.errors import InputError


def load(entry: Entry) -> Recording:
    """Read the entry's file. Its quality is not judged here."""
    hints = entry.hints
    try:
        channels = _channels(entry.path)
    except (OSError, ValueError) as error:
        raise InputError(f"{entry.path}: cannot be read ({error}).") from error
    name = next(iter(channels)) if len(channels) == 1 else hints.channel
    if name not in channels:
        raise InputError(f"{entry.path}: choose one of {', '.join(channels)} with --channel.")
    if hints.sample_rate is None:
        raise InputError(f"{entry.path}: no sample rate. Give it with --sample_rate.")
    return Recording(
        channels[name].ravel().astype(np.float64),
        hints.sample_rate,
        entry.label,
        hints.rpm,
        str(entry.path),
        hints.orders,
        entry.specimen,
    )


def load_all(entries: Sequence[Entry]) -> list[Recording]:
    """Read every entry, or raise one error that names every bad file."""
    recordings, failures = [], []
    for entry in entries:
        try:
            recordings.append(load(entry))
        except InputError as error:
            failures.append(str(error))
    if failures:
        heading = f"{len(failures)} of {len(entries)} recordings cannot be read:"
        raise InputError("\n  ".join([heading, *failures]))
    return recordings


def _channels(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".mat":
        from scipy.io import loadmat

        return {name: array for name, array in loadmat(path).items() if np.size(array) > 1}
    return {"0": np.load(path) if path.suffix == ".npy" else np.loadtxt(path)}
