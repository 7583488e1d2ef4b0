"""Parquet tables."""

import json
from contextlib import suppress
from datetime import UTC
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bearing_jax.data.readers.arrays import as_series, from_arrays
from bearing_jax.data.readers.contents import MIN_WAVEFORM, Contents, Fact, Series, check_size
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.data.readers.sensors import names_sensors, refuse_several
from bearing_jax.errors import InputError

_LOOKS = 64
"""How many cells of text show what a column holds."""
_WRITTEN_AS_TEXT = (pa.float64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC"))


def read(path: Path) -> Contents:
    with path.open("rb") as stream, pq.ParquetFile(stream) as file:
        about = file.metadata
        groups = (about.row_group(at) for at in range(about.num_row_groups))
        chunks = (group.column(at) for group in groups for at in range(group.num_columns))
        check_size(sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks))
        table = file.read()
    if table.num_rows != about.num_rows:
        raise InputError(f"has {table.num_rows} of its {about.num_rows} rows. {DAMAGED}")
    facts, table = _metadata(table.schema), table.flatten()
    series, lists = [], {}
    for field, column in zip(table.schema, table.columns, strict=True):
        if _is_list(column.type) and table.num_rows == 1:
            column = pc.list_flatten(column)
        if _is_list(column.type):
            if _is_numeric(column.type.value_type):
                lists[field.name] = len(pc.list_flatten(column)) / max(len(column), 1)
        elif len(column) == 1:
            facts += _as_fact(field.name, column[0].as_py())
        elif (numbers := _as_numbers(field.name, column)) is not None:
            series.append(_series(field, numbers))
    return Contents(series, facts, _passed_over(lists, series))


def _metadata(schema: pa.Schema) -> list[Fact]:
    texts = {
        key.decode(errors="replace"): value.decode(errors="replace")
        for key, value in (schema.metadata or {}).items()
    }
    # pandas keeps a frame's `attrs` as JSON under this key.
    return [*texts.items(), *from_arrays(json.loads(texts.get("PANDAS_ATTRS", "{}"))).facts]


def _as_fact(name: str, value: object) -> list[Fact]:
    if isinstance(value, int | float | Decimal):
        return [(name, float(value))]
    return [] if value is None else [(name, str(value))]


def _as_numbers(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """None for a column of labels."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    if pa.types.is_time(column.type):
        return column.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    if _is_numeric(column.type):
        return column
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return None
    top = column[:_LOOKS]
    if names_sensors(name):
        spread = range(0, len(column), len(column) // _LOOKS + 1)
        refuse_several(name, {column[row].as_py() for row in spread} | set(top.to_pylist()))
    if len(top.unique()) > 1:
        for kind in _WRITTEN_AS_TEXT:
            with suppress(pa.ArrowInvalid):
                top.cast(kind)
                return _cast_whole(name, column, kind)
    return None


def _cast_whole(name: str, column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    try:
        return column.cast(kind)
    except pa.ArrowInvalid as error:
        raise InputError(f"in column {name}: {error}. Correct it or export again.") from error


def _series(field: pa.Field, column: pa.ChunkedArray) -> Series:
    one = as_series("" if field.name.startswith("__index_level") else field.name, column.to_numpy())
    if one.start and column.type.tz:
        return one._replace(start=one.start.replace(tzinfo=UTC))
    about = field.metadata or {}
    unit = about.get(b"unit", about.get(b"units", b"")).decode(errors="replace")
    return one._replace(unit=one.unit or unit)


def _passed_over(lists: dict[str, float], series: list[Series]) -> list[str]:
    """`lists` has their mean lengths. Rows of waveforms must not leave their RMS as the signal."""
    for name, length in lists.items():
        if len(series) < 2 or length >= MIN_WAVEFORM:
            raise InputError(
                f"its column {name} holds a list of about {length:.0f} numbers in each row. "
                "Export one recording to a file, with a sample in each row."
            )
    return [f"the column {name} holds lists, and is passed over" for name in lists]


def _is_list(kind: pa.DataType) -> bool:
    tests = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(test(kind) for test in tests)


def _is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_floating, pa.types.is_integer, pa.types.is_timestamp, pa.types.is_duration)
    return pa.types.is_decimal(kind) or any(test(kind) for test in tests)
