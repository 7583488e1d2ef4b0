"""A measuring point's part of a page, for `monitor` and `diagnose` alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.monitoring.course import State, Trail
from bearing_jax.monitoring.grading import ALARM_DB
from bearing_jax.monitoring.timeline import is_date
from bearing_jax.report import charts
from bearing_jax.report.charts import Chart, Dot, Scale
from bearing_jax.report.drawing import Drawing
from bearing_jax.report.envelope import LEAST_DEPTH_SHOWN
from bearing_jax.report.time_axis import time_ticks

_MOST_DOTS = 40
_STATES = [
    each.value for each in (State.OK, State.LEARNING, State.NO_DATA, State.WATCH, State.ALARM)
]
"""Where several recordings share a stretch of the axis, the last of these shows."""


class Exhibit(NamedTuple):
    """One of a point's recordings."""

    title: str
    name: str
    time: str
    anchor: str
    drawing: Drawing | None


class PointView(NamedTuple):
    name: str
    badge: str
    tone: str
    """The `State` whose colour it takes."""
    summary: str
    reasons: Sequence[str]
    next_step: str
    facts: Sequence[tuple[str, str]]
    trail: Trail
    exhibits: Sequence[Exhibit]


def trend_charts(trail: Trail) -> dict[str, Chart]:
    """By what they measure. One moment makes no trend."""
    if not trail.positions or trail.positions[0] == trail.positions[-1]:
        return {}
    times = np.array(trail.positions)
    margin = 0.03 * (times[-1] - times[0])
    x = Scale(times[0] - margin, times[-1] + margin)
    frame = Chart(
        x_ticks=time_ticks(x, trail.positions[-1], trail.times[-1]),
        y_ticks=(),
        spans=_spans(x, times, trail.states),
        marks=[charts.Tick(x(times[at]), "repair") for at in trail.repairs],
    )
    has_unit = any(trail.velocities)
    measures = {
        "Rise over the reference, dB": (trail.rises, ALARM_DB),
        "Line depth": (trail.depths, LEAST_DEPTH_SHOWN),
        "Velocity, mm/s" if has_unit else "RMS": (trail.velocities if has_unit else trail.rms, 0),
    }
    drawn = {}
    for title, (column, least_top) in measures.items():
        values = np.array(column, float)
        known = np.flatnonzero(np.isfinite(values))
        if len(known):
            dots = [
                Dot(times[at], values[at], trail.states[at], f"{trail.times[at]}: {values[at]:.3g}")
                for at in (known if len(times) <= _MOST_DOTS else known[-1:])
            ]
            drawn[title] = charts.trend(frame, x, times[known], values[known], dots, least_top)
    return drawn


def period(trail: Trail) -> str:
    count = f"{len(trail.times):,} recording{'s' if len(trail.times) != 1 else ''}"
    if len(trail.times) < 2:
        return count
    unit = "" if is_date(trail.positions[-1]) else "at "
    return f"{count}, {unit}{trail.times[0]} to {trail.times[-1]}"


def _spans(x: Scale, times: np.ndarray, states: Sequence[str]) -> list[charts.Span]:
    """Each recording's state holds until the next."""
    edges = np.r_[x.share(times), 100]
    columns = (edges[:-1] * charts.TREND_COLUMNS / 100).astype(int)
    starts = np.flatnonzero(np.diff(columns, prepend=-1))
    ranks = np.array(list(map(_STATES.index, states)))
    worst = np.maximum.reduceat(ranks, starts)
    worst[-1] = ranks[-1]
    changes = np.flatnonzero(np.diff(worst, prepend=-1))
    bounds = np.r_[edges[starts[changes]], 100].round(2).tolist()
    return [
        charts.Span(start, round(end - start, 2), _STATES[rank])
        for start, end, rank in zip(bounds, bounds[1:], worst[changes], strict=False)
    ]
