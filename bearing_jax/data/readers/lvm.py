"""LabVIEW's measurement files: a text table below a file header and a segment header."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bearing_jax.data.names import normalise
from bearing_jax.data.quantities import roundest
from bearing_jax.data.readers.blocks import read_table
from bearing_jax.data.readers.cells import MISSING, Kind, Row, kind, split
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import DAMAGED, SPECTRUM
from bearing_jax.data.readers.layout import find_layout
from bearing_jax.data.readers.stamps import moment
from bearing_jax.data.readers.table import Remark
from bearing_jax.data.readers.text import read_head
from bearing_jax.errors import InputError

_SHARED = {"X_Value": "channels", "X_Dimension": "axes", "Y_Unit_Label": "units"}
"""What segments must agree on, beside their rate, to be one signal."""
_CLOCK_TICK = 0.01
"""The coarsest that a header's time of day is printed, in seconds."""


class _Segment(NamedTuple):
    first: int
    """Its first sample."""
    header: dict[str, Row]

    def cell(self, key: str, place: int) -> str:
        return "".join(self.header.get(key, ())[place : place + 1])

    def number(self, key: str, place: int) -> Decimal | None:
        cell = self.cell(key, place).replace(",", ".")
        return Decimal(cell) if kind(cell) is Kind.NUMBER and not MISSING.fullmatch(cell) else None

    def start(self, place: int) -> datetime | None:
        # The file's own header has one column, where a segment's has one for each channel.
        date, time = (self.cell(key, place) or self.cell(key, 1) for key in ("Date", "Time"))
        return moment(f"{date} {time}")


def read(path: Path) -> Contents:
    lines = read_head(path)
    separator = "," if any(line.startswith("Separator,") for line in lines) else "\t"
    rows = [split(line, separator) for line in lines]
    names_at = next((index for index, row in enumerate(rows) if row[0] == "X_Value"), len(rows))
    data = [row for row in rows[names_at + 1 :] if not _is_heading(row[0])]
    layout = find_layout(rows[names_at : names_at + 1] + data)
    if layout is None:
        raise InputError(f"has no samples below an X_Value line. {DAMAGED}")
    others = [column for column in layout.others if column.name not in ("X_Value", "Comment")]
    layout = layout._replace(
        start=names_at + layout.start, preamble=rows[:names_at], notes=(), others=others
    )
    contents, remarks = read_table(path, separator, layout, _is_heading)
    segments = _segments(rows[: names_at + 1], remarks)
    names = {one.place: segments[0].cell("X_Value", one.place or 0) for one in contents.series}
    series, notes = [], list(contents.notes)
    for one in contents.series:
        one = one._replace(name=names[one.place])
        if one.name == "X_Value":
            series.append(one)
        elif one.name != "Comment" and not _is_spectrum(segments[0], one):
            found, doubts = _channel(one, segments, has_times="X_Value" in names.values())
            series, notes = series + found, notes + doubts
    if all(one.name == "X_Value" for one in series):
        is_spectrum = any(_is_spectrum(segments[0], one) for one in contents.series)
        raise InputError(SPECTRUM if is_spectrum else f"has no channel. {DAMAGED}")
    facts = [fact for fact in contents.facts if fact[0] not in ("Delta_X", "Date", "Time")]
    return contents._replace(series=series, facts=facts, notes=list(dict.fromkeys(notes)))


def _is_heading(first_cell: str) -> bool:
    """Each segment may repeat its header. A data row opens with a time or with nothing."""
    return kind(first_cell) is Kind.TEXT and not MISSING.fullmatch(first_cell)


def _is_spectrum(segment: _Segment, series: Series) -> bool:
    return normalise(segment.cell("X_Dimension", series.place or 0)) == "frequency"


def _segments(head: Sequence[Row], remarks: Sequence[Remark]) -> list[_Segment]:
    segments = [_Segment(0, {row[0]: row for row in head})]
    for first, together in groupby(remarks, key=lambda remark: remark.before):
        header = {remark.row[0]: remark.row for remark in together}
        if header.keys() & {"Channels", "Samples", "Delta_X"}:
            segments.append(_Segment(first, header))
    return segments


def _channel(
    series: Series, segments: Sequence[_Segment], has_times: bool
) -> tuple[list[Series], list[str]]:
    """The channel, after its times if only the headers show a gap; and notes."""
    place, head = series.place or 0, segments[0]
    _require_alike(segments, place)
    step = head.number("Delta_X", place)
    channel = series._replace(
        unit=head.cell("Y_Unit_Label", place) or series.unit,
        # LabVIEW writes 1 for a waveform that was given no timing.
        interval=float(step) if step and step != 1 else None,
        missing_interval=f"the channel {series.name} has no Delta_X to give its sample rate",
        start=head.start(place),
    )
    notes = []
    missing = segments[-1].first + (segments[-1].number("Samples", place) or 0) - len(series.values)
    if missing > 0:
        notes.append(f"it is cut short: its last segment lacks {missing} of its samples")
    filled = [segment for segment in segments if segment.first < len(series.values)]
    if has_times or len(filled) < 2:
        return [channel], notes
    gaps = _gaps(filled, place, step) if step and channel.interval else None
    if gaps is None:
        notes.append(f"its {len(filled)} segments are joined; it does not say if time lies between")
    if not gaps or not any(gaps) or not channel.interval:
        return [channel], notes
    times = np.arange(len(series.values)) / roundest(1 / channel.interval, 1e-5)
    lengths = np.diff([*(segment.first for segment in filled), len(times)])
    times += np.repeat(np.cumsum([0, *gaps]), lengths)
    return [Series("X_Value", times, "s"), channel], notes


def _require_alike(segments: Sequence[_Segment], place: int) -> None:
    stated = {title: [each.cell(key, place) for each in segments] for key, title in _SHARED.items()}
    steps = (each.number("Delta_X", place) for each in segments)
    stated["sample rates"] = [f"{1 / float(step):.5g} Hz" for step in steps if step]
    for title, values in stated.items():
        if len(distinct := list(dict.fromkeys(filter(None, values)))) > 1:
            raise InputError(
                f"its segments have different {title}: {distinct[0]} and {distinct[1]}. "
                "Export each segment to a file of its own."
            )


def _gaps(segments: Sequence[_Segment], place: int, step: Decimal) -> list[float] | None:
    """The seconds missing before each segment but the first. None if no header's time moves."""
    starts, tick = [float(each.number("X0", place) or 0) for each in segments], float(step)
    if len(set(starts)) == 1:
        clocks = [clock for each in segments if (clock := each.start(place))]
        if len(clocks) < len(segments) or len(set(clocks)) == 1:
            return None
        starts, tick = [(clock - clocks[0]).total_seconds() for clock in clocks], _CLOCK_TICK
    lengths = np.diff([segment.first for segment in segments])
    gaps = np.diff(starts) - lengths * float(step)
    last_digit = 10.0 ** int(step.as_tuple().exponent)
    return list(np.where(np.abs(gaps) > lengths * last_digit / 2 + tick, gaps, 0))
