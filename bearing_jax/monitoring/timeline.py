"""Gives each new recording its time: as typed, as its name or its contents say, or by its file."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.data.times import positions
from bearing_jax.errors import InputError
from bearing_jax.monitoring.route import COUNTER, Listed

CLOCK_ERROR_SECONDS = 86_400
"""A time without a zone may be ahead of ours by up to this."""

_EXAMPLES = 200
_EARLIEST_DATE = datetime(1980, 1, 1, tzinfo=UTC).timestamp()
_LEAST_INTERVAL_SECONDS = 1.0
"""Files that changed sooner after one another were copied then, not recorded."""
_SHORT_DATE = re.compile(r"(0[1-9]|[12]\d|3[01]){2}\d\d")
"""As a counter, 310325 would come after 010425."""
_DATE_MARKS = re.compile(r"\d[-/.]\d+[-/.]\d")


class Clock(StrEnum):
    STATED = "stated"
    MODIFIED = "modified"
    COUNTED = "counted"


class Moment(NamedTuple):
    time: str
    position: float
    clock: str


def stated_moments(fresh: Sequence[Listed], examples: list[str]) -> list[Moment | None]:
    """`examples` are times of earlier runs, which show how a new 01/02/2025 is meant. They grow."""
    rows = [(str(each.entry.path), each.time) for each in fresh]
    try:
        found = positions(rows)
    except InputError:
        found = positions([("An earlier row", each) for each in examples] + rows)[len(examples) :]
    # A logger whose clock has been reset starts again in 1970.
    is_reset = [
        bool(_DATE_MARKS.search(time)) and not is_date(at or 0)
        for (_, time), at in zip(rows, found, strict=True)
    ]
    found = [None if reset else at for reset, at in zip(is_reset, found, strict=True)]
    _require_dates(rows, found, examples)
    known = list(
        dict.fromkeys(
            [*examples, *(row[1] for row, at in zip(rows, found, strict=True) if at is not None)]
        )
    )
    examples[:] = known[:: math.ceil(len(known) / _EXAMPLES) or 1]
    return [
        None if position is None else Moment(each.time, position, Clock.STATED)
        for each, position in zip(fresh, found, strict=True)
    ]


def moment_of_start(start: str | None) -> Moment | None:
    """From what a file says of its first sample."""
    position = positions([("", start)])[0] if start else None
    return (
        Moment(start, position, Clock.STATED) if start and position and is_date(position) else None
    )


def unstated_moments(files: Sequence[Listed], last: Moment | None) -> list[Moment | None]:
    """For a point's files in the order listed. `last` is any time that the point has already.

    None where nothing tells the order: a wrong one would pass an old recording for the latest.
    """
    counters = [count for count in map(counter_of, files) if count is not None]
    is_counted = (
        len(counters) == len({(each.variant, counter_of(each)) for each in files}) == len(files)
    )
    is_listed = all(each.entry.columns for each in files)
    changed = [each.modified for each in files]
    ordered = changed if is_counted or is_listed else sorted(changed)
    is_recorded_so = all(b - a >= _LEAST_INTERVAL_SECONDS for a, b in pairwise(ordered)) and all(
        changed
    )
    clock = last.clock if last else Clock.MODIFIED if is_recorded_so else Clock.COUNTED
    if clock == Clock.MODIFIED and (is_recorded_so or is_counted or is_listed):
        return [_modified(seconds) if seconds else None for seconds in changed]
    if clock == Clock.COUNTED and is_listed and not (is_counted and counters == sorted(counters)):
        first = int(last.position) + 1 if last else 1
        counters, is_counted = list(range(first, first + len(files))), True
    if clock == Clock.COUNTED and is_counted:
        return [Moment(str(count), count, Clock.COUNTED) for count in counters]
    return [None] * len(files)


def counter_of(listed: Listed) -> int | None:
    match = COUNTER.search(listed.entry.path.stem)
    return int(match[1]) if match and not _SHORT_DATE.fullmatch(match[1]) else None


def is_date(position: float) -> bool:
    """Rather than a count of hours or snapshots."""
    return position >= _EARLIEST_DATE


def _require_dates(
    rows: Sequence[tuple[str, str]], found: Sequence[float | None], examples: Sequence[str]
) -> None:
    """A number after dates would sort before them, and an old recording pass for the latest."""
    counts = (
        row for row, at in zip(rows, found, strict=True) if at is not None and not is_date(at)
    )
    if (count := next(counts, None)) and examples:
        earlier = positions([("An earlier row", each) for each in examples])
        if all(is_date(each or 0) for each in earlier):
            raise InputError(
                f"{count[0]}: its time, {count[1]!r}, is a plain number, and earlier ones were "
                f"dates such as {examples[0]}. In a spreadsheet, format the column as dates."
            )


def _modified(seconds: float) -> Moment:
    local = datetime.fromtimestamp(seconds)
    return Moment(f"{local:%Y-%m-%d %H:%M:%S}", seconds, Clock.MODIFIED)
