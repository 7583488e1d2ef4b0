"""Parquet tables."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bearing_jax.data.readers.arrays import as_series, from_arrays
from bearing_jax.data.readers.contents import Contents, check_size
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.errors import InputError


def read(path: Path) -> Contents:
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        names = [field.name for field in schema if _is_numeric(field.type)]
        check_size(8 * file.metadata.num_rows * len(names))
        table = file.read(columns=names)
        if names and table.num_rows != file.metadata.num_rows:
            raise InputError(
                f"has {table.num_rows} of its {file.metadata.num_rows} rows. {DAMAGED}"
            )
    series = [
        as_series("" if name.startswith("__index_level") else name, column.to_numpy())
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    metadata = {
        key.decode(errors="replace"): value for key, value in (schema.metadata or {}).items()
    }
    facts = [(key, value.decode(errors="replace")) for key, value in metadata.items()]
    # pandas keeps a frame's `attrs` as JSON under this key.
    attributes = from_arrays(json.loads(metadata.get("PANDAS_ATTRS", "{}")))
    return Contents(series, [*facts, *attributes.facts])


def _is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_floating, pa.types.is_integer, pa.types.is_timestamp, pa.types.is_duration)
    return any(test(kind) for test in tests)
