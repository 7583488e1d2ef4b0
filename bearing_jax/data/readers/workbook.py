"""A spreadsheet's cells."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum


def read_sheets(path: Path, max_rows: int | None = None) -> dict[str, list[list[Any]]]:
    """Each sheet's rows, by its name. Charts, dialogs and macros are sheets too, and have none."""
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    return {
        sheet.name: workbook.get_sheet_by_name(sheet.name).to_python(nrows=max_rows)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }


def as_text(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    """The cells as a CSV export would hold them."""
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
