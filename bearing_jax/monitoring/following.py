"""Brings each point's course up to date, from its new rows alone where that gives the same."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from bearing_jax.monitoring.baselines import Baseline, baselines_of
from bearing_jax.monitoring.cadence import cadence_of, timing_doubts
from bearing_jax.monitoring.course import Course, advance, begin
from bearing_jax.monitoring.points import Point, printable
from bearing_jax.monitoring.reading import Reading, Visit
from bearing_jax.monitoring.repairs import Repair, repairs_of, says_repaired
from bearing_jax.monitoring.status import Context, Status, status_of, urgency
from bearing_jax.monitoring.workdir import Row, Workdir

_RULES = 1
"""Raise it when `advance` changes, so that stored histories are graded again."""
_READING = msgspec.msgpack.Decoder(Reading)


class _Saved(msgspec.Struct):
    course: Course
    premises: bytes
    """A digest of the rules, the baseline and the repairs."""
    last_number: int = 0
    last_mark: str = ""
    last_repair: str = ""
    """The `last_mark`, if that was understood as one."""
    last_samples: bytes = b""
    repeats: int = 0


class Followed(NamedTuple):
    status: Status
    course: Course
    baseline: list[str]
    """The names of the recordings in use."""


def follow_all(workdir: Workdir, left_out: dict[int, list[str]]) -> list[Followed]:
    """The point that needs attention most comes first."""
    points, marked = workdir.setting("points", list[Point]), repairs_of(workdir)
    repairs = [[each for each in marked if each.covers(point)] for point in points]
    baselines = baselines_of(workdir, points)
    saved = [_follow(workdir, at, each, repairs[at]) for at, each in enumerate(baselines)]
    courses = [each.course for each in saved]
    cadence = cadence_of([each.trail for each in courses])
    followed = []
    for at, (point, course, baseline) in enumerate(zip(points, courses, baselines, strict=True)):
        if course.latest is None and at not in left_out:
            continue  # Its rows have been given to another point.
        end = course.latest.visit.position if course.latest else 0
        since = [each.time for each in repairs[at] if each.position > end]
        has_ended = bool(course.trail.repairs or since)
        context = Context(
            notes=[] if has_ended else baseline.notes,
            left_out=left_out.get(at, []),
            repaired=since[-1] if since else None,
            doubts=[*timing_doubts(course.trail, cadence), *_doubts(saved[at], end)],
        )
        names = [] if has_ended else baseline.names
        followed.append(Followed(status_of(point.name, course, context), course, names))
    return sorted(followed, key=lambda each: urgency(each.status, each.course))


def _follow(workdir: Workdir, point: int, baseline: Baseline, repairs: Sequence[Repair]) -> _Saved:
    premises = hashlib.sha256(msgspec.msgpack.encode([_RULES, baseline.sound, repairs])).digest()
    saved = _saved(workdir, point, premises)
    rows = workdir.of_point(point, saved.last_number if saved else 0)
    if saved and not rows:
        return saved
    if saved is None or not _are_later(rows, saved.course):
        rows = workdir.of_point(point) if saved else rows
        saved = _Saved(begin(baseline.sound), premises)
    course = saved.course
    for row in _in_order(rows):
        before = course.latest.visit.position if course.latest else row.position
        # A column may repeat its mark, such as the date of the last repair, in every later row.
        mark = row.repair if says_repaired(row.repair, row.position) else ""
        is_marked = course.latest is not None and mark not in ("", saved.last_repair)
        is_repaired = is_marked or any(before < each.position <= row.position for each in repairs)
        name, reading = printable(os.fsdecode(row.name)), _READING.decode(row.reading)
        advance(course, Visit(name, row.time, row.position, reading, is_repaired, row.number))
        is_repeat = bool(row.samples) and row.samples == saved.last_samples
        saved.repeats = saved.repeats + 1 if is_repeat else 0
        saved.last_mark, saved.last_repair, saved.last_samples = row.repair, mark, row.samples
    saved.last_number = max((row.number for row in rows), default=0)
    workdir.keep_course(point, msgspec.msgpack.encode(saved))
    workdir.commit(if_due=True)
    return saved


def _doubts(saved: _Saved, end: float) -> Iterator[str]:
    if saved.repeats:
        yield f"its last {saved.repeats + 1} recordings hold the same samples: check the logger"
    if says_repaired(saved.last_mark, end) is None:
        yield f"{saved.last_mark!r} marks no repair: write yes, or a date before the recording"


def _in_order(rows: Sequence[Row]) -> list[Row]:
    """A recording counts once, though its file was copied, or failed to be read a second time."""
    measured = {row.position for row in rows if row.samples}
    distinct = {
        (row.position, row.samples): row
        for row in rows
        if row.samples or row.position not in measured
    }
    return sorted(distinct.values(), key=lambda row: (row.position, row.number))


def _saved(workdir: Workdir, point: int, premises: bytes) -> _Saved | None:
    with contextlib.suppress(msgspec.DecodeError):  # Another release wrote it in another form.
        saved = msgspec.msgpack.decode(workdir.course(point) or b"", type=_Saved)
        return saved if saved.premises == premises else None
    return None


def _are_later(rows: Sequence[Row], course: Course) -> bool:
    return course.latest is None or all(row.position > course.latest.visit.position for row in rows)
