"""Whether a point has been recorded as lately as the rest of its route."""

import statistics
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.monitoring.course import Trail
from bearing_jax.monitoring.timeline import CLOCK_ERROR_SECONDS, is_date

_OVERDUE = 3
"""Times the longest of a point's last `_INTERVALS`."""
_INTERVALS = 10


class Cadence(NamedTuple):
    newest: float
    """The position of the route's newest recording."""
    interval: float
    """Of a typical point, for one that has been recorded only once."""


def cadence_of(trails: Sequence[Trail]) -> Cadence:
    dated = [each for each in trails if _is_dated(each) and not _is_ahead(each)]
    intervals = list(filter(None, map(_longest_interval, dated)))
    newest = max((each.positions[-1] for each in dated), default=0)
    return Cadence(newest, statistics.median(intervals) if intervals else 0)


def timing_doubts(trail: Trail, cadence: Cadence) -> Iterator[str]:
    if not _is_dated(trail):
        return
    allowed = _OVERDUE * (_longest_interval(trail) or cadence.interval)
    if _is_ahead(trail):
        yield f"its latest time, {trail.times[-1]}, lies in the future, and hides newer recordings"
    elif 0 < allowed < cadence.newest - trail.positions[-1]:
        yield f"it is overdue: other points have been recorded long after {trail.times[-1]}"


def _is_dated(trail: Trail) -> bool:
    return bool(trail.positions) and is_date(trail.positions[-1])


def _is_ahead(trail: Trail) -> bool:
    return trail.positions[-1] > time.time() + CLOCK_ERROR_SECONDS


def _longest_interval(trail: Trail) -> float:
    last = trail.positions[-_INTERVALS - 1 :]
    return max((later - earlier for earlier, later in pairwise(last)), default=0)
