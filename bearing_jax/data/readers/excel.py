"""Spreadsheets: xlsx, xls and ods."""

from pathlib import Path

import pandas as pd

from bearing_jax.data.readers.contents import Contents, Fact, Series
from bearing_jax.data.readers.headings import find_facts
from bearing_jax.data.readers.layout import HEAD_ROWS, SAMPLE_ROWS, find_layout
from bearing_jax.data.readers.table import from_table
from bearing_jax.data.readers.workbook import as_text, read_sheets

_MAX_ROWS = 1 << 20


def read(path: Path) -> Contents:
    sheets = read_sheets(path)
    longest = max(map(len, sheets.values()), default=0)
    tables: dict[str, Contents] = {}
    facts: list[Fact] = []
    for name, rows in sheets.items():
        head = as_text(rows[:HEAD_ROWS])
        holds_settings = len(rows) < min(4 * SAMPLE_ROWS, longest / 4)
        if not holds_settings and (layout := find_layout(head)):
            tables[name], _ = from_table([pd.DataFrame(rows[layout.start :])], layout)
        else:
            facts += find_facts(head)
    series: list[Series] = []
    notes = ["the sheet is full, so its export may have been cut"] if longest >= _MAX_ROWS else []
    for name, table in tables.items():
        prefix = f"{name}." if len(tables) > 1 else ""
        series += [
            one._replace(name=f"{prefix}{one.name or one.place}") if prefix else one
            for one in table.series
        ]
        facts += [(prefix + key, value) for key, value in table.facts]
        notes += table.notes
    return Contents(series, facts, notes, decimal=".")
