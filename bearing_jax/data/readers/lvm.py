"""LabVIEW's measurement files: a text table below a file header and a segment header."""

from pathlib import Path

from bearing_jax.data.names import normalise
from bearing_jax.data.readers.blocks import read_table
from bearing_jax.data.readers.cells import MISSING, Kind, kind, split
from bearing_jax.data.readers.contents import Contents
from bearing_jax.data.readers.failures import DAMAGED, SPECTRUM
from bearing_jax.data.readers.layout import find_layout
from bearing_jax.data.readers.text import read_head
from bearing_jax.errors import InputError


def read(path: Path) -> Contents:
    lines = read_head(path)
    separator = "," if any(line.startswith("Separator,") for line in lines) else "\t"
    rows = [split(line, separator) for line in lines]
    names_at = next((index for index, row in enumerate(rows) if row[0] == "X_Value"), len(rows))
    data = [row for row in rows[names_at + 1 :] if not _is_heading(row[0])]
    layout = find_layout(rows[names_at : names_at + 1] + data)
    if layout is None:
        raise InputError(f"has no samples below an X_Value line. {DAMAGED}")
    header = {row[0]: dict(enumerate(row)) for row in rows[:names_at]}
    if normalise(header.get("X_Dimension", {}).get(1, "")) == "frequency":
        raise InputError(SPECTRUM)
    layout = layout._replace(start=names_at + layout.start, preamble=rows[:names_at], notes=())
    contents = read_table(path, separator, layout, _is_heading)
    series = []
    for column, one in zip(layout.columns, contents.series, strict=True):
        name = rows[names_at][column.position]
        step = header.get("Delta_X", {}).get(column.position, "").replace(",", ".")
        # LabVIEW writes 1 for a waveform that was given no timing.
        interval = float(step) if kind(step) is Kind.NUMBER and float(step) != 1 else None
        missing = f"the channel {name} has no Delta_X to give its sample rate"
        if name != "Comment":
            series.append(one._replace(name=name, interval=interval, missing_interval=missing))
    facts = [fact for fact in contents.facts if fact[0] != "Delta_X"]
    return contents._replace(series=series, facts=facts)


def _is_heading(first_cell: str) -> bool:
    """Each segment may repeat its header. A data row opens with a time or with nothing."""
    return kind(first_cell) is Kind.TEXT and not MISSING.fullmatch(first_cell)
