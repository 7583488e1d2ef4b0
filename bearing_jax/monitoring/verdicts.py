"""A point's history as `diagnose` sees it: each recording's own verdict, with no memory."""

from collections.abc import Sequence

from bearing_jax.data.recording import UNUSABLE
from bearing_jax.monitoring import reference
from bearing_jax.monitoring.course import State, Trail, run_start
from bearing_jax.monitoring.grading import WATCH_DB
from bearing_jax.monitoring.reading import Reading, Visit
from bearing_jax.monitoring.words import as_sentence, story


def state_of(reading: Reading) -> State:
    """A machine in zone C or D is not in order, whatever its bearings say."""
    zone = reading.severity.zone if reading.severity else None
    if reading.fault or zone == "D":
        return State.ALARM
    if reading.verdict == UNUSABLE and zone != "C":
        return State.NO_DATA
    return State.OK if reading.is_clean and zone != "C" else State.WATCH


def trail_of(visits: Sequence[Visit], baseline_rises: Sequence[float | None]) -> Trail:
    """Without a baseline, levels are compared with the point's first sound recordings."""
    trail = Trail()
    sound = [each.reading.vitals for each in visits if state_of(each.reading) is State.OK]
    for visit, rise in zip(visits, baseline_rises, strict=True):
        if rise is None and sound:
            vitals = visit.reading.vitals
            peers = reference.peers_of(sound[: reference.FULL], vitals.rpm)
            found = reference.departures(vitals, peers)
            rise = max((float(each.rises.max()) for each in found), default=None)
        trail.add(visit, state_of(visit.reading), rise)
    return trail


def first_faulty(visits: Sequence[Visit]) -> Visit | None:
    """Since the last recording that showed no fault. If there is none since, the last run's."""
    first = None
    for visit in reversed(visits):
        if visit.reading.fault:
            first = visit
        elif visit.reading.is_clean and first:
            break
    return first


def summary_of(visits: Sequence[Visit], trail: Trail) -> str:
    clean = [at for at, each in enumerate(visits) if each.reading.is_clean]
    recent = visits[clean[-1] + 1 :] if clean else visits
    sound_until = visits[clean[-1]].time if clean else None
    since, state = trail.times[run_start(trail.states)], trail.states[-1]
    if faults := [each.reading.fault for each in recent if each.reading.fault]:
        fault = max(faults, key=faults.count)
        first = next(each for each in recent if each.reading.fault == fault)
        clauses = story(sound_until, fault, first.time, trail.rises[-1] if sound_until else None)
    elif recent:
        clauses = [f"sound until {sound_until}"] if sound_until else []
    else:
        unclean = (at for at in reversed(range(len(visits))) if not visits[at].reading.is_clean)
        clauses = [f"no bearing fault seen since {visits[next(unclean, -1) + 1].time}"]
        if earlier := first_faulty(visits):
            clauses.append(f"it had one on {earlier.time}")
    latest = visits[-1].reading
    if state == State.NO_DATA:
        clauses.append(f"no usable recording since {since}")
    elif latest.severity and latest.severity.is_rough:
        clauses.append(f"now {latest.severity.velocity_mm_s:.3g} mm/s, zone {latest.severity.zone}")
    elif state == State.WATCH:
        clauses.append(f"uncertain since {since}")
    if not faults and (rise := trail.rises[-1] or 0) >= WATCH_DB:
        clauses.append(f"{rise:.0f} dB above its reference")
    return as_sentence(clauses)
