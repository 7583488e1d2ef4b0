"""What a report keeps of every finding, once the recording has left memory."""

from dataclasses import dataclass

from bearing_jax.data.names import conditions_in, is_healthy
from bearing_jax.data.recording import UNCERTAIN
from bearing_jax.diagnosis.severity import ROUGH_ZONES
from bearing_jax.diagnosis.verdict import Verdict
from bearing_jax.diagnosis.words import headline
from bearing_jax.monitoring.course import State
from bearing_jax.monitoring.reading import Reading
from bearing_jax.monitoring.verdicts import state_of

STATES = (State.ALARM, State.WATCH, State.NO_DATA, State.OK)
"""The worst first. A recording that cannot be judged needs attention before a healthy one."""


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    reading: Reading
    time: str
    machine: str
    channel: str
    level_change: float | None

    @property
    def state(self) -> State:
        return state_of(self.reading)

    @property
    def depth(self) -> float | None:
        """Of the named fault's lines."""
        named = conditions_in(self.reading.fault or "")
        return next((each.depth for each in self.verdict.faults if each.fault in named), None)

    @property
    def badness(self) -> tuple[float, ...]:
        shares = self.verdict.probabilities.items()
        concern = sum(share for name, share in shares if not is_healthy(name))
        return -STATES.index(self.state), self.depth or 0, concern


def heading(reading: Reading) -> str:
    title, severity = headline(reading.verdict), reading.severity
    if severity is None or not severity.is_rough:
        return title
    if reading.fault:
        return f"{title}, zone {severity.zone}"
    return f"Rough: zone {severity.zone}"


def percent(share: float) -> str:
    """No model is wholly sure, so nothing rounds to 100%."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def confidence(verdict: Verdict) -> str:
    """Beside a verdict that overrules the model, a bare figure would seem to support it."""
    if not verdict.probabilities:
        return ""
    likeliest = max(verdict.probabilities, key=verdict.probabilities.__getitem__)
    if is_healthy(likeliest) and (verdict.verdict == UNCERTAIN or verdict.zone in ROUGH_ZONES):
        return ""  # It would read as an all-clear.
    share = percent(verdict.confidence)
    return share if likeliest == verdict.verdict else f"leans {likeliest} ({share})"
