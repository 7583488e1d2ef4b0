"""What a diagnosis gives: the answer, and what it rests on."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from bearing_jax.data.recording import UNUSABLE, Recording
from bearing_jax.diagnosis.severity import Severity
from bearing_jax.physics.kinematics import FaultOrders

NORMAL = "normal"
MIN_AGREEMENT = 0.8
"""The share of a recording's windows that must name the same class."""


@dataclass(frozen=True)
class Verdict:
    path: str
    verdict: str
    """A class name, "uncertain" or "unusable"."""
    confidence: float
    """The probability of the class named, or else the largest. It is not calibrated."""
    probabilities: dict[str, float]
    """By class name: the mean over the windows."""
    reasons: list[str]
    _: KW_ONLY
    rms: float | None = None
    """Of the first channel, about its mean and in the file's unit."""
    velocity_mm_s: float | None = None
    """It and the next three are as in a `Severity`, and None without a unit."""
    zone: str | None = None
    peak_g: float | None = None
    carrier: str | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """The envelope spectrum that best shows the likeliest fault, as a mean over the windows."""

    axis: np.ndarray
    """In multiples of `rpm`."""
    spectrum: np.ndarray
    """The depth of modulation: the envelope's amplitude at each order, over its mean."""
    band: tuple[float, float]
    """In Hz."""
    rpm: float
    """The speed that the signal shows, or else the stated one."""
    orders: FaultOrders
    """The bearing's, with the named fault's moved to where its lines were found."""
    strengths: dict[str, float]
    """By fault: its first three lines' mean depth. It is near 0 without them, and at most 2."""
    baseline: np.ndarray | None = None
    """The baseline's spectrum in the nearest band, on the same axis."""


@dataclass(frozen=True, eq=False)
class Finding:
    verdict: Verdict
    recording: Recording | None = None
    """None if the file cannot be read."""
    model: str = ""
    """One line on what judged it."""
    classes: tuple[str, ...] = ()
    windows: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """(windows, classes): probabilities, in the order of time."""
    notes: tuple[str, ...] = ()
    """On the signal's quality and the model. They also end the verdict's reasons."""
    evidence: Evidence | None = None
    """None without the speed and the bearing."""
    level_change: float | None = None
    """In dB: how far the band that rose most lies above the baseline's."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Every cell of its manifest row, by normalised header."""
    severity: Severity | None = None


def unusable(path: str, reasons: Iterable[str]) -> Verdict:
    return Verdict(path, UNUSABLE, 0.0, {}, list(reasons))


def count_windows(windows: np.ndarray, names: tuple[str, ...]) -> tuple[str, bool, str]:
    """The likeliest name, whether enough windows give it, and that in words."""
    best = int(windows.mean(0).argmax())
    agreeing = int(np.sum(windows.argmax(1) == best))
    agreed = agreeing >= MIN_AGREEMENT * len(windows)
    count = f"{agreeing} of {len(windows)} windows say {names[best]}"
    if len(windows) == 1:
        count = f"its one window says {names[best]}"
    return names[best], agreed, count if agreed else f"only {count}"
