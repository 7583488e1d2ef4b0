"""The user's own table of bearings, each with its geometry or its orders."""

import re
import unicodedata
from pathlib import Path

from bearing_jax.data.names import is_blank, normalise
from bearing_jax.data.quantities import ungrouped
from bearing_jax.data.readers.failures import naming, parsing
from bearing_jax.data.sheets import read_sheets
from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import (
    Bearing,
    BearingTable,
    name_parts,
    read_geometry,
    read_orders,
)
from bearing_jax.physics.kinematics import FaultOrders
from bearing_jax.physics.number_lists import as_text

_NAMES = ("designation", "bearing", "model", "part_number", "name", "type")
_MAKERS = ("maker", "manufacturer", "brand")
_ELEMENTS = "(ball|roller|(rolling_)?element)"
_LENGTH = "(?:_(?P<unit>mm|in|inch|inches))?"
_GEOMETRY = (
    re.compile(f"((n|no|num|number)_(of_)?)?{_ELEMENTS}s|{_ELEMENTS}_count|n|z|nb"),
    re.compile(f"({_ELEMENTS}_dia(meter)?|bd){_LENGTH}"),
    re.compile(f"(pitch(_dia(meter)?)?|pd){_LENGTH}"),
    re.compile("(contact_)?angle(_deg(rees)?)?"),
)
_COLUMNS = (
    "designation,bpfo,bpfi,bsf,ftf or designation,balls,ball_diameter,pitch_diameter,contact_angle"
)


def read_bearing_table(path: Path) -> BearingTable:
    with naming(path):
        path.stat()
        with parsing("a table of bearings"):
            sheets = read_sheets(path, _is_header, "|".join(_NAMES).replace("_number", ""))
        found: dict[tuple[str, ...], Bearing] = {}
        for sheet in sheets:
            for number, row in sheet.rows:
                if row[0].startswith("#"):
                    continue
                with naming(f"row {number}"):
                    sheet.check_length(row)
                    bearing = _bearing(dict(zip(sheet.header, map(_plain, row), strict=False)))
                    if found.setdefault(name_parts(bearing.name), bearing).orders != bearing.orders:
                        raise InputError(
                            f"lists {bearing.name} again, with other figures. Keep one."
                        )
        if not found:
            raise InputError(f"lists no bearings. Give it the columns {_COLUMNS}.")
        return BearingTable(found.values())


def _is_header(row: list[str]) -> bool:
    names = set(map(normalise, row))
    has_figures = {"bpfo", "orders"} & names or any(map(_GEOMETRY[0].fullmatch, names))
    return bool(has_figures and names.intersection(_NAMES))


def _plain(cell: str) -> str:
    return "" if is_blank(cell) else ungrouped(unicodedata.normalize("NFKC", cell))


def _bearing(cells: dict[str, str]) -> Bearing:
    if not (name := as_text(next(cells[name] for name in _NAMES if name in cells))):
        raise InputError("has no designation. Fill it in, or remove the row.")
    name = " ".join([*filter(None, map(cells.get, _MAKERS)), name])
    listed = [cells.get(order, "") for order in FaultOrders._fields]
    if by_orders := read_orders(";".join(listed) if any(listed) else cells.get("orders")):
        return Bearing(name, by_orders[0].orders)
    columns = [next(filter(None, map(pattern.fullmatch, cells)), None) for pattern in _GEOMETRY]
    figures = [cells[column[0]] if column else "" for column in columns]
    if not all(figures[:3]):
        raise InputError(f"gives {name} neither orders nor a geometry. The columns are {_COLUMNS}.")
    if len({column["unit"][:2] for column in columns[1:3] if column and column["unit"]}) > 1:
        raise InputError("has its two diameters in different units. Give both in one.")
    return Bearing(name, read_geometry(";".join(filter(None, figures)).rstrip("°")))
