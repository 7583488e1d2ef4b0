"""A table with one row per recording, as people save it from a spreadsheet."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from bearing_jax.data.bearing_table import read_bearing_table
from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.labels import with_labels_spelled_out
from bearing_jax.data.manifest_row import REPEATABLE, column_reader, row_hints, states_a_fact
from bearing_jax.data.names import normalise
from bearing_jax.data.paths import locator
from bearing_jax.data.readers.failures import naming, parsing
from bearing_jax.data.readers.formats import EXCEL, TEXT, identify
from bearing_jax.data.sheets import HEAD_ROWS, Sheet, read_sheets
from bearing_jax.errors import InputError

_PATH = re.compile(r"(file|relative|recording)?_?path|file(_?name)?|recording")
_FILE_NAME = re.compile(r".*\.[A-Za-z]\w{0,7}")
_LONGEST_PATH = 250
_Locate = Callable[[str], Path]
Wanted = Callable[[Sequence[str], Sequence[str], str], bool]


def is_manifest(path: Path) -> bool:
    """Whether `path` lists recordings rather than holding one.

    A recording's own header may have a line such as `File, run1.dat`, but numbers follow it.
    """
    try:
        if identify(path) not in (TEXT, EXCEL):
            return False
        if normalise(path.stem) == "manifest":
            return True
        sheets = _sheets(path, whole=False)
    except (InputError, OSError):
        return False  # Reading it as a recording will say what is wrong.
    return any(_lists_files(sheet, locator(path.parent)) for sheet in sheets)


def read_manifest(path: Path, hints: Hints, wanted: Wanted | None = None) -> list[Entry]:
    """Its rows, with `hints` filling what they leave blank. An impossible one has a `problem`.

    `wanted` is asked about each row first, with the header, its cells and its path.
    """
    with naming(path):
        sheets, locate = _sheets(path, whole=True), locator(path.parent)
        if not sheets:
            raise InputError("has no `path` column. Add a header such as: path,label,sample_rate")
        sheets = [sheet for sheet in sheets if _lists_files(sheet, locate)] or sheets[:1]
        entries = [
            entry
            for sheet in sheets
            for entry in _entries(sheet, path, locate, hints, len(sheets) > 1, wanted)
        ]
        if not entries and not wanted:
            raise InputError("lists no recordings. Add a row for each below the header.")
        return with_labels_spelled_out(entries)


def _sheets(path: Path, whole: bool) -> list[Sheet]:
    with parsing("a manifest"):
        return read_sheets(path, _is_header, "path|file|recording", whole)


def _is_header(row: Sequence[str]) -> bool:
    # `File: list.xlsx` in a block of export details is not the header.
    has_path = any(_PATH.fullmatch(normalise(cell)) for cell in row)
    return has_path and not any(map(_FILE_NAME.fullmatch, row))


def _path_column(sheet: Sheet) -> int:
    """The one most plainly named for it: a `recording` beside a `file` is its title."""
    names = filter(_PATH.fullmatch, sheet.header)
    return sheet.header.index(min(names, key=lambda name: (name != "path", name == "recording")))


def _exists(cell: str, locate: _Locate) -> bool:
    return 0 < len(cell.encode()) < _LONGEST_PATH and "\0" not in cell and locate(cell).exists()


def _lists_files(sheet: Sheet, locate: _Locate) -> bool:
    cells = [cell for _, cell, _ in islice(_recording_rows(sheet, locate), HEAD_ROWS * 4)]
    files = [cell for cell in cells if _FILE_NAME.fullmatch(cell) or _exists(cell, locate)]
    # A table of samples may name its source in every row.
    return 2 * len(files) >= len(cells) and (len(set(files)) > 1 or len(cells) < HEAD_ROWS / 2)


def _recording_rows(sheet: Sheet, locate: _Locate) -> Iterator[tuple[int, str, list[str]]]:
    """All but remarks and totals, with number and path. Any row with a path is a recording."""
    at = _path_column(sheet)
    for number, row in sheet.rows:
        cell, first = row[at], row[0]
        is_comment = first.startswith("# ") or (first.startswith("#") and not any(row[1:]))
        is_remark = is_comment or first.lower().rstrip(":") == "total"
        # A `#` before the path itself puts the row aside, unless a file is really called so.
        if not is_remark or (at > 0 and _FILE_NAME.fullmatch(cell)) or _exists(cell, locate):
            yield number, cell, row


def _entries(
    sheet: Sheet,
    manifest: Path,
    locate: _Locate,
    defaults: Hints,
    one_of_several: bool,
    wanted: Wanted | None,
) -> Iterator[Entry]:
    _check_header(sheet.header)
    _check_quotes(sheet)
    table_at = cache(lambda cell: read_bearing_table(locate(cell)))
    # A route repeats a few sets of facts over all its rows.
    interpreted = cache(lambda cells: row_hints(cells, sheet.decimal, defaults, table_at))
    facts = [(at, name) for at, name in enumerate(sheet.header) if states_a_fact(name)]
    columns_of = column_reader(sheet.header)
    sheet_column = {"sheet": sheet.name} if one_of_several else {}
    place = f"{manifest}: sheet {sheet.name}," if one_of_several else f"{manifest}:"
    for number, typed, row in _recording_rows(sheet, locate):
        if wanted and not wanted(sheet.header, row, typed):
            continue
        columns = sheet_column | columns_of(row) | {"path": typed}
        notes: tuple[str, ...]
        path, hints, notes, problem = manifest, defaults, (), None
        try:
            if not typed or "\0" in typed:
                raise InputError("has no path. Fill it in, or remove the row.")
            path = locate(typed)
            sheet.check_length(row)
            hints, figures, notes = interpreted(tuple((name, row[at]) for at, name in facts))
            columns |= figures
        except InputError as error:
            problem = f"{place} row {number}: {error}"
        label, specimen = columns.get("label") or None, columns.get("specimen") or None
        yield Entry(path, hints, label, specimen, columns, notes, problem)


def _check_header(header: Sequence[str]) -> None:
    if twice := {name for name in header if name and header.count(name) > 1} - set(REPEATABLE):
        raise InputError(f"has two columns called {min(twice)}. Rename or remove one.")


def _check_quotes(sheet: Sheet) -> None:
    """A quote that is not closed makes one cell of the rows below it."""
    at = _path_column(sheet)
    for number, row in sheet.rows if sheet.separator else ():
        for line in sheet.separator.join(row).split("\n")[1:]:
            cells = line.split(sheet.separator)
            if len(cells) >= len(sheet.header) and _FILE_NAME.match(cells[at]):
                raise InputError(f'row {number}: has a quote (") that is not closed. Remove it.')
