"""Contents from a table's rows, whether they come from text or a spreadsheet."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from bearing_jax.data.readers.arrays import as_series
from bearing_jax.data.readers.cells import MISSING, Kind, is_comment
from bearing_jax.data.readers.contents import Contents, Series, check_size
from bearing_jax.data.readers.layout import Column, Layout, find_facts
from bearing_jax.errors import InputError

_MAX_TRAILER_ROWS = 100
_CLOCK = r"(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)"


def from_table(
    frames: Iterable[pd.DataFrame], layout: Layout, is_remark: Callable[[str], bool] = is_comment
) -> Contents:
    """`frames` are successive pieces of the table, with columns labelled by position.

    Rows whose first cell `is_remark` are passed over, as are repeats of the header and a trailer.
    """
    pieces: dict[int, list[np.ndarray]] = {column.position: [] for column in layout.columns}
    unread: dict[int, str] = {}
    blank_rows: dict[int, list[np.ndarray]] = {position: [] for position in pieces}
    count, repeated = 0, False
    for frame in frames:
        if layout.columns[0].position:  # A remark's other cells may well be numbers.
            remarks = [cell for cell in frame[0].unique() if is_remark(str(cell))]
            frame = frame[~frame[0].isin(remarks)] if remarks else frame
        if not all(_is_parsed(frame[column.position], column) for column in layout.columns):
            frame, repeats = _without_remarks(frame, layout, is_remark)
            repeated |= repeats
        for column in layout.columns:
            values, blank, bad = _convert(frame[column.position], column)
            pieces[column.position].append(values)
            blank_rows[column.position].append(count + blank)
            for row in bad[: _MAX_TRAILER_ROWS + 1]:
                unread.setdefault(count + int(row), _complaint(frame, row, column))
        count += len(frame)
        check_size(8 * count * len(pieces))
        if len(unread) > _MAX_TRAILER_ROWS:
            break
    blanks = {position: np.concatenate(rows) for position, rows in blank_rows.items()}
    end = _end_of_data(count, unread, blanks.values())
    series = []
    for column in layout.columns:
        values = np.concatenate(pieces.pop(column.position))
        # A channel that ends before the others leaves its cells blank.
        values = values[: _before_run(end, set(blanks[column.position].tolist()))]
        series.append(_series(column, values))
    notes = ["the header is repeated: its blocks are joined into one signal"] if repeated else []
    return Contents(series, find_facts(layout.preamble), notes, layout.decimal)


def _is_parsed(cells: pd.Series, column: Column) -> bool:
    return column.kind is Kind.STAMP or cells.dtype.kind in "iuf"


def _without_remarks(
    frame: pd.DataFrame, layout: Layout, is_remark: Callable[[str], bool]
) -> tuple[pd.DataFrame, bool]:
    """The frame without blank rows, remarks and repeats of the preamble; and if it had repeats."""
    numeric = [column for column in layout.columns if column.kind is Kind.NUMBER]
    suspects = np.zeros(len(frame), bool)
    for column in numeric:
        suspects |= np.isnan(_numbers(frame[column.position], column))
    preamble = {_cells(row, frame.columns) for row in layout.preamble}
    keep, repeats = np.ones(len(frame), bool), False
    for index, row in zip(np.flatnonzero(suspects), frame[suspects].to_numpy(), strict=True):
        cells = tuple(str(cell).strip() for cell in row)
        if not any(cells):
            keep[index] = layout.width == 1  # How a lone column writes a missing value.
        elif is_remark(cells[0]):
            keep[index] = False
        elif cells in preamble:
            keep[index], repeats = False, True
    return frame[keep], repeats


def _cells(row: Iterable[str], positions: Iterable[int]) -> tuple[str, ...]:
    cells = dict(enumerate(row))
    return tuple(cells.get(position, "") for position in positions)


def _numbers(cells: pd.Series, column: Column) -> np.ndarray:
    """NaN wherever a cell is not a number."""
    values = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, copy=True)
    failed = np.isnan(values)
    text = cells[failed].astype(str).str.strip().str.replace("\u2212", "-")
    if column.decimal != ".":
        text = text.str.replace(",", ".")
    values[failed] = pd.to_numeric(text, errors="coerce")
    return values


def _convert(cells: pd.Series, column: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, the rows that are blank, and the rows that hold something else."""
    if column.kind is Kind.STAMP:
        values = _stamps(cells.astype(str))
    elif cells.dtype.kind in "iuf":
        return cells.to_numpy(), np.empty(0, int), np.empty(0, int)
    else:
        values = _numbers(cells, column)
    failed = np.flatnonzero(np.isnan(values))
    text = cells.iloc[failed].astype(str).str.strip()
    blank = (text == "").to_numpy(bool)
    missing = np.array([bool(MISSING.fullmatch(cell)) for cell in text], bool)
    return values, failed[blank], failed[~blank & ~missing]


def _stamps(cells: pd.Series) -> np.ndarray:
    """Time since 1970 for ISO stamps, else since midnight, which needs no guess at date order."""
    if cells.iloc[:100].str.match(r"\s*\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+[-+Z\d:]*$").any():
        dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        return dates.dt.tz_localize(None).to_numpy("datetime64[ns]") - np.datetime64(0, "ns")
    clock = cells.str.replace(",", ".").str.extract(_CLOCK).astype(float)
    seconds = 3600 * clock[0].fillna(0) + 60 * clock[1] + clock[2]
    return (1e9 * seconds).round().to_numpy().astype("timedelta64[ns]")


def _complaint(frame: pd.DataFrame, row: int, column: Column) -> str:
    cell = str(frame[column.position].iloc[row])[:40]
    expected = "time" if column.kind is Kind.STAMP else "plain number"
    return f"column {column.name or column.position + 1} holds {cell!r}, which is not a {expected}"


def _end_of_data(count: int, unread: dict[int, str], blanks: Iterable[np.ndarray]) -> int:
    """Where the trailer begins. A cell above it that is not a number is an error."""
    end = count
    if len(unread) <= _MAX_TRAILER_ROWS:
        last_rows = {row for rows in blanks for row in rows[-_MAX_TRAILER_ROWS:].tolist()}
        end = _before_run(count, {*unread, *(last_rows & {count - 1})})
        # A trailer is one or two rows of text; where most rows fail, it is the numbers.
        end = count if count - end > max(end / 4, 1) else end
    if (first := min(unread, default=count)) < end:
        raise InputError(f"in data row {first + 1}, {unread[first]}. Correct it or export again.")
    return end


def _before_run(end: int, rows: set[int]) -> int:
    while end - 1 in rows:
        end -= 1
    return end


def _series(column: Column, values: np.ndarray) -> Series:
    if column.kind is Kind.STAMP:
        return as_series(column.name, values)
    return Series(column.name, values, column.unit)
