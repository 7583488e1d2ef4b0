"""The vibration of one measuring point at one time, with what is known about it."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

import numpy as np

from bearing_jax.physics.bearings import Bearing, unnamed
from bearing_jax.physics.kinematics import FaultOrders
from bearing_jax.physics.machine_class import MachineClass, read_machine_class
from bearing_jax.physics.units import Calibration, calibration, read_sensitivity, read_unit

UNCERTAIN = "uncertain"
UNUSABLE = "unusable"
"""The two verdicts that are not labels."""


class Tachometer(NamedTuple):
    """A channel of pulses, of the times of pulses, or of the speed, not yet interpreted."""

    signal: np.ndarray
    sample_rate: float | None
    """None for times of pulses, which are in seconds from the recording's first sample."""
    pulses: float = 1
    """In a revolution."""
    name: str = ""
    unit: str = ""
    """`rpm` or `hz`, where the file says that it holds a speed."""


class Channel(NamedTuple):
    """The fields of a `Recording` that differ between its channels."""

    channel: str | None
    signal: np.ndarray
    sample_rate: float
    unit: str | None = None
    sensitivity: str | None = None
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Recording:
    """A one-dimensional `signal` sampled at `sample_rate` Hz. Only severity needs its unit."""

    signal: np.ndarray
    sample_rate: float
    label: str | None = None
    rpm: float | None = None
    """A nameplate's figure, unless `rpm_tolerance` says that it was measured."""
    name: str = "array"
    """What messages and results call it: the path, when it came from a file."""
    orders: FaultOrders | None = None
    """Of the first of its `bearings` whose geometry is known."""
    specimen: str | None = None
    """The physical bearing."""
    notes: tuple[str, ...] = ()
    """What its reader wants the user to know, such as a rate that a flag overrode."""
    problems: tuple[str, ...] = ()
    """What its reader found that makes it unusable, such as uneven sampling."""
    _: KW_ONLY
    rpm_tolerance: float | None = None
    """In percent."""
    rpm_range: tuple[float, float] | None = None
    """Where the speed lies, if `rpm` is None."""
    tachometer: Tachometer | None = None
    bearing_name: str | None = None
    """Of the bearing that has the `orders`."""
    other_bearings: tuple[Bearing, ...] = ()
    channel: str | None = None
    """The name of `signal` in its file."""
    other_channels: tuple[Channel, ...] = ()
    unit: str | None = None
    sensitivity: str | None = None
    """Such as `100mV/g`, for a signal in volts."""
    machine_class: MachineClass | None = None
    machine: str | None = None
    time: str | None = None
    """As its manifest spells it."""

    def __post_init__(self) -> None:
        # Scripts pass lists, class numbers, and their own spellings.
        for name, read in (
            ("label", str),
            ("orders", FaultOrders._make),
            ("unit", read_unit),
            ("sensitivity", read_sensitivity),
            ("machine_class", read_machine_class),
        ):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, read(value))
        object.__setattr__(self, "signal", np.asarray(self.signal))

    @property
    def bearings(self) -> tuple[Bearing, ...]:
        if self.orders is None:
            return self.other_bearings
        named = Bearing(self.bearing_name, self.orders) if self.bearing_name else None
        return named or unnamed(self.orders), *self.other_bearings

    def with_bearings(self, bearings: Iterable[Bearing]) -> "Recording":
        """The same recording with these in place of its own."""
        ordered = sorted(bearings, key=lambda bearing: bearing.orders is None)
        name, orders = ordered.pop(0) if ordered and ordered[0].orders else (None, None)
        return replace(self, orders=orders, bearing_name=name, other_bearings=tuple(ordered))

    @property
    def channels(self) -> tuple["Recording", ...]:
        """Each channel as a recording of its own, with all the facts that they share."""
        if not self.other_channels:
            return (self,)
        first = replace(self, other_channels=())
        return first, *(replace(first, **other._asdict()) for other in self.other_channels)

    def with_channels(self, channels: Sequence["Recording"]) -> "Recording":
        """With only these of its `channels`, in their order."""
        first, *others = (Channel._make(getattr(e, f) for f in Channel._fields) for e in channels)
        return replace(self, **first._asdict(), other_channels=tuple(others))

    @property
    def calibration(self) -> Calibration | None:
        """None where the unit is unknown."""
        return calibration(self.unit, self.sensitivity)
