"""A point's state in plain words."""

from collections.abc import Iterator, Sequence

from bearing_jax.diagnosis import severity_words
from bearing_jax.monitoring.course import WINDOW, Course, Graded, Life, State, run_start
from bearing_jax.monitoring.grading import Concern, Growth, Silence
from bearing_jax.monitoring.reading import ANY_IMPACTS
from bearing_jax.monitoring.reference import ENOUGH

_PARTS = {"inner": "inner race", "outer": "outer race", "ball": "rolling element"}
_NOTABLE_DB = 1.0


def part_name(fault: str) -> str:
    return _PARTS.get(fault, fault)


def story(
    sound_until: str | None, fault: str | None, since: str, rise_db: float | None
) -> list[str]:
    """The clauses that say since when a point has not been sound, and how badly."""
    what = part_name(fault) if fault else "changed" if sound_until else "not sound"
    clauses = [f"sound until {sound_until}"] if sound_until else []
    clauses.append(f"{what} since {since}")
    if rise_db is not None and rise_db >= _NOTABLE_DB:
        clauses.append(f"{rise_db:.0f} dB up since")
    return clauses


def as_sentence(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return text[:1].upper() + text[1:]


def summary(course: Course, state: State) -> str:
    life, trail = course.life, course.trail
    clauses = (
        [f"no data since {trail.times[run_start(trail.states)]}"] if state is State.NO_DATA else []
    )
    if episode := life.episode:
        first = episode.named[episode.fault] if episode.fault else episode.first
        rise = life.recent[-1].grade.rise
        earlier = story(episode.sound_until, episode.fault, first.time, rise.db if rise else None)
        if not episode.fault and (shown := life.recent[-1].grade.fault):
            earlier.append(f"{part_name(shown)} unconfirmed")
        return as_sentence(earlier + clauses)
    if state is State.NO_DATA:
        return as_sentence(clauses)
    if trail.repairs:
        clauses.append(f"repaired by {trail.times[trail.repairs[-1]]}")
    if (found := life.recent[-1].grade).concern:
        what = f"shows a fault ({part_name(found.fault)})" if found.fault else "differs"
        return as_sentence([*clauses, f"the recording of {trail.times[-1]} {what}, unconfirmed"])
    if state is State.LEARNING:
        return as_sentence([*clauses, "nothing wrong so far"])
    return as_sentence([*clauses, f"unchanged up to {trail.times[-1]}"])


def reasons(state: State, life: Life, latest: Graded) -> Iterator[str]:
    reading, silence = latest.visit.reading, latest.grade.silence
    if state is State.NO_DATA or reading.is_unread:
        yield _silence(silence, latest) if silence else reading.reason
        if reading.fault:
            yield f"yet {reading.reason}"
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


def next_step(state: State, life: Life, latest: Graded) -> str:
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
    has_fault = life.episode is not None and life.episode.fault is not None
    rough = reading.severity if reading.severity and reading.severity.is_rough else None
    steps = []
    if life.concern and not (latest.grade.concern or reading.is_unread):
        steps.append("If it was repaired, mark that. Otherwise keep it under watch.")
    elif state is State.ALARM and has_fault:
        steps.append("Plan to replace the bearing, and record it more often until then.")
    elif has_fault or latest.grade.fault:
        steps.append("Record it again now, to confirm the bearing's fault.")
    elif state is State.ALARM and not rough:
        steps.append("Inspect it soon: check the lubrication, the load and the mounting.")
    elif (life.concern or latest.grade.concern) and not rough:
        steps.append("Record it again soon, and check the lubrication and the load.")
    if rough:
        steps.append(severity_words.next_step(rough))
    if steps and not (reading.fault or reading.is_clean):
        steps.append(reading.advice)
    return " ".join(steps).strip() or "Keep recording at the same point."


def _earlier_findings(life: Life) -> Iterator[str]:
    worst = max(reversed(life.recent), key=lambda each: each.grade.concern)
    return (f"on {worst.visit.time}, {each}" for each in _findings(worst))


def _findings(graded: Graded) -> Iterator[str]:
    reading, found = graded.visit.reading, graded.grade
    if reading.fault:
        yield reading.reason
    elif found.growth:
        yield _growth(found.growth)
    severity = reading.severity
    if severity and severity.zone == "D":
        yield severity_words.sentence(severity)
    if (rise := found.rise) and rise.concern:
        channel = f" on {rise.channel}" if len(reading.vitals.channels) > 1 else ""
        where = f"around {rise.hertz:.0f} Hz" if rise.hertz else "at all frequencies"
        yield f"{where} it is {rise.db:.0f} dB above its reference{channel}"
    if severity and severity.zone == "C":
        yield severity_words.sentence(severity)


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
    if silence.is_deaf:
        lost = f"{silence.fall_db:.0f} dB of its highest band"
        return f"{subject} has lost {lost}, as with a loose sensor"
    return (
        f"{subject} is {silence.fall_db:.0f} dB below its reference, "
        "as from a stopped machine or a loose sensor"
    )
