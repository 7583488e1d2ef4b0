"""What is kept of a recording once it has been measured, so that its file may be deleted."""

from msgspec import Struct

from bearing_jax.diagnosis.severity import Severity

ANY_IMPACTS = "any"
"""Beside the faults' names in `Vitals.depths`: the deepest impacts, whatever makes them."""


class Levels(Struct, frozen=True):
    """Of one channel."""

    channel: str
    bands: list[float]
    """In dB of the file's own unit, as `dsp.levels.octave_levels` gives them."""
    sample_rate: float
    calibration: tuple[bool, float] | None = None
    """A `physics.units.Calibration`."""


class Vitals(Struct, frozen=True):
    """The part of a reading that a reference is made of."""

    channels: list[Levels] = []
    """Those with a live signal."""
    rpm: float | None = None
    depths: dict[str, float] = {}
    """Of each fault's lines, named or not. Empty if the recording is too short for them."""
    asked: list[str] | None = None
    """The channels that the user chose, live or not. None if all were wanted."""


class Reading(Struct, frozen=True):
    verdict: str
    """As `diagnose` gives it without a baseline."""
    reason: str
    """The deciding one."""
    advice: str = ""
    fault: str | None = None
    """The verdict, if it names one."""
    is_clean: bool = False
    """Whether the verdict is that no fault is seen."""
    suspects: list[str] = []
    """The faults whose lines it shows, though perhaps too faintly to name."""
    vitals: Vitals = Vitals()
    rms: float | None = None
    severity: Severity | None = None
    bearings: str = ""
    """Their names, as they were given."""
    notes: list[str] = []
    """On its quality, and on channels that were left out."""
    is_unread: bool = False
    """Whether its file could not be read, which does not even show that the machine stopped."""

    @property
    def is_blank(self) -> bool:
        """Whether it says nothing of a running machine."""
        return not self.vitals.channels


class Visit(Struct, frozen=True):
    """A reading in its place in a point's history."""

    name: str
    time: str
    """As it is shown."""
    position: float
    """A number that grows with time: for a date, the seconds since 1970."""
    reading: Reading
    is_repaired: bool = False
    """Whether it is the first since a repair."""
    number: int = 0
    """By which its charts are found."""
