"""Choosing manifest rows, and composing classes from their columns."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bearing_jax.data.entry import Entry
from bearing_jax.data.names import full_label, normalise, standard_label
from bearing_jax.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]\d\d?)?")
"""Python would also read names as numbers: the specimens `1_1` and `11`, or `2E1` and `20`."""


def select(entries: Sequence[Entry], where: str) -> list[Entry]:
    """The entries that meet every condition in `where`.

    In `"load_hp=0 fault_size_in=0.007,"` spaces part the conditions and commas part the allowed
    values. An empty value allows a blank cell, and numbers compare as numbers.
    """
    selected, notes = list(entries), []
    for column, values in _conditions(where):
        require_columns(entries, [column])
        present = {comparable(column, entry.columns.get(column, "")) for entry in entries}
        allowed = {_meant(column, value, present) for value in values}
        found = sorted({entry.columns.get(column, "") for entry in selected})
        selected = [
            entry
            for entry in selected
            # The cells of an impossible row cannot say that it is not meant.
            if entry.problem or comparable(column, entry.columns.get(column, "")) in allowed
        ]
        if not selected:
            raise InputError(f"No recording meets {where!r}. The values of {column} are {found}.")
        absent = sorted(allowed - present - {""})
        notes += [f"no row of its manifest has the selected {column} {each!r}" for each in absent]
    return [replace(first, notes=(*first.notes, *notes)) for first in selected[:1]] + selected[1:]


def label_by(entries: Sequence[Entry], columns: Sequence[str]) -> list[Entry]:
    """The entries with classes such as `inner_0.007`, joined from their non-blank `columns`."""
    names = [normalise(column) for column in columns]
    if not names:
        return list(entries)
    require_columns(entries, names)

    def composed(entry: Entry) -> str | None:
        if "label" in names and not entry.columns.get("label"):
            return None  # Its size or load alone makes no class.
        parts = (comparable(name, entry.columns.get(name, "")) for name in names)
        return "_".join(filter(None, parts)) or None

    return [replace(entry, label=composed(entry)) for entry in entries]


def _conditions(where: str) -> list[tuple[str, list[str]]]:
    try:
        pairs = [condition.split("=", 1) for condition in shlex.split(where)]
        return [(normalise(column), values.split(",")) for column, values in pairs]
    except ValueError:
        raise InputError(
            f"Cannot read the selection {where!r}. Write it as 'load_hp=0,1 label=inner'."
        ) from None


def require_columns(entries: Sequence[Entry], columns: Iterable[str]) -> None:
    known = sorted({name for entry in entries for name in entry.columns})
    for column in columns:
        if column not in known:
            raise InputError(
                f"The recordings have no column {column!r}. "
                f"Their columns are: {', '.join(known) or 'none, as there is no manifest'}."
            )


def _meant(column: str, value: str, present: set[str]) -> str:
    """The label `N` asks for `normal`, unless it is a class of its own."""
    value = comparable(column, value)
    return full_label(value) if column == "label" and value not in present else value


def comparable(column: str, cell: str) -> str:
    if column == "label":
        return standard_label(cell)
    is_number = _NUMBER.fullmatch(cell.strip())
    return f"{float(cell):.15g}" if is_number else "_".join(cell.casefold().split())
