"""What every reader returns: the numbers in a file, not yet interpreted."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from bearing_jax.errors import InputError

MAX_BYTES = 8 << 30
"""The limit on a file's size, and on its contents once unpacked."""

MIN_WAVEFORM = 64
"""Fewer numbers than this, saved beside something larger, are settings."""

Fact = tuple[str, float | str]
"""A single value and its name, such as `("Sample rate", "25.6 kHz")`."""


class Series(NamedTuple):
    """A column of real numbers: a channel, its times, or anything else."""

    name: str
    """Empty if the file gives none."""
    values: np.ndarray
    unit: str = ""
    """Empty unless the file states it. `formats.read` leaves it in one spelling, as `m_s2`."""
    interval: float | None = None
    """Seconds between samples, where the format has a place for it."""
    missing_interval: str = ""
    """What to tell the user when that place is empty."""
    place: int | None = None
    """Its column in a table, from 0, with columns of every kind counted."""
    path: str = ""
    """Where it lies among nested structs, if its name does not say."""
    start: datetime | None = None
    """When its first sample was taken, if the file says. It has a zone only if the file has."""


class Contents(NamedTuple):
    series: Sequence[Series]
    facts: Sequence[Fact] = ()
    notes: Sequence[str] = ()
    decimal: str | None = None
    """The decimal mark of a text file's numbers."""
    start: datetime | None = None
    """When the recording began, if a header says so for the whole file."""


def check_size(size: float) -> None:
    """Refuse `size` bytes if they are past the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"holds {size / 2**30:.3g} GiB or more, past the limit of {MAX_BYTES / 2**30:g} GiB "
            "for one file. Export a shorter stretch or fewer channels: seconds are enough."
        )
