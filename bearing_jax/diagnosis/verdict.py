"""What a diagnosis gives: the answer, and what it rests on."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis.evidence import Evidence
from bearing_jax.diagnosis.explanation import Explanation
from bearing_jax.diagnosis.measurement import Measurement
from bearing_jax.diagnosis.reasons import Reason
from bearing_jax.diagnosis.severity import Severity

NORMAL = "normal"


@dataclass(frozen=True)
class Fault:
    fault: str
    """One of "inner", "outer" and "ball"."""
    bearing: str | None
    channel: str | None
    order: float
    """Its impacts in a revolution, as measured."""
    expected: float | None
    """The same from the bearing's geometry, if that is known."""
    depth: float
    """Of modulation: the mean of its first three lines. It is at most 2."""
    probability: float


@dataclass(frozen=True)
class Verdict:
    path: str
    verdict: str
    """A class name, "uncertain" or "unusable"."""
    confidence: float
    """The probability of the class named, or else the largest."""
    probabilities: dict[str, float]
    """By class name."""
    reasons: list[str]
    """The deciding one is first."""
    _: KW_ONLY
    faults: list[Fault] = field(default_factory=list)
    """All that the impacts show, the deepest first."""
    rpm: float | None = None
    """The mean speed, if a tachometer or the signal shows it, or the user measured it."""
    machine: str | None = None
    time: str | None = None
    rms: float | None = None
    """Of the first channel, about its mean and in the file's unit."""
    velocity_mm_s: float | None = None
    """It and the next three are as in a `Severity`, and None without a unit."""
    zone: str | None = None
    peak_g: float | None = None
    carrier: str | None = None


@dataclass(frozen=True, eq=False)
class Finding:
    verdict: Verdict
    recording: Recording | None = None
    """None if the file cannot be read."""
    model: str = ""
    """One line on what judged it."""
    classes: tuple[str, ...] = ()
    windows: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """(windows, classes): probabilities, in the order of time. The bundled model has one row."""
    notes: tuple[str, ...] = ()
    """On the signal's quality and the model. They also end the verdict's reasons."""
    evidence: Evidence | None = None
    """None without a `measurement`."""
    level_change: float | None = None
    """In dB: how far the band that rose most lies above the baseline's."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Every cell of its manifest row, by normalised header."""
    severity: Severity | None = None
    baselines: tuple[str, ...] = ()
    """The names of those that it was compared with."""
    reasons: tuple[Reason, ...] = ()
    """The verdict's, as values."""
    measurement: Measurement | None = None
    explanation: Explanation | None = None
    """It and the measurement are None if the recording is unusable."""
