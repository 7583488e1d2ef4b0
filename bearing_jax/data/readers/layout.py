"""Where a table's data begin, what its columns are called, and what the lines above it say."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bearing_jax.data.names import normalise
from bearing_jax.data.quantities import INTERVAL, SAMPLE_RATE, SPEED, named
from bearing_jax.data.readers.cells import COMMENT_MARKS, MISSING, Kind, is_comment, kind
from bearing_jax.data.readers.contents import Fact
from bearing_jax.errors import InputError

Row = Sequence[str]
Shape = tuple[tuple[int, Kind], ...]
"""Where a row has numbers and times."""

SAMPLE_ROWS = 32
"""How many rows, from the end of those at hand, show what a data row looks like."""

_UNITS = {*INTERVAL.units, "", "g", "mg", "m_s2", "m_s_2", "mm_s", "mm_s2", "in_s", "v", "mv"}
_UNITS |= {"volt", "volts", "pa", "n", "nm", "c", "hz", "rpm", "1_min", "counts", "unit", "units"}
_UNITS |= set(SAMPLE_RATE.units)
_ISO_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+[-+Z\d:]*")
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_PAIR = re.compile(
    r"([^\W\d][^=:;,\t]*?)[\s=:;,]+([-+]?\.?\d(?:[\d.']|[, ]\d|[eE][-+]?\d)*(?: ?[\w/]+)?)"
)


class Column(NamedTuple):
    position: int
    kind: Kind
    name: str
    unit: str
    decimal: str | None
    """None while only whole numbers have been seen."""
    is_iso: bool
    """Whether it holds ISO 8601 stamps."""


class Layout(NamedTuple):
    start: int
    """The first data row."""
    columns: Sequence[Column]
    """Those that hold numbers or times."""
    preamble: Sequence[Row]
    width: int

    @property
    def decimal(self) -> str | None:
        marks = [column.decimal for column in self.columns if column.decimal]
        return max(marks, key=marks.count, default=None)


def find_layout(rows: Sequence[Row]) -> Layout | None:
    """The layout of a table that begins with `rows`, or None if they hold no numbers."""
    sample = [row for row in rows[-4 * SAMPLE_ROWS :] if _has_number(row)][-SAMPLE_ROWS:]
    if not sample:
        return None
    shape = _usual_shape(sample)
    sample = [row for row in sample if _shape(row) == shape]
    _refuse_interleaved(sample)
    positions = [position for position, _ in shape]
    start = _first_data_row(rows, dict(shape))
    width = max(map(len, sample))
    names, units = _header(rows[:start], positions, width)
    columns = [
        Column(
            at,
            found,
            name,
            "s" if found is Kind.STAMP else normalise(unit),
            _decimal([row[at] for row in sample]),
            bool(_ISO_STAMP.fullmatch(sample[-1][at])),
        )
        for (at, found), name, unit in zip(shape, names, units, strict=True)
    ]
    return Layout(start, columns, rows[:start], width)


def find_facts(rows: Sequence[Row]) -> list[Fact]:
    """The names and values in lines such as `# fs = 12000 Hz, rpm = 1797`.

    A row of names above a row of values gives them too.
    """
    facts: list[Fact] = []
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        line = "\t".join(row)[:300]
        pairs = [(name, value.strip()) for name, value in _PAIR.findall(line)]
        # A unit may stand in a cell of its own.
        if len(row) > 2 and kind(row[1]) is Kind.NUMBER and _is_unit(row[2]):
            pairs[:1] = [(row[0], f"{row[1]} {row[2]}".strip())]
        if not _has_number(row):
            pairs += [pair for pair in zip(row, below, strict=False) if pair[1][:1].isdigit()]
        facts += pairs
    return facts


def _has_number(row: Row) -> bool:
    return any(kind(cell) is Kind.NUMBER for cell in row) and not is_comment(row[0])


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
        return all(map(max, fits, missing)) and not _is_fact(row) and row[min(shape)] != "-"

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
        if len(rows[index]) <= first or kind(rows[index][first]) is not shape[first]:
            break
    # pandas names unnamed columns 0, 1, 2.
    numbered = len(shape) > 1 and list(rows[start]) == [str(i) for i in range(len(shape))]
    return start + numbered


def _is_fact(row: Row) -> bool:
    """`fs, 12000` has the shape of a row whose first cell is a sensor's name."""
    if kind(row[0]) is not Kind.TEXT:
        return False
    return any(named(row[0], quantity) for quantity in (SAMPLE_RATE, INTERVAL, SPEED))


def _names_columns(row: Row, positions: Sequence[int]) -> bool:
    """Over one column, a name cannot be told from a bad cell."""
    if len(positions) == 1 or len(row) <= max(positions) or is_comment(row[0]):
        return False
    return all(kind(row[at]) is Kind.TEXT for at in positions)


def _is_unit(cell: str) -> bool:
    return normalise(cell) in _UNITS or bool(_BRACKETED.fullmatch(cell))


def _header(
    preamble: Sequence[Row], positions: Sequence[int], width: int
) -> tuple[list[str], list[str]]:
    """Each column's name and unit, from the nearest rows above the data that have them."""
    names = units = [""] * len(positions)
    for raw in [row for row in preamble if any(row)][:-5:-1]:
        row = _uncommented(raw, width)
        if len(row) <= max(positions) or any(row[width + 2 :]):
            if raw == row and normalise("".join(row)):
                break  # A line such as `Data` ends the settings, which are not names.
            continue
        cells = [row[at] for at in positions]
        if not any(units) and all(map(_is_unit, cells)) and any(map(normalise, cells)):
            names = units = cells
        elif _is_header(row, cells, commented=raw != row):
            return [cell if normalise(cell) else "" for cell in cells], units
    return names, units


def _is_header(row: Row, cells: Sequence[str], commented: bool) -> bool:
    if not any(map(normalise, cells)) or (_is_fact(row) and _has_number(row)):
        return False
    if len(cells) == 1:  # Any line fits one column, so a remark must not become its name.
        return kind(cells[0]) is Kind.TEXT and not re.search("[:=]", cells[0]) and not commented
    return not any(cell.endswith((":", "=")) for cell in cells) and all(cells[1:])


def _uncommented(row: Row, width: int) -> Row:
    """`numpy.savetxt` writes its header as a comment."""
    if not row[0].startswith(COMMENT_MARKS):
        return row
    first = row[0].lstrip("".join(COMMENT_MARKS)).strip()
    return [first, *row[1:]] if first or len(row) <= width else row[1:]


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
