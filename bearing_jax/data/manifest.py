"""A table with one row per recording, as people save it from a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.names import normalise, standard_label
from bearing_jax.data.paths import locator
from bearing_jax.data.quantities import SAMPLE_RATE, SPEED, Quantity, named, parse
from bearing_jax.data.readers.decoding import open_text
from bearing_jax.data.readers.failures import naming, parsing
from bearing_jax.data.readers.formats import EXCEL, TEXT, identify
from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import UnknownBearingError, resolve_orders
from bearing_jax.physics.kinematics import FaultOrders

MAX_BYTES = 64 << 20

_HEAD_ROWS = 100
_HEAD_CHARACTERS = 1 << 14
_PATH = re.compile(r"(file|relative|recording)?_?path|file(_?name)?|recording")
_LABEL_HEADERS = ("label", "class", "fault", "fault_type", "condition")
_FILE_NAME = re.compile(r".*\.[A-Za-z]\w{0,7}")
_BLANK = {"", "-", "?", "n/a", "na", "#n/a", "nan", "null", "unknown", "unlabelled", "unlabeled"}


class _Table(NamedTuple):
    header: list[str]
    path_column: str
    rows: list[tuple[int, list[str]]]
    """Those that are not blank, each with its number in the file."""
    decimal: str | None


def is_manifest(path: Path) -> bool:
    """Whether `path` lists recordings rather than holding one.

    A recording's own header may have a line such as `File, run1.dat`, but numbers follow it.
    """
    try:
        if identify(path) not in (TEXT, EXCEL):
            return False
        if normalise(path.stem) == "manifest":
            return True
        table = _find_table(path, whole=False)
    except (InputError, OSError):
        return False  # Reading it as a recording will say what is wrong.
    if table is None:
        return False
    at = table.header.index(table.path_column)
    cells = [row[at] if at < len(row) else "" for _, row in table.rows]
    locate = locator(path.parent)
    files = [
        c for c in cells if _FILE_NAME.fullmatch(c) or (0 < len(c) < 99 and locate(c).exists())
    ]
    # A table of samples may name its source in every row.
    return 2 * len(files) >= len(cells) and (len(set(files)) > 1 or len(cells) < _HEAD_ROWS / 2)


def read_manifest(path: Path, hints: Hints) -> list[Entry]:
    """Its rows, with `hints` filling what they leave blank."""
    with naming(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"is past the limit of {MAX_BYTES >> 20} MiB for a manifest. Split it."
            )
        table = _find_table(path, whole=True)
        if table is None:
            raise InputError("has no `path` column. Add a header such as: path,label,sample_rate")
        if not table.rows:
            raise InputError("lists no recordings. Add a row for each below the header.")
        if twice := {name for name in table.header if name and table.header.count(name) > 1}:
            raise InputError(f"has two columns called {min(twice)}. Rename or remove one.")
        locate = locator(path.parent)
        entries = []
        for number, row in table.rows:
            with naming(f"row {number}"):
                entries.append(_entry(_columns(table, row), locate, hints))
        return entries


def _find_table(path: Path, whole: bool) -> _Table | None:
    with parsing("a manifest", "bearing_jax"):
        for rows, decimal in _readings(path, whole):
            for at, row in enumerate(rows[:_HEAD_ROWS]):
                header = [normalise(cell) for cell in row]
                paths = [name for name in header if _PATH.fullmatch(name)]
                # `File: list.xlsx` in a block of export details is not the header.
                if paths and not any(_FILE_NAME.fullmatch(cell) for cell in row):
                    numbered = enumerate(rows[at + 1 :], at + 2)
                    body = [(n, row) for n, row in numbered if row and not _is_remark(row)]
                    return _Table(header, "path" if "path" in paths else paths[0], body, decimal)
    return None


def _readings(path: Path, whole: bool) -> Iterator[tuple[list[list[str]], str | None]]:
    """The rows of each sheet, or under each separator; and the decimal mark, where it follows."""
    if identify(path) is EXCEL:
        from bearing_jax.data.readers.workbook import as_text, read_sheets

        for rows in read_sheets(path, None if whole else _HEAD_ROWS).values():
            yield as_text(rows), None
        return
    with open_text(path, MAX_BYTES) if whole else open_text(path) as file:
        text = file.read(-1 if whole else _HEAD_CHARACTERS)
    if not re.search("path|file|recording", text[:_HEAD_CHARACTERS].lower()):
        return
    for separator in sorted(",;\t|", key=text.count, reverse=True):
        if separator in text or separator == ",":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            rows = [[cell.strip() for cell in row] for row in reader]
            yield rows, "." if separator == "," else None


def _is_remark(row: Sequence[str]) -> bool:
    if row[0].startswith("#"):
        return row[0].startswith("# ") or not any(row[1:])
    return normalise(row[0]) == "total" or not normalise("".join(row))


def _columns(table: _Table, row: Sequence[str]) -> dict[str, str]:
    if any(row[len(table.header) :]):
        raise InputError(
            f"has {len(row)} cells, but the header has {len(table.header)}. "
            "Put quotes around a value that holds the separator."
        )
    padded = [*row, *[""] * len(table.header)]
    cells = {name: cell for name, cell in zip(table.header, padded, strict=False) if name}
    columns = {name: _tidied(cell) for name, cell in cells.items()}
    columns["path"] = cells[table.path_column]
    if label := next((name for name in _LABEL_HEADERS if name in columns), None):
        columns["label"] = standard_label(columns[label])
    for column, quantity in (("sample_rate", SAMPLE_RATE), ("rpm", SPEED)):
        if (value := _quantity(cells, quantity, table.decimal)) is not None:
            columns[column] = f"{value:.15g}"
    return columns


def _tidied(cell: str) -> str:
    """A spreadsheet's `0,007` as `0.007`, its `6205.0` as `6205`, and its `n/a` as blank."""
    if re.fullmatch(r"-?\d+[.,]\d+", cell):
        return re.sub(r"\.0+$", "", cell.replace(",", "."))
    return "" if cell.lower() in _BLANK else cell


def _quantity(cells: Mapping[str, str], quantity: Quantity, decimal: str | None) -> float | None:
    """From the column most plainly named for it: `rpm` before `motor_rpm`."""
    matches = [(match, cell) for name, cell in cells.items() if (match := named(name, quantity))]
    if not matches:
        return None
    match, cell = min(matches, key=lambda pair: len(pair[0].owner))
    return parse(cell, quantity, match.scale, decimal) if _tidied(cell) else None


def _entry(columns: dict[str, str], locate: Callable[[str], Path], hints: Hints) -> Entry:
    if not columns["path"] or "\0" in columns["path"]:
        raise InputError("has no path. Fill it in, or remove the row.")
    notes: tuple[str, ...] = ()
    try:
        listed = ";".join(filter(None, map(columns.get, FaultOrders._fields)))
        orders = resolve_orders(columns.get("bearing"), listed or columns.get("orders"))
    except UnknownBearingError as error:
        # Much can be done without the orders, so this does not stop the run.
        orders, notes = None, () if hints.orders else (str(error),)
    own = Hints(
        float(columns["sample_rate"]) if columns.get("sample_rate") else hints.sample_rate,
        float(columns["rpm"]) if columns.get("rpm") else hints.rpm,
        columns.get("channel") or hints.channel,
        orders or hints.orders,
    )
    label, specimen = columns.get("label") or None, columns.get("specimen") or None
    return Entry(locate(columns["path"]), own, label, specimen, columns, notes)
