"""Measures a route's new recordings, and stores each in its point's history."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bearing_jax.errors import InputError
from bearing_jax.monitoring.measuring import Draw, Job, Measured, measure_all
from bearing_jax.monitoring.points import assign_points, printable
from bearing_jax.monitoring.reading import Reading
from bearing_jax.monitoring.route import Listed, Listing, digest
from bearing_jax.monitoring.timeline import (
    Clock,
    Moment,
    counter_of,
    moment_of_start,
    stated_moments,
    unstated_moments,
)
from bearing_jax.monitoring.workdir import Row, Workdir

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

_BATCH = 500
"""Of one point's recordings, placed in time together."""
_NO_TIME = "nothing tells its time. Put the date in its name as in 2025-03-31, or in a manifest"


class Judge(NamedTuple):
    model: "Model | None"
    identity: str
    """Changes with the model, so that what another one measured is measured again."""
    draw: Draw


class _Arrival(NamedTuple):
    listed: Listed
    point: int
    stated: Moment | None
    facts: bytes
    earlier: list[Row]
    """Stored rows of the same file that the route no longer lists as they were."""
    reusable: Row | None
    """One of them whose measurement still holds."""


def take_in(
    workdir: Workdir, listing: Listing, judge: Judge, on_progress: Callable[[int, int], None]
) -> dict[int, list[str]]:
    """Returns, by point, the files that have no place in its history, each with the cause."""
    arrivals = sorted(_arrivals(workdir, listing, judge), key=lambda each: each.point)
    batches = list(_batches(arrivals))
    # Only a point's latest recording is sure to be shown, so only that is drawn now.
    latest = [max(reversed(batch), key=_position) for batch in batches]
    measured = measure_all(
        Job(each.listed.entry, judge.model, judge.draw if each is last else None)
        for batch, last in zip(batches, latest, strict=True)
        for each in batch
        if not each.reusable
    )
    left_out: dict[int, list[str]] = {}
    failures, done = [], 0
    for batch in batches:
        results = [_reused(each.reusable) if each.reusable else next(measured) for each in batch]
        for each, result, moment in zip(
            batch, results, _moments(workdir, batch, results), strict=True
        ):
            cause = _NO_TIME if result.samples else result.reading.reason
            words = printable(f"{each.listed.entry.path}: {cause}")
            if moment is None:
                left_out.setdefault(each.point, []).append(words)
            else:
                _store(workdir, each, result, moment)
            if moment is None or not result.samples:
                failures.append(words)
        done += len(batch)
        on_progress(done, len(arrivals))
        if len(failures) < done:
            workdir.commit(if_due=True)
    if len(failures) == len(arrivals) and not workdir.has_measurements():
        raise InputError(
            f"{failures[0]}." if failures else "There is no recording to monitor. Check the path."
        )
    return left_out


def _arrivals(workdir: Workdir, listing: Listing, judge: Judge) -> Iterator[_Arrival]:
    examples = workdir.setting("times", list[str])
    moments = stated_moments(listing.fresh, examples)
    orders = [
        moment.position if moment else counter_of(listed)
        for listed, moment in zip(listing.fresh, moments, strict=True)
    ]
    places = assign_points(workdir, listing.fresh, orders)
    workdir.keep_setting("times", examples)
    facts_of = cache(lambda hints: digest(f"{hints!r}{judge.identity}"))

    @cache
    def earlier_of(name: bytes) -> list[Row]:
        return [row for row in workdir.named(name) if row.key not in listing.unchanged]

    for listed, point, stated in zip(listing.fresh, places, moments, strict=True):
        facts, earlier = facts_of(listed.entry.hints), earlier_of(os.fsencode(listed.entry.path))
        holding = (row for row in reversed(earlier) if _holds(row, listed, stated, facts))
        yield _Arrival(listed, point, stated, facts, earlier, next(holding, None))


def _holds(row: Row, listed: Listed, stated: Moment | None, facts: bytes) -> bool:
    """A row that is corrected keeps its measurement, also if its file has been deleted."""
    if listed.entry.problem or not row.samples:
        return False
    if listed.stamp:
        return (row.stamp, row.facts) == (listed.stamp, facts)
    return stated is None or stated.position == row.position


def _batches(arrivals: Sequence[_Arrival]) -> Iterator[list[_Arrival]]:
    for _, own in groupby(arrivals, key=lambda each: each.point):
        while batch := list(islice(own, _BATCH)):
            yield batch


def _position(arrival: _Arrival) -> float:
    return arrival.stated.position if arrival.stated else 0


def _reused(row: Row) -> Measured:
    return Measured(msgspec.msgpack.decode(row.reading, type=Reading), row.samples)


def _moments(
    workdir: Workdir, batch: Sequence[_Arrival], results: Sequence[Measured]
) -> list[Moment | None]:
    known = [
        each.stated or moment_of_start(result.start) or _as_before(each, result)
        for each, result in zip(batch, results, strict=True)
    ]
    untimed = [each.listed for each, moment in zip(batch, known, strict=True) if moment is None]
    if not untimed:
        return known
    row = workdir.last_of_point(batch[0].point)
    last = next(filter(None, known), None) or (_moment(row) if row else None)
    found = iter(unstated_moments(untimed, last))
    return [moment or next(found) for moment in known]


def _as_before(arrival: _Arrival, result: Measured) -> Moment | None:
    """A file that is only copied or measured again keeps its time."""
    stamp = arrival.listed.stamp
    same = (row for row in arrival.earlier if row.samples == result.samples or row.stamp == stamp)
    return next(map(_moment, same), None)


def _moment(row: Row) -> Moment:
    return Moment(row.time, row.position, Clock(row.clock))


def _store(workdir: Workdir, arrival: _Arrival, result: Measured, moment: Moment) -> None:
    listed, old = arrival.listed, arrival.reusable
    row = Row(
        number=0,
        key=listed.key,
        stamp=old.stamp if old else listed.stamp if result.samples else 0,
        name=os.fsencode(listed.entry.path),
        facts=old.facts if old else arrival.facts,
        point=arrival.point,
        variant=printable(listed.variant),
        time=moment.time,
        position=moment.position,
        clock=moment.clock,
        repair=listed.entry.columns.get("repaired", ""),
        samples=result.samples,
        reading=msgspec.msgpack.encode(result.reading),
    )
    replaced = [each for each in arrival.earlier if _replaces(row, each)]
    if any(each[1:] == row[1:] for each in replaced):
        return  # It is as unreadable as it was.
    for each in replaced:
        workdir.remove(each)
        arrival.earlier.remove(each)
    charts = result.charts or (workdir.charts(old.number) if old else None)
    number = workdir.add(row)
    if charts:
        workdir.keep_charts(number, charts)


def _replaces(new: Row, old: Row) -> bool:
    """Otherwise a logger has written a new recording under the old name, and both count."""
    is_same_time = (new.point, new.position) == (old.point, old.position)
    if not new.samples:
        return is_same_time and not old.samples
    return is_same_time or new.samples == old.samples or (new.key == old.key and not old.samples)
