"""What every reader returns: the numbers in a file, not yet interpreted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.errors import InputError

MAX_BYTES = 8 << 30
"""The limit on a file's size, and on its contents once unpacked."""

Fact = tuple[str, float | str]
"""A single value and its name, such as `("Sample rate", "25.6 kHz")`."""


class Series(NamedTuple):
    """A column of real numbers: a channel, its times, or anything else."""

    name: str
    """Empty if the file gives none."""
    values: np.ndarray
    unit: str = ""
    """Normalised, as `m_s2`."""
    interval: float | None = None
    """Seconds between samples, where the format has a place for it."""
    missing_interval: str = ""
    """What to tell the user when that place is empty."""


class Contents(NamedTuple):
    series: Sequence[Series]
    facts: Sequence[Fact] = ()
    notes: Sequence[str] = ()
    decimal: str | None = None
    """The decimal mark of a text file's numbers."""


def check_size(size: float) -> None:
    """Refuse `size` bytes if they are past the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"holds {size / 2**30:.3g} GiB or more, past the limit of {MAX_BYTES / 2**30:g} GiB "
            "for one file. Export a shorter stretch or fewer channels: seconds are enough."
        )
