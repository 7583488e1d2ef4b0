"""Delimited text, with any extension or none."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bearing_jax.data.readers.arrays import MAX_CHANNELS, from_arrays
from bearing_jax.data.readers.cells import WHITESPACE, Kind, find_separator, is_comment, kind, split
from bearing_jax.data.readers.contents import MAX_BYTES, Contents
from bearing_jax.data.readers.decoding import open_text
from bearing_jax.data.readers.layout import SAMPLE_ROWS, Layout, find_layout
from bearing_jax.data.readers.table import from_table
from bearing_jax.errors import InputError

HEAD_LINES = 1000
"""The data must begin within this many lines."""

_CHUNK_ROWS = 1 << 16
_MAX_LINE = 1 << 14
_ENDS_IN_NUMBERS = re.compile(rb"\A[-+\d.,;|eE\s]*\Z")
_COMMA_PAIR = re.compile(r"([-+]?\d+)(?:,(\d+))?")
_ONLY_A_FRACTION = re.compile(r"-0,\d+|,0\d")


def read(path: Path) -> Contents:
    lines = read_head(path)
    latest = [line for line in lines if line][-8 * SAMPLE_ROWS :]
    sample = [line for line in latest if re.search(r"(?i)\d|nan", line) and not is_comment(line)]
    separator = find_separator([line[:500] for line in sample[-SAMPLE_ROWS // 2 :]])
    if sample and len(split(sample[-1], separator)) > MAX_CHANNELS:
        return _read_channels_in_rows(path, separator)
    layout = _layout(lines, separator)
    if separator == ";" and layout.width == 1 and _holds_integer_pairs(lines, layout):
        separator = ","
        layout = _layout(lines, separator)
    elif separator == ",":
        _refuse_split_decimals(sample, layout)
    if (frame := _read_at_once(path, separator, layout, lines[layout.start])) is not None:
        return from_table([frame], layout)
    return read_table(path, separator, layout)


def read_head(path: Path) -> list[str]:
    """The file's first lines, up to the first very long one, which is cut."""
    lines: list[str] = []
    with open_text(path) as file:
        while len(lines) < HEAD_LINES and (line := file.readline(_MAX_LINE)):
            lines.append(line.lstrip("\ufeff").rstrip("\n"))
            if len(line) == _MAX_LINE:
                break
    if lines and "\0" in "".join(lines[:3]):
        raise InputError("is not text, or in a known format. Export it as CSV in UTF-8, or WAV.")
    return lines


def read_table(
    path: Path, separator: str, layout: Layout, is_remark: Callable[[str], bool] = is_comment
) -> Contents:
    """The data that `layout` describes, parsed in pieces so that only odd pieces are slow."""
    with open_text(path) as file:
        for _ in range(layout.start):
            file.readline()
        start = file.tell()
        padded = f"{separator} " in file.readline()  # Skipping spaces costs a quarter more time.
        file.seek(start)
        frames = pd.read_csv(
            file,
            **_dialect(separator, layout),
            usecols=sorted({0, *(column.position for column in layout.columns)}),
            skipinitialspace=padded,
            parse_dates=[column.position for column in layout.columns if column.is_iso],
            date_format="ISO8601",
            low_memory=False,
            chunksize=_CHUNK_ROWS,
        )
        with frames:
            return from_table(frames, layout, is_remark)


def _read_at_once(path: Path, separator: str, layout: Layout, first: str) -> pd.DataFrame | None:
    """A table of nothing but numbers, which pandas can parse on several cores; else None."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - 256, 0))
        has_trailer = not _ENDS_IN_NUMBERS.search(file.read())
    numeric = sum(column.kind is Kind.NUMBER for column in layout.columns) == layout.width
    # Two bytes of text can be eight of numbers, and only `read_table` can stop at the limit.
    if has_trailer or not numeric or 4 * size > MAX_BYTES:
        return None
    try:
        options = _dialect(separator, layout)
        frame = pd.read_csv(path, **options, skiprows=layout.start, dtype=float, compression=None)
        expected = [float(cell.replace(",", ".")) for cell in split(first, separator)]
        # pandas miscounts the rows to skip after an open quote or a doubled line end.
        return frame if np.allclose(frame.iloc[0], expected, rtol=1e-12, atol=0) else None
    except ValueError:
        return None


def _dialect(separator: str, layout: Layout) -> dict[str, Any]:
    return {
        "sep": r"\s+" if separator == WHITESPACE else separator,
        "decimal": layout.decimal or ".",
        "header": None,
        "na_filter": False,
    }


def _layout(lines: Sequence[str], separator: str) -> Layout:
    layout = find_layout([split(line, separator) for line in lines])
    if layout is None:
        raise InputError(
            f"has no table of numbers in its first {HEAD_LINES} lines. "
            "Export the waveform as plain numbers, one sample to a row."
        )
    return layout


def _holds_integer_pairs(lines: Sequence[str], layout: Layout) -> bool:
    """Whether lines such as `12,507` are two columns rather than one with a decimal comma."""
    data = [line.strip() for line in lines[layout.start :]]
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


def _read_channels_in_rows(path: Path, separator: str) -> Contents:
    """As MATLAB saves a row vector."""
    rows = []
    with open_text(path) as file:
        lines = (line.lstrip("\ufeff").strip().rstrip(separator) for line in file)
        for line in islice((line for line in lines if line and not is_comment(line)), HEAD_LINES):
            if kind(split(line[:500], separator)[0]) is Kind.NUMBER:
                points = line if separator == "," else line.replace(",", ".")
                rows.append(np.fromstring(points, sep=separator))
            if len(rows) > MAX_CHANNELS:
                raise InputError(
                    f"has more than {MAX_CHANNELS} rows and columns, like a table of windows. "
                    "Export the unbroken waveform, one sample to a row."
                )
    return from_arrays(np.array(rows))
