"""A file to be read, with what the user said about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bearing_jax.physics.kinematics import FaultOrders


@dataclass(frozen=True)
class Hints:
    """What flags or a manifest row say. Each wins over what the file says."""

    sample_rate: float | None = None
    rpm: float | None = None
    channel: str | None = None
    """A name, a dotted path into a struct, or an index from 0."""
    orders: FaultOrders | None = None


@dataclass(frozen=True)
class Entry:
    """One recording that has been found but not yet read."""

    path: Path
    hints: Hints = Hints()
    label: str | None = None
    specimen: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Every cell of its manifest row, by normalised header."""
    notes: tuple[str, ...] = ()
    """What the user should know about that row."""
