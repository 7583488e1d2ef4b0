"""Folds: the source's rows with one value of a manifest column are left out, to be the target."""

from collections.abc import Sequence

from bearing_jax.data.entry import Entry, Found
from bearing_jax.data.names import normalise
from bearing_jax.data.selection import comparable, require_columns
from bearing_jax.errors import InputError


def folds_of(source: Sequence[Found], column: str) -> list[str]:
    """The column's values, but for any whose every class would leave the source with it."""
    cells = _cells(source, column)

    def can_be_learnt(fold: str) -> bool:
        left_out, kept = (
            {each.label for each, cell in zip(source, cells, strict=True) if (cell == fold) == side}
            for side in (True, False)
        )
        return bool(left_out & kept)

    if folds := [fold for fold in dict.fromkeys(cells) if fold and can_be_learnt(fold)]:
        return folds
    raise InputError(
        f"config.data.leave_out is {column!r}, and no class has two values of that column. So "
        "nothing that is left out could be learnt from the rest."
    )


def split_off(source: Sequence[Found], column: str, fold: str) -> tuple[list[Found], list[Found]]:
    """The rest and the fold. A row with a blank cell is in no fold."""
    cells, wanted = _cells(source, column), comparable(normalise(column), fold)
    if not wanted or wanted not in cells:
        raise InputError(
            f"config.data.fold is {fold!r}. Choose the {column} to leave out from: "
            f"{', '.join(folds_of(source, column))}. The study command runs them all."
        )
    rows = list(zip(source, cells, strict=True))
    return [e for e, cell in rows if cell != wanted], [e for e, cell in rows if cell == wanted]


def _cells(source: Sequence[Found], column: str) -> list[str]:
    entries, name = [each for each in source if isinstance(each, Entry)], normalise(column)
    if len(entries) < len(source):
        raise InputError("config.data.leave_out needs a manifest, not arrays.")
    require_columns(entries, [name])
    # A specimen is named with its dataset, since two of them may each have a bearing "normal".
    cells = (e.specimen if name == "specimen" else e.columns.get(name) for e in entries)
    return [comparable(name, cell or "") for cell in cells]
