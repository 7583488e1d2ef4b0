"""A point's state, carried from one recording to the next. No recording looks at a later one."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from bearing_jax.monitoring import reference
from bearing_jax.monitoring.grading import Concern, Grade, grade
from bearing_jax.monitoring.reading import ANY_IMPACTS, Visit, Vitals

WINDOW = 5
"""Recordings. A state is left only when so many in a row speak against it."""
PERSISTENT = 3
"""Of the `WINDOW`. Knocks and passing loads spoil single recordings, and now and then two."""
_CONFIRMED = 2
"""Recordings that name a fault, or serious ones among the last three that start a watch."""


class State(StrEnum):
    LEARNING = "learning"
    OK = "ok"
    WATCH = "watch"
    ALARM = "alarm"
    NO_DATA = "no_data"


class Graded(Struct, frozen=True):
    visit: Visit
    grade: Grade
    place: int
    """In the trail."""


class Trail(Struct):
    """A value for each recording, in order of time. Columns keep a long history quick to load."""

    times: list[str] = []
    positions: list[float] = []
    states: list[str] = []
    rises: list[float | None] = []
    depths: list[float | None] = []
    velocities: list[float | None] = []
    rms: list[float | None] = []
    repairs: list[int] = []
    """The places of the first recordings since repairs."""

    def add(self, visit: Visit, state: State, rise: float | None) -> None:
        reading = visit.reading
        depths = [depth for kind, depth in reading.vitals.depths.items() if kind != ANY_IMPACTS]
        if visit.is_repaired:
            self.repairs.append(len(self.times))
        self.times.append(visit.time)
        self.positions.append(visit.position)
        self.states.append(state.value)
        self.rises.append(rise)
        self.depths.append(max(depths, default=None))
        self.velocities.append(reading.severity.velocity_mm_s if reading.severity else None)
        self.rms.append(reading.rms)


class Episode(Struct):
    """From the first recording that was not sound, for as long as the point is not."""

    first: Visit
    sound_until: str | None
    named: dict[str, Visit] = {}
    """By fault: the first recording that showed it."""
    counts: dict[str, int] = {}

    @property
    def fault(self) -> str | None:
        """The one shown most often: a failing bearing damages its other parts too."""
        confirmed = [fault for fault, count in self.counts.items() if count >= _CONFIRMED]
        return max(confirmed, key=self.counts.__getitem__, default=None)

    def note(self, graded: Graded) -> None:
        if fault := graded.grade.fault:
            self.named.setdefault(fault, graded.visit)
            self.counts[fault] = self.counts.get(fault, 0) + 1


class Life(Struct):
    """All that a repair ends."""

    baseline: list[Vitals] = []
    learnt: list[Vitals] = []
    recent: list[Graded] = []
    """The last `WINDOW` recordings of the running machine."""
    concern: Concern = Concern.SOUND
    episode: Episode | None = None
    last_sound: str | None = None
    """The time of the last sound recording before the `recent` ones."""

    @property
    def is_ready(self) -> bool:
        return bool(self.baseline) or len(self.learnt) >= reference.ENOUGH

    @property
    def state(self) -> State:
        if self.concern is Concern.SOUND:
            return State.OK if self.is_ready else State.LEARNING
        return State.ALARM if self.concern is Concern.SERIOUS else State.WATCH


class Course(Struct):
    life: Life
    trail: Trail
    latest: Graded | None = None


def begin(baseline: Sequence[Vitals] = ()) -> Course:
    return Course(Life(list(baseline)), Trail())


def advance(course: Course, visit: Visit) -> None:
    """Takes in the point's next recording."""
    if visit.is_repaired:
        course.life = Life()
    life, reading = course.life, visit.reading
    found = Grade()
    if not reading.is_blank:
        found = grade(reading, _peers(life, reading.vitals.rpm), life.is_ready, life.concern)
    course.latest = Graded(visit, found, len(course.trail.times))
    if reading.is_blank or (found.silence and found.concern is Concern.SOUND):
        # The state waits: a machine that was in alarm when it stopped starts in alarm.
        is_held = reading.is_unread and course.trail.states[-1:] == [State.ALARM] and life.concern
        course.trail.add(visit, State.ALARM if is_held else State.NO_DATA, None)
        return
    _remember(life, course.latest)
    life.concern = _concern(life)
    _follow_episode(life)
    _learn(life, reading.vitals, found)
    course.trail.add(visit, life.state, found.rise.db if found.rise else None)


def run_start(states: Sequence[str]) -> int:
    """Where the last run of equal states begins."""
    start = len(states) - 1
    while start and states[start - 1] == states[-1]:
        start -= 1
    return start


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


def _peers(life: Life, rpm: float | None) -> list[Vitals]:
    return reference.at_speed(life.baseline, rpm) or reference.peers_of(
        life.baseline + life.learnt, rpm
    )


def _remember(life: Life, graded: Graded) -> None:
    life.recent.append(graded)
    if len(life.recent) > WINDOW and (old := life.recent.pop(0)).grade.concern is Concern.SOUND:
        life.last_sound = old.visit.time


def _concern(life: Life) -> Concern:
    concerns = [each.grade.concern for each in life.recent]
    persistent = sorted(concerns)[-PERSISTENT] if len(concerns) >= PERSISTENT else Concern.SOUND
    severity = life.recent[-1].visit.reading.severity
    is_rough = severity is not None and severity.is_rough
    named = [each.visit.reading.fault for each in life.recent]
    recurs = named[-1] is not None and named.count(named[-1]) >= _CONFIRMED
    if is_rough or recurs or concerns[-PERSISTENT:].count(Concern.SERIOUS) >= _CONFIRMED:
        persistent = max(persistent, Concern.CHANGED)
    if persistent >= life.concern:
        return persistent
    has_fault = life.episode is not None and life.episode.fault is not None
    if has_fault and not all(each.grade.could_see_lines for each in life.recent):
        return life.concern
    return min(life.concern, max(concerns))


def _follow_episode(life: Life) -> None:
    if life.concern is Concern.SOUND:
        life.episode = None
    elif life.episode:
        life.episode.note(life.recent[-1])
    else:
        start = next(at for at, each in enumerate(life.recent) if each.grade.concern)
        sound_until = life.recent[start - 1].visit.time if start else life.last_sound
        life.episode = Episode(life.recent[start].visit, sound_until)
        for each in life.recent[start:]:
            life.episode.note(each)


def _learn(life: Life, vitals: Vitals, found: Grade) -> None:
    # A machine that has always been rough needs a reference too.
    is_suspect = life.episode is not None and (life.is_ready or life.episode.fault is not None)
    if is_suspect or not found.is_unchanged or reference.at_speed(life.baseline, vitals.rpm):
        return
    if len(reference.at_speed(life.learnt, vitals.rpm)) < reference.FULL:
        life.learnt.append(vitals)
