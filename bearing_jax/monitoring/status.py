"""What `monitor` answers for a point."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bearing_jax.monitoring import words
from bearing_jax.monitoring.course import Course, State, run_start
from bearing_jax.monitoring.grading import Concern

_ORDER = (State.ALARM, State.WATCH, State.NO_DATA, State.LEARNING, State.OK)
_MOST_LEFT_OUT = 3


class Step(NamedTuple):
    time: str
    state: str


@dataclass(frozen=True)
class Status:
    machine: str
    state: str
    """One of `State`."""
    since: str | None
    """The time of the first recording in this state."""
    fault: str | None
    reasons: list[str]
    """The deciding one first."""
    summary: str
    """Such as "Sound until X; outer race since Y; 9 dB up since"."""
    next_step: str
    rise_db: float | None
    """Over the reference, in the octave band that rose most."""
    velocity_mm_s: float | None
    zone: str | None
    is_doubtful: bool
    """Whether the reasons hold something to look at, though the state may not say so."""
    has_alarm: bool
    """Whether it is in alarm, or was when it stopped or its sensor failed."""
    history: list[Step]

    @property
    def is_quiet(self) -> bool:
        """Whether there is nothing to look at."""
        return self.state in (State.OK, State.LEARNING) and not self.is_doubtful


class Context(NamedTuple):
    """What is known of a point beside its recordings."""

    notes: Sequence[str] = ()
    """On its baseline."""
    left_out: Sequence[str] = ()
    """The files that have no place in its history, each with the cause."""
    repaired: str | None = None
    """The time of a repair after its latest recording."""
    doubts: Sequence[str] = ()
    """On its times, its logger and its marks."""


def status_of(machine: str, course: Course, context: Context) -> Status:
    trail, latest, life = course.trail, course.latest, course.life
    history = list(map(Step._make, zip(trail.times, trail.states, strict=True)))
    left_out = [f"left out: {each}" for each in context.left_out[:_MOST_LEFT_OUT]]
    if more := len(context.left_out) - len(left_out):
        left_out.append(f"{more} more files are left out")
    if latest is None or context.repaired:
        return _unrecorded(machine, history, context.repaired, left_out)
    state = State(trail.states[-1])
    doubts_found = [*context.doubts, *left_out]
    is_unconfirmed = life.concern is Concern.SOUND and latest.grade.concern > Concern.SOUND
    severity = None if state is State.NO_DATA else latest.visit.reading.severity
    return Status(
        machine=machine,
        state=state.value,
        since=trail.times[run_start(trail.states)],
        fault=life.episode.fault if life.episode else None,
        reasons=[
            *words.reasons(state, life, latest),
            *doubts_found,
            *latest.visit.reading.notes,
            *context.notes,
        ],
        summary=words.summary(course, state),
        next_step=words.next_step(state, life, latest),
        rise_db=trail.rises[-1],
        velocity_mm_s=severity.velocity_mm_s if severity else None,
        zone=severity.zone if severity else None,
        is_doubtful=is_unconfirmed or bool(doubts_found),
        has_alarm=life.state is State.ALARM,
        history=history,
    )


def urgency(status: Status, course: Course) -> tuple[float, ...]:
    """Sorts the point that needs attention most to the front."""
    # One that stopped in alarm has not been mended by stopping.
    concern = Concern.SOUND if status.state == State.LEARNING else course.life.concern
    latest = course.latest.grade.concern if course.latest else Concern.SOUND
    has_fault = bool(status.fault or (course.latest and course.latest.grade.fault))
    causes = -(status.zone == "D"), -has_fault, -(status.rise_db or 0)
    return -concern, status.is_quiet, _ORDER.index(State(status.state)), -latest, *causes


def _unrecorded(
    machine: str, history: list[Step], repaired: str | None, left_out: list[str]
) -> Status:
    """Of a point with no recording at all, or none since its repair."""
    return Status(
        machine=machine,
        state=(State.LEARNING if repaired else State.NO_DATA).value,
        since=repaired,
        fault=None,
        reasons=["it has not been recorded since its repair", *left_out] if repaired else left_out,
        summary=f"Repaired on {repaired}" if repaired else "No recording",
        next_step="Record it.",
        rise_db=None,
        velocity_mm_s=None,
        zone=None,
        is_doubtful=bool(left_out),
        has_alarm=False,
        history=history,
    )
