"""Tables that people keep in a spreadsheet, such as a manifest: a header, and rows of text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bearing_jax.data.names import normalise
from bearing_jax.data.readers.decoding import open_text
from bearing_jax.data.readers.formats import EXCEL, identify
from bearing_jax.errors import InputError

MAX_BYTES = 64 << 20
HEAD_ROWS = 100
"""The header is among so many."""

_HEAD_CHARACTERS = 1 << 14
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Sheet(NamedTuple):
    name: str
    """Empty for a text file."""
    header: list[str]
    """Normalised."""
    rows: list[tuple[int, list[str]]]
    """Each with its number, and padded to the header. Blank rows, rules and headers are not."""
    separator: str

    @property
    def decimal(self) -> str | None:
        """The decimal mark, where it follows from the separator."""
        return "." if self.separator == "," else None

    def check_length(self, row: Sequence[str]) -> None:
        if any(row[len(self.header) :]):
            raise InputError(
                f"has {len(row)} cells, but the header has {len(self.header)}. "
                "Put quotes around a value that holds the separator."
            )


def read_sheets(
    path: Path, is_header: Callable[[list[str]], bool], keywords: str, whole: bool = True
) -> list[Sheet]:
    """Each sheet of a workbook that has such a header, or the one table of a text file.

    A header holds one of the `keywords`, a pattern that spares other text from being parsed.
    """
    if whole and path.stat().st_size > MAX_BYTES:
        raise InputError(f"is past the limit of {MAX_BYTES >> 20} MiB for such a table. Split it.")
    sheets = []
    for name, rows, separator in _readings(path, keywords, whole):
        at = next((at for at, row in enumerate(rows[:HEAD_ROWS]) if is_header(row)), None)
        if at is not None:
            header = rows[at]
            body = [
                (number, row + [""] * (len(header) - len(row)))
                for number, row in enumerate(rows[at + 1 :], at + 2)
                if row != header and _LETTER_OR_DIGIT.search("".join(row))
            ]
            sheets.append(Sheet(name, list(map(normalise, header)), body, separator))
            if separator:
                break
    return sheets


def _readings(path: Path, keywords: str, whole: bool) -> Iterator[tuple[str, list[list[str]], str]]:
    """The rows of each sheet with its name, or under each separator with that."""
    if identify(path) is EXCEL:
        from bearing_jax.data.readers import workbook

        for name, rows in workbook.read_sheets(path, None if whole else HEAD_ROWS).items():
            yield name, workbook.as_text(rows), ""
        return
    with open_text(path, MAX_BYTES) if whole else open_text(path) as file:
        text = file.read(-1 if whole else _HEAD_CHARACTERS)
    if not re.search(keywords, text[:_HEAD_CHARACTERS], re.IGNORECASE):
        return
    for separator in sorted(",;\t|", key=text.count, reverse=True):
        if separator in text or separator == ",":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield "", [[cell.strip() for cell in row] for row in reader], separator
