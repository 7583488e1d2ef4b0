"""Where a table's data begin, and which of its columns hold numbers or times."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile, zip_longest
from statistics import median_low
from typing import NamedTuple

from bearing_jax.data.readers.cells import (
    FAILED_READING,
    MISSING,
    PLAIN_NUMBER,
    Kind,
    Row,
    bare,
    has_number,
    is_comment,
    is_unit,
    kind,
    unit_in,
)
from bearing_jax.data.readers.headings import find_header, is_fact, is_often_empty
from bearing_jax.data.readers.stamps import moment
from bearing_jax.data.readers.units import legible
from bearing_jax.errors import InputError

Shape = tuple[tuple[int, Kind], ...]
"""Where a row has numbers and times."""

HEAD_ROWS = 1000
"""The data must begin within this many rows."""

SAMPLE_ROWS = 32
"""How many rows, from the end of those at hand, show what a data row looks like."""

MIN_LIST = 3
"""So many numbers at the top of a column make it a series, however soon it ends."""

_MAX_ROWS_OF_SETTINGS = 4
_ISO_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+[-+Z\d:]*")
_OPENS_AS_DECIMAL = re.compile(r"[-+]?\d*[.,]\d")
_ANY_DECIMAL = r"[-+]?\d+[.,\uff0e]\d+"
_ODDLY_WRITTEN = re.compile(rf"\(?{_ANY_DECIMAL}[-)]?")
"""A number as accountants write it, or in full-width digits."""
_WORD_AND_DECIMAL = re.compile(rf"[^\W\d]+ ?{_ANY_DECIMAL}")


class Column(NamedTuple):
    position: int
    kind: Kind
    name: str
    unit: str
    decimal: str | None
    """None while only whole numbers have been seen."""
    is_iso: bool
    """Whether it holds ISO 8601 stamps."""
    suffix: str
    """The unit that follows each of its numbers, if one does."""
    start: datetime | None = None
    """Its first stamp, if that has a date."""


class Layout(NamedTuple):
    start: int
    """The first data row."""
    columns: Sequence[Column]
    """Those that hold numbers or times."""
    preamble: Sequence[Row]
    width: int
    usual_width: int
    """Less than `width` where most rows leave out a last cell that they have no value for."""
    notes: Sequence[str]
    others: Sequence[Column]
    """Those that are blank or hold text near the top. One may yet prove to be a channel."""

    @property
    def decimal(self) -> str | None:
        marks = [column.decimal for column in self.columns if column.decimal]
        return max(marks, key=marks.count, default=None)


def find_layout(head: Sequence[Row], spare_names: int = 2) -> Layout | None:
    """The layout of a table that begins with `head`, or None if that holds no numbers.

    Its header may end in `spare_names` names that have no column below them, such as `Comment`.
    """
    suffixes = _suffixes([row for row in head[-4 * SAMPLE_ROWS :] if any(row)])
    rows = [_without(suffixes, row) for row in head] if suffixes else head
    sample = [row for row in rows[-4 * SAMPLE_ROWS :] if has_number(row)][-SAMPLE_ROWS:]
    if not sample:
        return None
    shape, usual_width = _usual_shape(sample), median_low(map(len, sample))
    sample = [row for row in sample if _shape(row) == shape]
    _refuse_interleaved(sample)
    positions = [position for position, _ in shape]
    start = _first_data_row(rows, dict(shape))
    width = max(map(len, sample))
    notes = []
    if counts := _leading_counts(rows[start:], sample):
        notes.append(f"{' '.join(counts)!r} at the top is taken for a heading, not for samples")
        start += len(counts)
    above = rows[:start]
    if _may_be_spoilt_sample(above, dict(shape)):
        line = " ".join(above[-1])[:40]
        notes.append(f"{line!r} is taken for a heading; if it is the first sample, correct it")
        above = above[:-1] if re.search(r"[.,]\d", line) else above
    if (passed := sum(map(_is_bare_numbers, above))) > _MAX_ROWS_OF_SETTINGS:
        notes.append(f"{passed} rows of numbers above line {start + 1} do not fit the table below")
    if spare_names and above and len(above[-1]) > width:
        # A last column that ends early may take its separator with it.
        width = max(width, min(map(len, [above[-1], *rows[start : start + MIN_LIST]])))
    names, units = find_header(above, positions, width, spare_names)
    header = above[-1] if above else ()
    if any(names) and names == header[:width] and not all(map(is_often_empty, header[width:])):
        notes.append(f"its header has more names than its {width} columns; check that they line up")
    columns = [
        Column(
            at,
            found,
            names[at],
            "s" if found is Kind.STAMP else legible(suffixes.get(at, units[at])),
            _decimal([row[at] for row in sample]),
            bool(_ISO_STAMP.fullmatch(sample[-1][at])),
            suffixes.get(at, ""),
            _first_moment(rows[start:], at) if found is Kind.STAMP else None,
        )
        for at, found in shape
    ]
    others = [
        Column(at, Kind.NUMBER, names[at], legible(units[at]), None, False, "")
        for at in range(width)
        if at not in positions
    ]
    return Layout(start, columns, head[:start], width, min(usual_width, width), notes, others)


def _is_bare_numbers(row: Row) -> bool:
    return has_number(row) and all(kind(cell) is not Kind.TEXT for cell in row)


def _first_moment(rows: Sequence[Row], at: int) -> datetime | None:
    """The date may stand in the column before the time of day."""
    cells = rows[0][: at + 1] if rows else ()
    return moment("".join(cells[at:])) or moment(" ".join(cells[-2:]))


def _suffixes(rows: Sequence[Row]) -> dict[int, str]:
    """By position, the commonest unit of each column whose cells are mostly like `0.1 g`."""
    columns = zip_longest(*rows[-SAMPLE_ROWS:], fillvalue="")
    units = {at: [unit_in(cell) for cell in cells] for at, cells in enumerate(columns)}
    return {
        at: max(filter(None, found), key=found.count)
        for at, found in units.items()
        if found.count("") < len(found) / 2
    }


def _without(suffixes: dict[int, str], row: Row) -> Row:
    return [bare(cell) if at in suffixes else cell for at, cell in enumerate(row)]


def _usual_shape(sample: Sequence[Row]) -> Shape:
    """The commonest, or a fuller one that is common too: a column of bad cells is still there."""
    # Later rows win a tie, since what is not data comes first.
    shapes = Counter(_shape(row) for row in reversed(sample)).most_common()
    common = [shape for shape, count in shapes if count >= SAMPLE_ROWS / 8] or [shapes[0][0]]
    return max((shape for shape in common if set(shape) >= set(common[0])), key=len)


def _shape(row: Row) -> Shape:
    kinds = enumerate(map(kind, row))
    return tuple((at, found) for at, found in kinds if found in (Kind.NUMBER, Kind.STAMP))


def _refuse_interleaved(sample: Sequence[Row]) -> None:
    """Rows that take turns among sensors would pass for one signal at a multiple of the rate."""
    for cells in zip(*sample, strict=False):
        names = list(dict.fromkeys(cells))
        takes_turns = (
            1 < len(names) <= len(cells) / 4 and cells[len(names) :] == cells[: -len(names)]
        )
        if takes_turns and all(kind(name) is Kind.TEXT for name in names):
            raise InputError(
                f"its rows take turns among {', '.join(sorted(names))}. Export a column for each."
            )


def _first_data_row(rows: Sequence[Row], shape: dict[int, Kind]) -> int:
    def is_data(row: Row) -> bool:
        if len(row) <= max(shape) or is_comment(row[0]):
            return False
        fits = [kind(row[at]) is found for at, found in shape.items()]
        missing = [
            bool(MISSING.fullmatch(row[at])) and not row[at].startswith("--") for at in shape
        ]
        return all(map(max, fits, missing)) and not is_fact(row) and row[min(shape)] != "-"

    start, run = None, 0
    for index, row in enumerate(rows):
        if is_data(row):
            start, run = index if start is None else start, run + 1
            if run == SAMPLE_ROWS:
                break
        elif (
            run
            and _names_columns(row, list(shape))
            and sum(map(is_data, rows[index : index + SAMPLE_ROWS + 1])) > run
        ):
            start, run = None, 0  # What looked like data was a block of settings above the header.
    if start is None:
        raise InputError("holds settings but no table of samples. Export the waveform.")
    first = min(shape)
    for index in range(start - 1, -1, -1):
        if _names_columns(rows[index], list(shape)):
            start = index + 1  # Timed rows below the header are data, whatever else they hold.
        if _is_spoilt_sample(rows[index], shape):
            start = index
        elif len(rows[index]) <= first or kind(rows[index][first]) is not shape[first]:
            break
    return start + _numbers_the_columns(rows[start : start + 2], len(shape))


def _numbers_the_columns(rows: Sequence[Row], count: int) -> bool:
    """pandas names unnamed columns 0, 1, 2, and some loggers 1, 2, 3 above their decimals."""
    first, numbers = list(rows[0]), [str(number) for number in range(count + 1)]
    above_decimals = all(map(_OPENS_AS_DECIMAL.match, rows[-1]))
    return count > 1 and (first == numbers[:-1] or (first == numbers[1:] and above_decimals))


def _leading_counts(rows: Sequence[Row], sample: Sequence[Row]) -> list[str]:
    """Bare whole numbers above a lone column of decimals: a length and a rate, or pandas' `0`."""
    if any(len(row) > 1 or row[0].lstrip("+-").isdecimal() for row in sample):
        return []
    if [row for row in rows if "".join(row).isdecimal()] == [rows[0]] == [["0"]]:
        return ["0"]
    peak = max(abs(float(row[0].replace(",", ".").translate(PLAIN_NUMBER))) for row in sample)
    cells = (row[0] for row in rows[:4] if row)
    return list(takewhile(lambda cell: cell.isdecimal() and int(cell) > 100 * max(peak, 1), cells))


def _is_spoilt_sample(row: Row, shape: dict[int, Kind]) -> bool:
    """A row such as `0.0,OVER` or `0.0,0.5x`, which no one would write as a heading."""
    if len(row) <= max(shape) or is_comment(row[0]) or any(row[max(shape) + 1 :]):
        return False
    cells = [row[at] for at in shape]
    if all(map(_ODDLY_WRITTEN.fullmatch, cells)) and Kind.TEXT in map(kind, cells):
        return True
    if not all(FAILED_READING.fullmatch(c) or re.match(r"$|[-+.,]?\d", c) for c in cells):
        return False
    has_sample = any(kind(c) is Kind.NUMBER and _OPENS_AS_DECIMAL.match(c) for c in cells)
    has_flaw = any(kind(cell) in (Kind.TEXT, Kind.BLANK) for cell in cells)
    return any(map(FAILED_READING.fullmatch, cells)) or (has_sample and has_flaw)


def _may_be_spoilt_sample(above: Sequence[Row], shape: dict[int, Kind]) -> bool:
    """Whether the row just above the data could as well be its first row as a heading."""
    previous, row = [(), (), *above][-2:]
    if len(row) <= max(shape) or is_comment(row[0]) or is_fact(row):
        return False
    if len(shape) > 1:
        fits = [kind(row[at]) is found for at, found in shape.items()]
        has_sample = any(
            fit and "." in row[at].replace(",", ".") for fit, at in zip(fits, shape, strict=True)
        )
        is_below_header = any(fits) and _names_columns(previous, list(shape))
        return not all(fits) and (fits[0] or is_below_header or has_sample)
    cell = row[min(shape)]
    words = [re.fullmatch(r"\w+", " ".join(each)) for each in (previous, row)]
    return kind(cell) is Kind.TEXT and bool(
        _OPENS_AS_DECIMAL.match(cell)
        or _WORD_AND_DECIMAL.fullmatch(cell)
        or (all(words) and not is_unit(cell))
    )


def _names_columns(row: Row, positions: Sequence[int]) -> bool:
    """Over one column, a name cannot be told from a bad cell."""
    if len(positions) == 1 or len(row) <= max(positions) or is_comment(row[0]):
        return False
    return all(kind(row[at]) is Kind.TEXT for at in positions)


def _decimal(cells: Sequence[str]) -> str | None:
    text = "".join(cell for cell in cells if kind(cell) is Kind.NUMBER)
    mark = next((mark for mark in ".," if mark in text), None)
    marked = [cell for cell in cells if mark and mark in cell]
    grouped = marked and all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked)
    if grouped and any(re.fullmatch(r"-?\d{3}", cell) for cell in cells):
        raise InputError(
            f"in {marked[0]!r} the mark may be decimal or part thousands. "
            "Export the numbers without thousands separators."
        )
    return mark
