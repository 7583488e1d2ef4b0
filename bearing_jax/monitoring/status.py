"""What `monitor` answers for a point, in values and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.diagnosis import severity_words
from bearing_jax.monitoring.course import WINDOW, Course, Graded, Life, State
from bearing_jax.monitoring.grading import Concern, Growth, Silence
from bearing_jax.monitoring.reading import ANY_IMPACTS, Visit
from bearing_jax.monitoring.reference import ENOUGH

_PARTS = {"inner": "inner race", "outer": "outer race", "ball": "rolling element"}
_ORDER = (State.ALARM, State.WATCH, State.NO_DATA, State.LEARNING, State.OK)
_OVERDUE = 3
"""Times the longest of a point's last intervals."""
_NOTABLE_DB = 1.0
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
    history: list[Step]


class Context(NamedTuple):
    """What is known of a point beside its recordings."""

    notes: Sequence[str] = ()
    """On its baseline."""
    left_out: Sequence[str] = ()
    """The files that have no place in its history, each with the cause."""
    repaired: str | None = None
    """The time of a repair after its latest recording."""
    newest: float | None = None
    """The position of the route's newest recording, if times are dates."""


def status_of(machine: str, course: Course, context: Context) -> Status:
    trail, latest, life = course.trail, course.latest, course.life
    history = list(map(Step._make, zip(trail.times, trail.states, strict=True)))
    left_out = [f"left out: {each}" for each in context.left_out[:_MOST_LEFT_OUT]]
    if more := len(context.left_out) - len(left_out):
        left_out.append(f"{more} more files are left out")
    if latest is None or context.repaired:
        state = State.LEARNING if context.repaired else State.NO_DATA
        summary = f"Repaired on {context.repaired}" if context.repaired else "No recording"
        reasons = ["it has not been recorded since its repair"] if context.repaired else []
        step, since = "Record it.", context.repaired
        doubts = bool(left_out)
        return Status(
            machine,
            state.value,
            since,
            None,
            reasons + left_out,
            summary,
            step,
            None,
            None,
            None,
            doubts,
            history,
        )
    state = State(trail.states[-1])
    doubts_found = [*_overdue(course, context.newest), *left_out]
    is_unconfirmed = life.concern is Concern.SOUND and latest.grade.concern > Concern.SOUND
    severity = latest.visit.reading.severity
    return Status(
        machine=machine,
        state=state.value,
        since=trail.times[run_start(trail.states)],
        fault=life.episode.fault if life.episode else None,
        reasons=[*_reasons(state, life, latest), *doubts_found, *context.notes],
        summary=_summary(course, state),
        next_step=_next_step(state, life, latest),
        rise_db=trail.rises[-1],
        velocity_mm_s=severity.velocity_mm_s if severity else None,
        zone=severity.zone if severity else None,
        is_doubtful=is_unconfirmed or bool(doubts_found),
        history=history,
    )


def urgency(status: Status, course: Course) -> tuple[float, ...]:
    """Sorts the point that needs attention most to the front."""
    # One that stopped in alarm has not been mended by stopping.
    concern = Concern.SOUND if status.state == State.LEARNING else course.life.concern
    latest = course.latest.grade.concern if course.latest else Concern.SOUND
    is_quiet = status.state in (State.OK, State.LEARNING) and not status.is_doubtful
    return -concern, is_quiet, _ORDER.index(State(status.state)), -latest, -(status.rise_db or 0)


def run_start(states: Sequence[str]) -> int:
    """Where the last run of equal states begins."""
    start = len(states) - 1
    while start and states[start - 1] == states[-1]:
        start -= 1
    return start


def part_name(fault: str) -> str:
    return _PARTS.get(fault, fault)


def story(
    sound_until: str | None, fault: str | None, since: str, rise_db: float | None
) -> list[str]:
    """The clauses that say since when a point has not been sound, and how badly."""
    what = part_name(fault) if fault else "changed" if sound_until else "rough"
    clauses = [f"sound until {sound_until}"] if sound_until else []
    clauses.append(f"{what} since {since}")
    if rise_db is not None and rise_db >= _NOTABLE_DB:
        clauses.append(f"{rise_db:.0f} dB up since")
    return clauses


def as_sentence(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return text[:1].upper() + text[1:]


def key_visits(course: Course) -> dict[str, Visit]:
    """The recordings whose charts a point's page shows, by what they are."""
    life, visits = course.life, {}
    if course.latest:
        visits["Latest"] = course.latest.visit
    if life.recent:
        visits["Last while running"] = life.recent[-1].visit
    if episode := life.episode:
        title = "First faulty" if episode.fault else "First changed"
        visits[title] = episode.named[episode.fault] if episode.fault else episode.first
    numbers = [visit.number for visit in visits.values()]
    return {
        title: visit
        for at, (title, visit) in enumerate(visits.items())
        if visit.number not in numbers[:at]
    }


def visits_to_keep(course: Course) -> list[Visit]:
    """The `key_visits`, and those that later recordings may turn into one."""
    life = course.life
    pending = [] if life.episode else [each.visit for each in life.recent if each.grade.concern]
    named = life.episode.named.values() if life.episode else ()
    return [*key_visits(course).values(), *pending, *named]


def _summary(course: Course, state: State) -> str:
    life, trail = course.life, course.trail
    clauses = (
        [f"no data since {trail.times[run_start(trail.states)]}"] if state is State.NO_DATA else []
    )
    if episode := life.episode:
        first = episode.named[episode.fault] if episode.fault else episode.first
        rise = life.recent[-1].grade.rise
        earlier = story(episode.sound_until, episode.fault, first.time, rise.db if rise else None)
        return as_sentence(earlier + clauses)
    if state is State.NO_DATA:
        return as_sentence(clauses)
    if trail.repairs:
        clauses.append(f"repaired by {trail.times[trail.repairs[-1]]}")
    if state is State.LEARNING:
        return as_sentence(
            [*clauses, f"{len(life.learnt)} of the {ENOUGH} recordings of a reference"]
        )
    if life.recent[-1].grade.concern:
        return as_sentence([*clauses, f"the recording of {trail.times[-1]} differs, unconfirmed"])
    return as_sentence([*clauses, f"unchanged up to {trail.times[-1]}"])


def _reasons(state: State, life: Life, latest: Graded) -> Iterator[str]:
    reading, silence = latest.visit.reading, latest.grade.silence
    if state is State.NO_DATA:
        yield _silence(silence, latest) if silence else reading.reason
        if life.concern:
            yield f"it was in {life.state} when it last ran"
            yield from _earlier_findings(life)
        return
    if latest.grade.concern:
        yield from _findings(latest)
        if latest.grade.concern > life.concern:
            yield "that has yet to persist, so the state has not followed it"
    elif life.concern:
        yield from _earlier_findings(life)
    elif state is State.LEARNING:
        yield f"it has {len(life.learnt)} of the {ENOUGH} sound recordings that make a reference"
    elif latest.grade.rise:
        yield (
            "it is like its baseline" if life.baseline else "it is like its first sound recordings"
        )
    if latest.grade.concern < life.concern:
        yield f"the {life.state} ends after {WINDOW} better recordings in a row, or a marked repair"
    if silence:
        yield _silence(silence, latest)
    if not (reading.fault or reading.is_clean):
        lead = (
            "the bearing's lines are in doubt"
            if reading.vitals.depths
            else "only its levels are followed"
        )
        yield f"{lead}: {reading.reason}"


def _earlier_findings(life: Life) -> Iterator[str]:
    worst = max(reversed(life.recent), key=lambda each: each.grade.concern)
    return (f"on {worst.visit.time}, {each}" for each in _findings(worst))


def _findings(graded: Graded) -> Iterator[str]:
    reading, found = graded.visit.reading, graded.grade
    if reading.fault:
        yield f"{part_name(reading.fault)}: {reading.reason}"
    elif found.growth:
        yield _growth(found.growth)
    if reading.severity and reading.severity.is_rough:
        yield severity_words.sentence(reading.severity)
    if (rise := found.rise) and rise.concern:
        channel = f" on {rise.channel}" if len(reading.vitals.channels) > 1 else ""
        where = f"around {rise.hertz:.0f} Hz" if rise.hertz else "at all frequencies"
        yield f"{where} it is {rise.db:.0f} dB above its reference{channel}"


def _growth(growth: Growth) -> str:
    what = f"the lines of the {part_name(growth.kind)}"
    if growth.kind == ANY_IMPACTS:
        what = "impacts of no sure cause"
    return f"{what} have grown from a depth of {growth.usual:.2f} to {growth.depth:.2f}"


def _silence(silence: Silence, latest: Graded) -> str:
    if silence.fall_db is None:
        return f"channel {silence.channel} has no signal"
    subject = (
        f"channel {silence.channel}" if len(latest.visit.reading.vitals.channels) > 1 else "it"
    )
    return (
        f"{subject} is {silence.fall_db:.0f} dB below its reference, "
        "as from a stopped machine or a loose sensor"
    )


def _overdue(course: Course, newest: float | None) -> Iterator[str]:
    positions = course.trail.positions[-2 * WINDOW :]
    longest = max((later - earlier for earlier, later in pairwise(positions)), default=0)
    if newest is not None and 0 < _OVERDUE * longest < newest - positions[-1]:
        yield f"it is overdue: other points have been recorded long after {course.trail.times[-1]}"


def _next_step(state: State, life: Life, latest: Graded) -> str:
    reading = latest.visit.reading
    if state is State.NO_DATA:
        check = reading.advice if reading.is_blank else ""
        check = (
            check or "Check the sensor, and that the machine runs. If it was repaired, mark that."
        )
        return (
            f"Inspect it before it runs again. {check}"
            if life.concern is Concern.SERIOUS
            else check
        )
    rough = reading.severity if reading.severity and reading.severity.is_rough else None
    steps = [severity_words.next_step(rough)] if rough else []
    if latest.grade.concern < life.concern and not latest.grade.concern:
        steps.append("If it was repaired, mark that. Otherwise keep it under watch.")
    elif state is State.ALARM and life.episode and life.episode.fault:
        steps.append("Plan to replace the bearing, and record it more often until then.")
    elif state is State.ALARM and not rough:
        steps.append("Inspect it soon: check the lubrication, the load and the mounting.")
    elif (life.concern or latest.grade.concern) and not rough:
        steps.append("Record it again soon, and check the lubrication and the load.")
    return " ".join(steps) or "Keep recording at the same point."
