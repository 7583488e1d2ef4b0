"""Brings each point's course up to date, from its new rows alone where that gives the same."""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bearing_jax.monitoring.baselines import Baseline, baselines_of
from bearing_jax.monitoring.course import Course, advance, begin
from bearing_jax.monitoring.points import Point, printable
from bearing_jax.monitoring.reading import Reading, Visit
from bearing_jax.monitoring.repairs import Repairs, repairs_of
from bearing_jax.monitoring.status import Context, Status, status_of, urgency
from bearing_jax.monitoring.timeline import is_date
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


class Followed(NamedTuple):
    status: Status
    course: Course
    baseline: list[str]
    """The names of the recordings in use."""


def follow_all(workdir: Workdir, left_out: dict[int, list[str]]) -> list[Followed]:
    """The point that needs attention most comes first."""
    points, repairs = workdir.setting("points", list[Point]), repairs_of(workdir)
    baselines = baselines_of(workdir, points)
    courses = [_follow(workdir, at, each, repairs.get(at, [])) for at, each in enumerate(baselines)]
    ends = [each.trail.positions[-1] for each in courses if each.latest]
    newest = max(filter(is_date, ends), default=None)
    followed = []
    for at, (point, course, baseline) in enumerate(zip(points, courses, baselines, strict=True)):
        if course.latest is None and at not in left_out:
            continue  # Its rows have been given to another point.
        end = course.latest.visit.position if course.latest else 0
        since = [time for position, time in repairs.get(at, []) if position > end]
        has_ended = bool(course.trail.repairs or since)
        context = Context(
            notes=[] if has_ended else baseline.notes,
            left_out=left_out.get(at, []),
            repaired=since[-1] if since else None,
            newest=newest if is_date(end) else None,
        )
        names = [] if has_ended else baseline.names
        followed.append(Followed(status_of(point.name, course, context), course, names))
    return sorted(followed, key=lambda each: urgency(each.status, each.course))


def _follow(workdir: Workdir, point: int, baseline: Baseline, repairs: Repairs) -> Course:
    premises = hashlib.sha256(msgspec.msgpack.encode([_RULES, baseline.sound, repairs])).digest()
    saved = _saved(workdir, point, premises)
    rows = workdir.of_point(point, saved.last_number if saved else 0)
    if saved and not rows:
        return saved.course
    if saved is None or not _are_later(rows, saved.course):
        rows = workdir.of_point(point) if saved else rows
        saved = _Saved(begin(baseline.sound), premises)
    course = saved.course
    for row in _in_order(rows):
        before = course.latest.visit.position if course.latest else row.position
        # A column may repeat its mark, such as the date of the last repair, in every later row.
        is_marked = course.latest is not None and row.repair not in ("", saved.last_mark)
        is_repaired = is_marked or any(before < at <= row.position for at, _ in repairs)
        name, reading = printable(os.fsdecode(row.name)), _READING.decode(row.reading)
        advance(course, Visit(name, row.time, row.position, reading, is_repaired, row.number))
        saved.last_mark = row.repair
    saved.last_number = max((row.number for row in rows), default=0)
    workdir.keep_course(point, msgspec.msgpack.encode(saved))
    workdir.commit(if_due=True)
    return course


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
