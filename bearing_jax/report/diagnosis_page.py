"""The page of `diagnose`: its recordings and, where they have a history, their points."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bearing_jax.monitoring.course import State
from bearing_jax.monitoring.reading import Visit
from bearing_jax.monitoring.verdicts import first_faulty, summary_of, trail_of
from bearing_jax.report.drawing import Drawing
from bearing_jax.report.page import render
from bearing_jax.report.summary import STATES, Summary, heading
from bearing_jax.report.trend import Exhibit, PointView

MAX_DRAWN = 100
"""Besides each point's latest recording, and its first with a fault."""

_WORDS = {
    State.ALARM: "with a fault, or in zone D",
    State.WATCH: "uncertain, or in zone C",
    State.NO_DATA: "unusable",
    State.OK: "with no fault seen",
}
Histories = Mapping[str, Sequence[tuple[float, int]]]
"""By point: the position in time and the index of each of its recordings, in order."""


class Row(NamedTuple):
    name: str
    summary: Summary
    anchor: str
    drawing: Drawing | None


def diagnosis_page(
    summaries: Sequence[Summary], drawings: Mapping[int, Drawing], histories: Histories, model: str
) -> str:
    """`drawings` are by index into `summaries`."""
    folder, names = _names(summaries)
    rows = [
        Row(name, summary, f"r{index}", drawings.get(index))
        for index, (name, summary) in enumerate(zip(names, summaries, strict=True))
    ]
    ranked = sorted(histories, key=lambda name: _urgency(rows, histories[name]), reverse=True)
    points = [_point(name, histories[name], rows) for name in ranked]
    shown = {exhibit.anchor for point in points for exhibit in point.exhibits}
    rows.sort(key=lambda row: row.summary.badness, reverse=True)
    states = Counter([each.tone for each in points] or [each.state for each in summaries])
    return render(
        "diagnosis.jinja",
        points,
        rows=rows,
        others=[row for row in rows if row.drawing and row.anchor not in shown],
        undrawn=len(rows) - len(drawings),
        counts=[(state, states[state], _WORDS[state]) for state in STATES if states[state]],
        legend=list(_WORDS.items()),
        folder=folder,
        model=model,
    )


def _urgency(rows: Sequence[Row], history: Sequence[tuple[float, int]]) -> tuple[float, ...]:
    """By its latest recording. One that was faulty when it was last judged still is."""
    summaries = [rows[index].summary for _, index in reversed(history)]
    judged = next((each for each in summaries if each.state is not State.NO_DATA), summaries[0])
    return max(summaries[0].badness, judged.badness)


def _point(name: str, history: Sequence[tuple[float, int]], rows: Sequence[Row]) -> PointView:
    visits = [
        Visit(rows[at].name, rows[at].summary.time, position, rows[at].summary.reading, number=at)
        for position, at in history
    ]
    trail = trail_of(visits, [rows[at].summary.level_change for _, at in history])
    latest, first = visits[-1], first_faulty(visits)
    titled = {"Latest": latest} | ({"First faulty": first} if first and first is not latest else {})
    exhibits = [
        Exhibit(
            title, visit.name, visit.time, rows[visit.number].anchor, rows[visit.number].drawing
        )
        for title, visit in titled.items()
    ]
    badge, summary = heading(latest.reading), summary_of(visits, trail)
    return PointView(
        name or "This point", badge, trail.states[-1], summary, [], "", [], trail, exhibits
    )


def _names(summaries: Sequence[Summary]) -> tuple[str, list[str]]:
    """The folder that all share, and what tells each from the others: arrays have one name."""
    paths = [each.verdict.path for each in summaries]
    folder = "".join(os.path.commonprefix(paths).rpartition(os.sep)[:2])  # noqa: RUF071
    folder = "" if folder == os.sep else folder
    counts = Counter(paths)
    return folder, [
        path.removeprefix(folder) + (f" ({each.channel or number})" if counts[path] > 1 else "")
        for number, (path, each) in enumerate(zip(paths, summaries, strict=True), start=1)
    ]
