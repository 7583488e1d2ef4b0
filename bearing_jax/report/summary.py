"""What a report keeps of every finding, once the recording has left memory."""

import math
from dataclasses import dataclass

import numpy as np

from bearing_jax.data.names import is_healthy
from bearing_jax.data.points import machine_of
from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.data.times import time_of
from bearing_jax.diagnosis.verdict import NORMAL, Finding, Verdict
from bearing_jax.dsp.quality import rms

FAULT = "fault"
STATES = (FAULT, UNCERTAIN, UNUSABLE, NORMAL)
"""The worst first. A recording that cannot be judged needs attention before a healthy one."""


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    state: str
    """One of `STATES`."""
    time: str
    machine: str
    channel: str
    rpm: float | None
    rms: float | None
    level_change: float | None
    strengths: dict[str, float]

    @property
    def depth(self) -> float | None:
        """Of the deepest fault's lines."""
        return max(self.strengths.values(), default=None)

    @property
    def concern(self) -> float:
        """The probability of the classes that are not healthy."""
        shares = self.verdict.probabilities.items()
        return sum(share for name, share in shares if state_of(name) != NORMAL)

    @property
    def badness(self) -> tuple[float, ...]:
        depth = self.depth if self.state == FAULT else None
        return -STATES.index(self.state), depth or 0, self.concern


def summarise(finding: Finding) -> Summary:
    recording, evidence = finding.recording, finding.evidence
    return Summary(
        verdict=finding.verdict,
        state=state_of(finding.verdict.verdict),
        time=time_of(finding.columns),
        machine=machine_of(finding.columns),
        channel=finding.columns.get("channel", ""),
        rpm=evidence.rpm if evidence else recording.rpm if recording else None,
        rms=_level(recording) if recording and has_waveform(recording) else None,
        level_change=finding.level_change,
        strengths=evidence.strengths if evidence else {},
    )


def state_of(name: str) -> str:
    """Any class that is not named as healthy counts as a fault."""
    if name in (UNCERTAIN, UNUSABLE):
        return name
    return NORMAL if is_healthy(name) else FAULT


def percent(share: float) -> str:
    """No model is wholly sure, so nothing rounds to 100%."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def confidence(verdict: Verdict) -> str:
    """Beside a verdict that overrules the model, a bare figure would seem to support it."""
    if not verdict.probabilities:
        return ""
    likeliest = max(verdict.probabilities, key=verdict.probabilities.__getitem__)
    if verdict.verdict == UNCERTAIN and state_of(likeliest) == NORMAL:
        return ""  # It would read as an all-clear.
    share = percent(verdict.confidence)
    return share if likeliest == verdict.verdict else f"leans {likeliest} ({share})"


def has_waveform(recording: Recording) -> bool:
    """An unusable recording may be any array at all."""
    signal, has_rate = recording.signal, 0 < recording.sample_rate < math.inf
    return has_rate and signal.ndim == 1 and signal.dtype.kind in "fiu" and len(signal) > 1


def _level(recording: Recording) -> float | None:
    with np.errstate(all="ignore"):
        level = rms(recording.signal)
    return level if math.isfinite(level) else None
