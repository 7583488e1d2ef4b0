"""A table's other columns: labels, remarks, and channels that begin late or end early."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from bearing_jax.data.readers.cells import MISSING, refuse_grouped
from bearing_jax.data.readers.contents import Series
from bearing_jax.data.readers.headings import is_often_empty
from bearing_jax.data.readers.layout import MIN_LIST, Column
from bearing_jax.data.readers.sensors import names_sensors, refuse_several

_LOOKS = 64
"""How many of a piece's cells show what a column holds there."""
_MIN_SHARE = 0.25
"""Of those, the share of numbers that makes it a channel rather than a rare mark."""
_LIKE_A_READING = re.compile(r"[(<>~]?[-+]?\d+[.,]\d+(?![\d.,])|0x[\da-fA-F]+$")


class OtherColumns:
    """Watches them piece by piece, so that no channel is lost for beginning with blanks."""

    def __init__(
        self, columns: Sequence[Column], parse: Callable[[pd.Series, Column], np.ndarray]
    ) -> None:
        self._columns, self._parse = columns, parse
        self._pieces: dict[Column, list[np.ndarray]] = {}
        self._empty = dict.fromkeys(columns, True)
        self._unread: dict[Column, str] = {}
        self._sensors: dict[str, set[str]] = {}

    def extend(self, frame: pd.DataFrame, count: int) -> None:
        """`count` rows came before this frame."""
        for column in self._columns if len(frame) else ():
            cells = frame[column.position]
            looks = cells.iloc[:: len(cells) // _LOOKS + 1]
            texts = [str(cell).strip() for cell in looks]
            self._empty[column] &= all(not text or MISSING.fullmatch(text) for text in texts)
            if column not in self._pieces and (
                self._share_of_numbers(looks, column) >= _MIN_SHARE
                or (count == 0 and self._is_list(cells.iloc[:MIN_LIST], column))
            ):
                self._pieces[column] = [np.full(count, np.nan)]
            if column in self._pieces:
                self._pieces[column].append(self._parse(cells, column))
                continue
            refuse_grouped(texts if len(set(texts)) > 1 else ())
            if len(set(texts)) > 1 and all(map(_LIKE_A_READING.match, texts)):
                self._unread.setdefault(column, texts[0])
            if names_sensors(column.name):
                # A name that fills a single row, such as `Total`, is no sensor.
                seen = self._sensors.setdefault(column.name, set())
                seen |= {name for name, rows in Counter(texts).items() if rows > 1}
                refuse_several(column.name, seen)

    def series(self, end: int) -> list[Series]:
        """Those that proved to hold numbers, each up to its last one."""
        found = []
        for column, pieces in self._pieces.items():
            values = np.concatenate(pieces)[:end]
            length = len(values) - int(np.argmin(np.isnan(values[::-1])))
            found.append(Series(column.name, values[:length], column.unit, place=column.position))
        return found

    def notes(self) -> list[str]:
        """Another channel must not stand in for an empty or unread one unremarked."""
        empty = [
            f"the column {column.name} is empty"
            for column, is_empty in self._empty.items()
            if is_empty and column.name and not is_often_empty(column.name)
        ]
        unread = [
            f"a column of cells such as {cell[:40]!r} is passed over: they are not plain numbers"
            for cell in self._unread.values()
        ]
        return empty + unread

    def _is_list(self, top: pd.Series, column: Column) -> bool:
        """A short list, such as pulse times, fills only the top of its column."""
        return self._share_of_numbers(top, column) == 1

    def _share_of_numbers(self, cells: pd.Series, column: Column) -> float:
        if not any(str(cell).strip()[-1:].isdigit() for cell in cells):
            return 0
        return float(np.isfinite(self._parse(cells, column)).mean())
