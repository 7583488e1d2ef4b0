"""The page of `monitor`: every point of a route, ranked by its present state."""

from collections import Counter
from collections.abc import Callable, Sequence

from bearing_jax.data.names import first_few
from bearing_jax.monitoring.course import State, key_visits
from bearing_jax.monitoring.following import Followed
from bearing_jax.monitoring.words import part_name
from bearing_jax.report.drawing import unpacked_drawing
from bearing_jax.report.page import render
from bearing_jax.report.trend import Exhibit, PointView

MAX_QUIET_POINTS = 300
"""With charts. Every point that needs attention has them."""

_BADGES = {
    State.ALARM: "Alarm",
    State.WATCH: "Watch",
    State.NO_DATA: "No data",
    State.LEARNING: "Learning",
    State.OK: "OK",
}


def route_page(
    followed: Sequence[Followed], charts_of: Callable[[int], bytes | None], model: str
) -> str:
    """`charts_of` gives a recording's packed drawing by its number."""
    tones = list(map(_tone, followed))
    quiet = [at for at, tone in enumerate(tones) if tone in (State.OK, State.LEARNING)]
    bare = set(quiet[MAX_QUIET_POINTS:])
    points = [
        _view(each, tone, [] if at in bare else _exhibits(each, charts_of))
        for at, (each, tone) in enumerate(zip(followed, tones, strict=True))
    ]
    states = Counter(each.status.state for each in followed)
    counts = [(state, states[state], words) for state, words in _BADGES.items() if states[state]]
    legend = list(_BADGES.items())
    return render("route.jinja", points, counts=counts, legend=legend, model=model, bare=len(bare))


def _tone(followed: Followed) -> State:
    """Green is only for a point with nothing to look at."""
    status, state = followed.status, State(followed.status.state)
    return State.WATCH if state in (State.OK, State.LEARNING) and status.is_doubtful else state


def _view(followed: Followed, tone: State, exhibits: list[Exhibit]) -> PointView:
    status, course, baseline = followed
    badge = _BADGES[State(status.state)]
    if tone != status.state:
        badge += ", but check"
    elif status.fault:
        badge += (
            f", after {part_name(status.fault)} fault"
            if tone is State.NO_DATA
            else f": {part_name(status.fault)}"
        )
    learnt = len(course.life.learnt)
    names = first_few(baseline)
    reference = f"the baseline {names}" if baseline else f"its own first {learnt} sound recordings"
    facts = [("Reference", reference if baseline or learnt else "none yet")]
    if status.velocity_mm_s is not None:
        zone = f", zone {status.zone}" if status.zone else ""
        facts.append(("Velocity", f"{status.velocity_mm_s:.3g} mm/s{zone}"))
    words = status.summary, status.reasons, status.next_step
    return PointView(status.machine, badge, tone.value, *words, facts, course.trail, exhibits)


def _exhibits(followed: Followed, charts_of: Callable[[int], bytes | None]) -> list[Exhibit]:
    return [
        Exhibit(
            title,
            visit.name,
            visit.time,
            f"r{visit.number}",
            unpacked_drawing(charts_of(visit.number)),
        )
        for title, visit in key_visits(followed.course).items()
    ]
