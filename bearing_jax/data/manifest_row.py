"""What the cells of a manifest's row say about its recording."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from bearing_jax.data.calibration import sensitivity_under
from bearing_jax.data.entry import Hints
from bearing_jax.data.facts import filled, read_facts, read_speed, with_speed
from bearing_jax.data.names import is_blank, standard_label
from bearing_jax.data.quantities import SAMPLE_RATE, SPEED, Quantity, named, parse, ungrouped
from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import (
    Bearing,
    BearingTable,
    read_bearings,
    read_orders,
    unknown_bearing,
)
from bearing_jax.physics.kinematics import FaultOrders

REPEATABLE = ("bearing", "orders", "channel")
"""Each may head several columns, as it is or with a number: `bearing_2`."""

Cells = Sequence[tuple[str, str]]
"""Each with its column's normalised name."""

_LABEL_HEADERS = ("label", "class", "fault", "fault_type", "condition")
_FACT_OF_HEADER = (
    {"machine_class": "machine_class"}
    | dict.fromkeys(["unit", "units"], "unit")
    | dict.fromkeys(["rpm_tolerance", "rpm_tolerance_percent"], "rpm_tolerance")
    | dict.fromkeys(["tachometer", "tacho", "tach"], "tachometer")
    | dict.fromkeys(["pulses", "ppr", "pulses_per_rev", "pulses_per_revolution"], "pulses")
)
_OF_SEVERITY = ("unit", "sensitivity", "machine_class")
"""A verdict needs none of them, and a `unit` may well be one of the plant."""
_OF_A_TACHOMETER = re.compile(r"tach|keyphasor|encoder")
_TABLE_FILE = re.compile(r".*\.(csv|tsv|txt|xlsx?|ods)", re.IGNORECASE)


def column_reader(header: Sequence[str]) -> Callable[[Sequence[str]], dict[str, str]]:
    """A function from a row to its cells by column, as selections and reports read them."""
    tidied = cache(_tidied)
    places = {name: [at for at, each in enumerate(header) if each == name] for name in header}
    label_header = next((name for name in _LABEL_HEADERS if name in header), None)
    repeated = [name for name in REPEATABLE if header.count(name) > 1]

    def columns_of(row: Sequence[str]) -> dict[str, str]:
        columns = dict(zip(header, map(tidied, row), strict=False))
        columns.pop("", None)
        for name in repeated:
            columns[name] = " + ".join(filter(None, (tidied(row[at]) for at in places[name])))
        if label_header:
            label = standard_label(columns[label_header])
            columns["label"] = "normal" if (label_header, label) == ("fault", "no") else label
        return columns

    return columns_of


def states_a_fact(header: str) -> bool:
    """Whether `row_hints` reads that column."""
    is_numbered = header.rstrip("_0123456789") in (*REPEATABLE, *FaultOrders._fields)
    has_unit = named(header, SAMPLE_RATE) or named(header, SPEED) or sensitivity_under(header, "")
    return bool(is_numbered or has_unit or header in (*_FACT_OF_HEADER, "bearings", "speed"))


def row_hints(
    cells: Cells, decimal: str | None, defaults: Hints, table_at: Callable[[str], BearingTable]
) -> tuple[Hints, dict[str, str], tuple[str, ...]]:
    """The hints; the rate and the speed as columns in Hz and rpm; and notes for the user."""
    # A measured speed differs in every row, while the other facts repeat.
    speeds = [(name, cell) for name, cell in cells if _names_speed(name)]
    steady = tuple((name, cell) for name, cell in cells if not _names_speed(name))
    own, defaults, notes = _without_speed(steady, decimal, defaults, table_at)
    if speed := _cell_for(SPEED, speeds, plain="rpm"):
        own = with_speed(own, read_speed(*speed, decimal))
    hints = filled(own, defaults)
    if not is_blank(dict(cells).get("speed", "")) and hints.rpm is None and not hints.rpm_range:
        notes += ("the column `speed` has no unit, and is not used: call it `rpm` or `speed_hz`",)
    return hints, _figures(own), notes


@lru_cache(maxsize=1024)
def _names_speed(header: str) -> bool:
    return bool(named(header, SPEED))


@lru_cache(maxsize=4096)
def _without_speed(
    cells: Cells, decimal: str | None, defaults: Hints, table_at: Callable[[str], BearingTable]
) -> tuple[Hints, Hints, tuple[str, ...]]:
    """The row's own hints, the defaults that may fill them, and notes."""
    given = [(name, cell) for name, cell in cells if not is_blank(cell)]
    facts, notes = _facts(given), []
    if rate := _cell_for(SAMPLE_RATE, cells, plain="sample_rate"):
        facts["sample_rate"] = parse(rate[0], SAMPLE_RATE, rate[1], decimal)
    for name in filter(facts.get, _OF_SEVERITY):
        try:
            read_facts({name: facts[name]})
        except InputError as error:
            notes.append(f"its {name} is not used: {error}")
            del facts[name]
            defaults = replace(defaults, **{name: None})  # type: ignore[arg-type]
    bearings = _bearings(given, defaults.table, table_at)
    if defaults.bearings and not any(bearing.is_known for bearing in bearings):
        bearings = []  # The column names specimens, and the flags say what they are.
    notes += [unknown_bearing(bearing.name) for bearing in bearings if not bearing.is_known]
    return replace(read_facts(facts, decimal), bearings=tuple(bearings)), defaults, tuple(notes)


def _facts(cells: Cells) -> dict[str, Any]:
    """Under their keywords, all but the rate, the speed and the bearings."""
    facts: dict[str, Any] = {_FACT_OF_HEADER[n]: cell for n, cell in cells if n in _FACT_OF_HEADER}
    facts["channel"] = [_channel(cell) for _, cell in _numbered(cells, "channel")]
    if "tachometer" in facts:
        facts["tachometer"] = _tidied(facts["tachometer"])
    for name, cell in cells:
        if (stated := sensitivity_under(name, cell)) and not stated[0]:
            facts["sensitivity"] = stated[1]
    return facts


def _tidied(cell: str) -> str:
    """A spreadsheet's `0,007` as `0.007`, its `6205.0` as `6205`, and its `n/a` as blank."""
    cell = ungrouped(cell)
    if re.fullmatch(r"-?\d+[.,]\d+", cell):
        may_be_thousands = re.fullmatch(r"-?[1-9]\d{0,2}[.,]000", cell)
        cell = cell.replace(",", ".")
        return cell if may_be_thousands else re.sub(r"\.0+$", "", cell)
    return "" if is_blank(cell) else cell


def _figures(own: Hints) -> dict[str, str]:
    figures = {"sample_rate": (own.sample_rate,), "rpm": own.rpm_range or (own.rpm,)}
    return {
        name: "..".join(f"{end:.15g}" for end in ends)
        for name, ends in figures.items()
        if None not in ends
    }


def _numbered(cells: Cells, header: str) -> list[tuple[str, str]]:
    """The cells under `header`, each with the number that follows that, if any."""
    matches = ((re.fullmatch(rf"{header}_?(\d*)", name), cell) for name, cell in cells)
    return [(match[1], cell) for match, cell in matches if match]


def _channel(cell: str) -> str:
    if re.fullmatch(r"[1-9]\d*,0", cell):
        one, _ = cell.split(",")
        raise InputError(f"the channel {cell!r} may be one or two. Write {one}, or {one}+0.")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _cell_for(quantity: Quantity, cells: Cells, plain: str) -> tuple[str, float] | None:
    """With its column's scale. `rpm` comes before `speed_hz`, and that before `motor_rpm`."""
    if plain in dict(cells):
        return None if is_blank(cell := dict(cells)[plain]) else (cell, 1)
    columns = [(match, name, cell) for name, cell in cells if (match := named(name, quantity))]
    if quantity is SAMPLE_RATE:
        columns = [each for each in columns if not _OF_A_TACHOMETER.search(each[0].owner)]
    columns = [each for each in columns if not each[0].owner] or columns
    found = {(cell, match.scale): name for match, name, cell in columns if not is_blank(cell)}
    if len(found) > 1:
        raise InputError(
            f"has a {quantity.title} in each of {' and '.join(found.values())}. "
            f"Call the column that counts `{plain}`."
        )
    return next(iter(found), None)


def _bearings(
    cells: Cells, table: BearingTable, table_at: Callable[[str], BearingTable]
) -> list[Bearing]:
    """Orders are those of the bearing beside them: `orders_2` or `bpfo_2` of `bearing_2`."""
    names = _numbered(cells, "bearing")
    if listed := dict(cells).get("bearings"):
        if _TABLE_FILE.fullmatch(listed):
            table = table_at(listed)
        else:
            names.append(("", listed))
    singles = [dict(_numbered(cells, order)) for order in FaultOrders._fields]
    numbers = dict.fromkeys(number for column in singles for number in column)
    orders = [(n, ";".join(column.get(n, "") for column in singles)) for n in numbers]
    orders += [(n, cell) for n, cell in _numbered(cells, "orders") if n not in numbers]
    bearings = []
    for number in dict.fromkeys(number for number, _ in names + orders):
        named_here = [b for n, cell in names if n == number for b in read_bearings(cell, table)]
        by_orders = [b for n, cell in orders if n == number for b in read_orders(cell)]
        if len(named_here) == len(by_orders):
            pairs = zip(named_here, by_orders, strict=True)
            bearings += [Bearing(one.name, other.orders) for one, other in pairs]
        else:
            bearings += by_orders + named_here
    return list(dict.fromkeys(bearings))
