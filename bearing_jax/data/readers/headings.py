"""What the rows above a table's data say: its columns' names and units, and settings."""

import re
from collections.abc import Sequence

from bearing_jax.data.names import normalise
from bearing_jax.data.quantities import INTERVAL, SAMPLE_RATE, SPEED, named
from bearing_jax.data.readers.cells import COMMENT_MARKS, Kind, Row, has_number, is_unit, kind
from bearing_jax.data.readers.contents import Fact

_PAIR = re.compile(
    r"([^\W\d][^=:;,\t]*?)[\s=:;,]+([-+]?\.?\d(?:[\d.']|[, ]\d|[eE][-+]?\d"
    r"| ?[-\u2013~*^:] ?\d)*(?: ?[\w/]+)?)"
)
"""A value is taken whole, so that `1200-1800` is not 1200."""
_SETTING = re.compile(r"\W*([^\W\d][^=:\t]*?)\s*[=:\t][\s=:]*(\S.*)")
_TAKES_TEXT = re.compile(r"unit|einheit|date|datum|time|zeit|start|record|measured", re.IGNORECASE)
_OFTEN_EMPTY = re.compile(r"((comment|note|remark|mark(er)?|event|label|kommentar|bemerkung)s?)?")
_LABELS = {
    "names": re.compile(r"legend|(channel_|signal_)?(names?|labels?)|channels?|kanal(name)?"),
    "units": re.compile(r"(y_|channel_|engineering_)?units?|einheit"),
}
"""What the first cell calls a row of settings that has a cell for each channel."""


def find_facts(rows: Sequence[Row]) -> list[Fact]:
    """The names and values in lines such as `# fs = 12000 Hz, rpm = 1797`.

    A row of names above a row of values gives them too.
    """
    facts: list[Fact] = []
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        if not row:
            continue
        line = "\t".join(row)[:300]
        pairs = [(name, value.strip()) for name, value in _PAIR.findall(line)]
        # A unit may stand in a cell of its own.
        if len(row) > 2 and kind(row[1]) is Kind.NUMBER and is_unit(row[2]):
            pairs[:1] = [(row[0], f"{row[1]} {row[2]}".strip())]
        elif is_fact(row) and all(kind(cell) is not Kind.TEXT for cell in row[1:]):
            pairs += [(row[0], cell) for cell in row[2:] if cell]  # One for each channel.
        setting = _SETTING.fullmatch(line.strip())
        if (
            setting
            and _TAKES_TEXT.search(setting[1])
            and not is_fact([setting[1]])
            and not is_fact([setting[0]])
        ):
            pairs.append((setting[1], setting[2].replace("\t", " ")))
        if not has_number(row):
            pairs += [pair for pair in zip(row, below, strict=False) if pair[1][:1].isdigit()]
        facts += pairs
    return facts


def find_header(
    preamble: Sequence[Row], positions: Sequence[int], width: int, spare: int
) -> tuple[Row, Row]:
    """The name and unit of every column, from the nearest rows above the data that have them.

    Those at `positions` hold numbers. A header may have `spare` cells more than the table.
    """
    blank: Row = [""] * width
    names = units = blank
    for raw in [row for row in preamble if any(row)][:-5:-1]:
        row = _uncommented(raw, width)
        if len(row) <= max(positions) or any(row[width + spare :]):
            if raw == row and normalise("".join(row)):
                break  # A line such as `Data` ends the settings, which are not names.
            continue
        if any(row[width:]) and any(_labelled([row], each, positions) for each in _LABELS):
            continue  # Its label would name the first column, and shift the rest.
        cells, whole = [row[at] for at in positions], [*row, *blank][:width]
        if not any(units) and all(map(is_unit, cells)) and any(map(normalise, cells)):
            names = units = whole
        elif _LABELS["units"].fullmatch(normalise(row[0])) and len(cells) > 1:
            continue
        elif _is_header(row, cells, commented=raw != row):
            names = [cell if normalise(cell) else "" for cell in whole]
            break
    if not any(units) and (found := _labelled(preamble, "units", positions)):
        units = [found.get(at, "") for at in range(width)]
    if names in (blank, units) and (found := _labelled(preamble, "names", positions)):
        names = [found.get(at, "") for at in range(width)]
    return names, units


def _labelled(rows: Sequence[Row], wanted: str, positions: Sequence[int]) -> dict[int, str]:
    """By position, the cells of a row such as `Legend, X, Y`. A time column may go unlisted."""
    for row in reversed(rows):
        cells = [cell for cell in row[1:] if cell]
        if not cells or not _LABELS[wanted].fullmatch(normalise(row[0])) or has_number(cells):
            continue
        # Above a column of text, the label is that column's name.
        if positions[0] == 0 and len(positions) - len(cells) in (0, 1):
            return dict(zip(positions[-len(cells) :], cells, strict=True))
    return {}


def is_often_empty(name: str) -> bool:
    """Whether a column of this name is no loss if it holds nothing."""
    return bool(_OFTEN_EMPTY.fullmatch(normalise(name)))


def is_fact(row: Row) -> bool:
    """`fs, 12000` has the shape of a row whose first cell is a sensor's name."""
    if kind(row[0]) is not Kind.TEXT:
        return False
    return any(named(row[0], quantity) for quantity in (SAMPLE_RATE, INTERVAL, SPEED))


def _is_header(row: Row, cells: Sequence[str], commented: bool) -> bool:
    if not any(map(normalise, cells)) or (is_fact(row) and has_number(row)):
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
