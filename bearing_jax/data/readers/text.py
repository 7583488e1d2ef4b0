"""Delimited text, with any extension or none."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from bearing_jax.data.readers.arrays import MAX_CHANNELS
from bearing_jax.data.readers.blocks import CUT_SHORT, may_be_cut, read_table
from bearing_jax.data.readers.cells import (
    PLAIN_NUMBER,
    WHITESPACE,
    Kind,
    bare,
    find_separator,
    has_thousands,
    is_comment,
    kind,
    refuse_grouped,
    split,
    surplus_cells,
)
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.decoding import open_text
from bearing_jax.data.readers.headings import find_facts
from bearing_jax.data.readers.layout import (
    HEAD_ROWS,
    SAMPLE_ROWS,
    Layout,
    find_layout,
)
from bearing_jax.errors import InputError

_MAX_LINE = 1 << 14
_COMMA_PAIR = re.compile(r"([-+]?\d+)(?:,(\d+))?")
_ONLY_A_FRACTION = re.compile(r"-0,\d+|,0\d")


def read(path: Path) -> Contents:
    lines = read_head(path)
    latest = [line for line in lines if line][-8 * SAMPLE_ROWS :]
    sample = [line for line in latest if re.search(r"(?i)\d|nan", line) and not is_comment(line)]
    separator = find_separator([line[:500] for line in sample[-SAMPLE_ROWS // 2 :]])
    if sample and len(split(sample[-1], separator)) > MAX_CHANNELS:
        return _read_channels_in_rows(path, separator)
    if separator == WHITESPACE:
        _refuse_spaced_thousands(sample)
    layout = _layout(lines, separator)
    if separator == ";" and layout.width == 1 and _holds_integer_pairs(lines, layout):
        separator = ","
        layout = _layout(lines, separator)
    elif separator == ",":
        _refuse_split_decimals(sample, layout)
        _refuse_split_thousands(sample, layout)
    contents, _ = read_table(path, separator, layout)
    return contents


def read_head(path: Path) -> list[str]:
    """The file's first lines, up to the first very long one, which is cut."""
    lines: list[str] = []
    with open_text(path) as file:
        while len(lines) < HEAD_ROWS and (line := file.readline(_MAX_LINE)):
            lines.append(line.rstrip("\n"))
            if len(line) == _MAX_LINE:
                break
    if lines and "\0" in "".join(lines[:3]):
        raise InputError("is not text, or in a known format. Export it as CSV in UTF-8, or WAV.")
    return lines


def _layout(lines: Sequence[str], separator: str) -> Layout:
    rows = [split(line, separator) for line in lines]
    # Between spaces, a word too many is part of a name, and would shift the names after it.
    layout = find_layout(rows, spare_names=0 if separator == WHITESPACE else 2)
    if layout and separator == WHITESPACE and not any(column.name for column in layout.columns):
        aligned = [re.split(r"\s{2,}|\t", line.strip()) for line in lines[: layout.start]]
        if any(len(row) == layout.width > 1 for row in aligned):
            layout = find_layout(aligned + rows[layout.start :], spare_names=0)
    if layout is None:
        raise InputError(
            f"has no table of numbers in its first {HEAD_ROWS} lines. "
            "Export the waveform as plain numbers, one sample to a row."
        )
    return layout


def _holds_integer_pairs(lines: Sequence[str], layout: Layout) -> bool:
    """Whether lines such as `12,507` are two columns rather than one with a decimal comma."""
    data = [bare(line.strip()) for line in lines[layout.start :]]
    pairs = [match for line in data if (match := _COMMA_PAIR.fullmatch(line))]
    paired = [match for match in pairs if match[2]]
    if not paired or len(paired) < 0.99 * len(pairs) - 1 or len(pairs) < len(data) / 2:
        return False
    steps = np.diff([int(match[1]) for match in paired])
    if len(steps) and (steps > 0).mean() > 0.95:
        return True  # A counter or a clock, then the signal.
    if any(_ONLY_A_FRACTION.search(match[0]) for match in paired):
        return False
    if name := layout.columns[0].name:
        return "," in name
    raise InputError(
        f"{paired[0][0]!r} may be one number with a decimal comma, or two channels. "
        "Add a first line that names the columns: `signal` for one, or `x,y` for two."
    )


def _refuse_split_decimals(lines: Sequence[str], layout: Layout) -> None:
    """With commas both between and within numbers, `0,001,-0,25` would pass for four channels."""
    if layout.decimal is None and layout.width > 2:
        for line in lines:
            if re.search(r"(^|,)-0,\d", line) or re.match(r"0,0\d{2,},", line):
                raise InputError(
                    f"in {line[:40]!r} commas are both decimal marks and separators. "
                    "Export it with semicolons between the columns."
                )


def _refuse_split_thousands(lines: Sequence[str], layout: Layout) -> None:
    """Where most numbers are like `1,234.5`, their second halves would pass for a channel."""
    header = [row for row in layout.preamble[-1:] if {kind(cell) for cell in row} == {Kind.TEXT}]
    rows = [split(line, ",") for line in lines[-SAMPLE_ROWS:-1]]
    rows = [row for row in rows if all(kind(cell) is not Kind.TEXT for cell in row)]
    width = min((len(row) for row in [*header, *rows] if len(row) > 1), default=0)
    wider = [row for row in rows if len(row) > width]
    # The first cell is left out: a counter and a reading, as in `967,349`, look the same.
    if wider and layout.decimal == "." and all(has_thousands(row[1:]) for row in wider):
        raise surplus_cells(wider[0], width)


def _refuse_spaced_thousands(lines: Sequence[str]) -> None:
    """In `0.5;20 123.4`, the halves of the second number would pass for two columns."""
    for line in lines[-SAMPLE_ROWS:]:
        marks = ";|\t," if "." in line else ";|\t"
        cells = re.split(f"[{marks}]", line.strip())
        if len(cells) > 1:
            refuse_grouped(cell.strip('"') for cell in cells)


def _read_channels_in_rows(path: Path, separator: str) -> Contents:
    """As MATLAB saves a row vector. A row may open with its name."""
    series: list[Series] = []
    above, is_cut = [], False
    with open_text(path) as file:
        for line in islice((line for line in file if line.strip()), HEAD_ROWS):
            opening = split(line[:500], separator)
            is_long = len(opening) > SAMPLE_ROWS / 2 and kind(opening[1]) is Kind.NUMBER
            if is_comment(line.strip()) or not is_long:
                above.append(opening)
                continue
            *earlier, last = split(line[-500:], separator)
            is_cut = not line.endswith("\n") and may_be_cut(last, earlier[1:])
            numbers = (line.removesuffix(last) if is_cut else line).strip().rstrip(separator)
            name = opening[0] if kind(opening[0]) is Kind.TEXT else ""
            numbers = numbers.partition(name)[2].lstrip(f'" \t{separator}') if name else numbers
            series.append(Series(name, _row_of_numbers(numbers, separator, len(series) + 1)))
            if len(series) > MAX_CHANNELS:
                raise InputError(
                    f"has more than {MAX_CHANNELS} rows and columns, like a table of windows. "
                    "Export the unbroken waveform, one sample to a row."
                )
    if is_cut:
        series = [one._replace(values=one.values[: len(series[-1].values)]) for one in series]
    return Contents(series, find_facts(above), [CUT_SHORT] if is_cut else [])


def _row_of_numbers(numbers: str, separator: str, row: int) -> np.ndarray:
    points = (numbers if separator == "," else numbers.replace(",", ".")).translate(PLAIN_NUMBER)
    delimiter = None if separator == WHITESPACE else separator
    try:
        return np.loadtxt([points], delimiter=delimiter, comments=None, quotechar='"', ndmin=1)
    except ValueError as error:
        cells = enumerate(split(numbers, separator), 1)
        at, cell = next((each for each in cells if kind(each[1]) is not Kind.NUMBER), (1, ""))
        raise InputError(
            f"in data row {row}, cell {at} holds {cell[:40]!r}, which is not a plain number. "
            "Correct it or export again."
        ) from error
