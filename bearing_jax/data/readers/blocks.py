"""A text table's rows, parsed a block at a time: on several cores, and in bounded memory."""

import io
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from statistics import median_high
from typing import TextIO

import numpy as np
import pandas as pd

from bearing_jax.data.readers.cells import (
    ABSENT,
    MISSING,
    WHITESPACE,
    Kind,
    Row,
    bare,
    has_thousands,
    is_comment,
    kind,
    split,
    surplus_cells,
)
from bearing_jax.data.readers.contents import Contents
from bearing_jax.data.readers.decoding import open_text
from bearing_jax.data.readers.layout import SAMPLE_ROWS, Column, Layout
from bearing_jax.data.readers.table import Remark, from_table

CUT_SHORT = "the last sample is left out: the file may end in the middle of it"

_BLANK_LINES = "blank lines among the samples are passed over; for a missing one, write NaN"
_BLOCK_CHARACTERS = 1 << 20
_WORKERS = min(os.cpu_count() or 1, 8)
_EXACT_DECIMALS = 12
"""Digits past these are the noise of printing a float in full."""


def read_table(
    path: Path, separator: str, layout: Layout, is_remark: Callable[[str], bool] = is_comment
) -> tuple[Contents, list[Remark]]:
    """The data that `layout` describes. Rows whose first cell `is_remark` are passed over."""
    notes: list[str] = []

    def frames(file: TextIO, pool: ThreadPoolExecutor) -> Iterator[pd.DataFrame]:
        pending: deque[Future[pd.DataFrame]] = deque()
        first = _without_summary(file.readline(), separator, layout, notes)
        while block := first + file.read(_BLOCK_CHARACTERS) + file.readline():
            first = ""
            if not block.endswith("\n") and _ends_within_a_sample(block, separator, layout):
                block = block.rpartition("\n")[0]
                notes.append(CUT_SHORT)
            if layout.width == 1 and _BLANK_LINES not in notes and _has_stray_blank_lines(block):
                notes.append(_BLANK_LINES)
            pending.append(pool.submit(_parse_block, block, separator, layout))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

    with open_text(path) as file, ThreadPoolExecutor(_WORKERS) as pool:
        for _ in range(layout.start):
            file.readline()
        blanks = separator != WHITESPACE
        contents, remarks = from_table(
            frames(file, pool), layout, is_remark, has_blank_cells=blanks
        )
    return contents._replace(notes=[*contents.notes, *notes]), remarks


def _without_summary(line: str, separator: str, layout: Layout, notes: list[str]) -> str:
    """Some loggers end the first row with figures of the whole recording, such as its means."""
    row = split(line, separator)
    if len(row) <= layout.width or '"' in line or not _has_spilled(row, layout):
        return line
    if separator == "," and (has_thousands(row) or re.search(r"(^|,)[-+]?\d+,\d+(,|$)", line)):
        return line  # The comma may lie within a number.
    surplus = ", ".join(filter(None, row[layout.width :]))
    notes.append(f"the first row also holds {surplus[:60]}, which no column continues")
    return separator.join(row[: layout.width]) + "\n"


def _has_stray_blank_lines(block: str) -> bool:
    """A lone column's blank cell is a blank line. Double spacing leaves far more of them."""
    ends = np.frombuffer(block.encode(), np.uint8) == ord("\n")
    blanks = np.count_nonzero(ends[1:] & ends[:-1])
    return bool(0 < blanks < np.count_nonzero(ends) / 4 and re.search(r"\d\n\n+[-+\d]", block))


def may_be_cut(cell: str, earlier: Sequence[str]) -> bool:
    """Whether a file's very last `cell` is a number with fewer digits than the `earlier` ones."""
    if not re.match(r"[-+\u2212]$|[-+\u2212]?[.,\d]", cell):
        return False
    decimals = [len(re.sub("^[^.,eEdD]*", "", each)) for each in (cell, *earlier)]
    if not any(decimals[1:]):
        digits = [len(each.lstrip("-+\u2212")) for each in (cell, *earlier)]
        return not earlier or digits[0] < max(digits[1:])
    usual = median_high(filter(None, decimals[1:]))
    has_exponents = all(re.search("[eEdD]", each) for each in earlier)
    return decimals[0] < (usual if has_exponents else min(usual, _EXACT_DECIMALS))


def _ends_within_a_sample(block: str, separator: str, layout: Layout) -> bool:
    """Many whole files have no last line end either, so only the digits can tell."""
    lines = block.rsplit("\n", SAMPLE_ROWS + 1)[-SAMPLE_ROWS - 1 :]
    *earlier, last = (split(line, separator) for line in lines)
    at = len(last) - 1
    before = [column for column in layout.columns if column.position < at]
    column = next((column for column in layout.columns if column.position == at), None)
    if column is None or _holds_text(last, before):
        return False
    if column.suffix and last[at].endswith(column.suffix):
        return False
    return may_be_cut(last[at], [row[at] for row in earlier if len(row) > at and row[at]])


def _parse_block(block: str, separator: str, layout: Layout) -> pd.DataFrame:
    """Quickly where every row is as wide as the table, and otherwise row by row."""
    try:
        frame = pd.read_csv(
            io.BytesIO(block.encode()),
            sep=r"\s+" if separator == WHITESPACE else separator,
            decimal=layout.decimal or ".",
            header=None,
            na_filter=False,
            skipinitialspace=f"{separator} " in block[:500],  # It costs a quarter more time.
            parse_dates=[column.position for column in layout.columns if column.is_iso],
            date_format="ISO8601",
            low_memory=False,
        )
        if layout.columns[-1].position < layout.usual_width == frame.shape[1] < layout.width:
            frame = frame.reindex(columns=range(layout.width), fill_value="")
        if frame.shape[1] == layout.width and not _may_lack_cells(frame, block, separator, layout):
            return frame
    except (ValueError, IndexError):
        pass  # A later row is wider than the first, or a quote is never closed.
    rows = [split(line, separator) for line in block.split("\n") if line.strip()]
    for row in rows:
        if len(row) > layout.width and _has_spilled(row, layout):
            raise surplus_cells(row, layout.width)
    padding = [""] * layout.width
    cells = [(row + padding)[: layout.width] for row in rows]
    last, least = _last_expected(separator, layout)
    for row, padded in zip(rows, cells, strict=True):
        if len(row) < least and not padded[last] and _holds_samples(row, layout):
            padded[last] = ABSENT + separator.join(row)
    return pd.DataFrame(cells, columns=range(layout.width), dtype=object)


def _last_expected(separator: str, layout: Layout) -> tuple[int, int]:
    """The last column of numbers that every row should reach, and the fewest cells it should have.

    Between spaces, a cell that is left out of most rows could be any cell.
    """
    positions = [column.position for column in layout.columns]
    least = max(layout.usual_width, positions[-1 if separator == WHITESPACE else 0] + 1)
    return max(at for at in positions if at < least), least


def _may_lack_cells(frame: pd.DataFrame, block: str, separator: str, layout: Layout) -> bool:
    """pandas pads a short row on the right, wherever its cell went missing."""
    last, _ = _last_expected(separator, layout)
    if frame[last].dtype.kind in "iufM":
        return False
    is_countable = separator != WHITESPACE and '"' not in block
    if is_countable and block.count(separator) == len(frame) * (layout.width - 1):
        return False
    padded = frame[frame[last] == ""].itertuples(index=False)
    return any(_holds_samples([str(cell).strip() for cell in row], layout) for row in padded)


def _holds_samples(row: Row, layout: Layout) -> bool:
    """Rather than a remark, a heading or a trailer."""
    present = [column for column in layout.columns if "".join(row[column.position :][:1])]
    stated = [column for column in present if not MISSING.fullmatch(row[column.position])]
    return bool(stated) and not is_comment(row[0]) and not _holds_text(row, stated)


def _holds_text(row: Row, columns: Sequence[Column]) -> bool:
    cells = (bare(row[c.position]) if c.suffix else row[c.position] for c in columns)
    return any(kind(cell) is Kind.TEXT for cell in cells)


def _has_spilled(row: Row, layout: Layout) -> bool:
    """Whether a wide row has a number too many, rather than a note or a rarely filled column."""
    if is_comment(row[0]) or _holds_text(row, layout.columns):
        return False
    header = next((above for above in reversed(layout.preamble) if any(above)), ())
    follows_on = kind(bare(row[layout.columns[-1].position + 1])) is Kind.NUMBER
    return follows_on and (len(row) > len(header) or has_thousands(row))
