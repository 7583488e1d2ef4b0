"""A file to be read, with what the user said about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bearing_jax.data.points import machine_of
from bearing_jax.data.recording import Recording
from bearing_jax.data.times import time_of
from bearing_jax.physics.bearings import Bearing, BearingTable
from bearing_jax.physics.kinematics import FaultOrders
from bearing_jax.physics.machine_class import MachineClass


@dataclass(frozen=True)
class Hints:
    """What flags or a manifest row say. Each wins over what the file says."""

    sample_rate: float | None = None
    rpm: float | None = None
    channel: str | tuple[str, ...] | None = None
    """One or several: a name, a dotted path into a struct, or an index from 0."""
    bearings: tuple[Bearing, ...] = ()
    rpm_range: tuple[float, float] | None = None
    rpm_tolerance: float | None = None
    tachometer: str | None = None
    """A channel."""
    pulses: float | None = None
    unit: str | None = None
    sensitivity: str | None = None
    machine_class: MachineClass | None = None
    table: BearingTable = field(default_factory=BearingTable, repr=False, compare=False)
    """Where a manifest's designations are looked up."""

    @property
    def channels(self) -> tuple[str, ...]:
        return (self.channel,) if isinstance(self.channel, str) else self.channel or ()

    @property
    def orders(self) -> FaultOrders | None:
        """Of the first bearing whose geometry is known."""
        return next((bearing.orders for bearing in self.bearings if bearing.orders), None)


@dataclass(frozen=True)
class Entry:
    """One recording that has been found but not yet read."""

    path: Path
    hints: Hints = field(default_factory=Hints)
    label: str | None = None
    specimen: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Every cell of its manifest row, by normalised header."""
    notes: tuple[str, ...] = ()
    """What the user should know about that row."""
    problem: str | None = None
    """Why that row is impossible. Without a path of its own, it has the manifest's."""
    short_label: str | None = None
    """What the user wrote, where `label` spells out a short one: `n` for `normal`."""

    @property
    def machine(self) -> str:
        """What tells its measuring point from the others'. Empty if nothing does."""
        return machine_of(self.columns)

    @property
    def time(self) -> str:
        """As it was typed. Empty if it was not."""
        return time_of(self.columns)


Found = Entry | Recording
"""A file that is still to be read, or a signal that the user has passed."""
