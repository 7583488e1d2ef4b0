"""A run's curves: one line of JSON for each step of each network."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bearing_jax.files import naming_full_disk, replacing
from bearing_jax.runs.workdir import METRICS_FILE

Row = dict[str, Any]


def read_history(workdir: Path) -> list[Row]:
    path = workdir / METRICS_FILE
    lines = path.read_bytes().splitlines() if path.exists() else []
    rows = []
    for line in lines:
        with contextlib.suppress(ValueError):  # A kill or a power cut can tear one.
            rows.append(json.loads(line))
    return [row for row in rows if isinstance(row, dict)]


def append_history(workdir: Path, rows: Iterable[Row]) -> None:
    with naming_full_disk(workdir / METRICS_FILE) as path, path.open("ab") as file:
        file.write(_lines(rows))


def rewind_history(workdir: Path, network: str, step: int) -> list[Row]:
    """Gives the network's rows up to `step`, and forgets the later ones, to be taken again."""
    rows = [
        row for row in read_history(workdir) if row["network"] != network or row["step"] <= step
    ]
    with replacing(workdir / METRICS_FILE) as file:
        file.write(_lines(rows))
    return [row for row in rows if row["network"] == network]


def _lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
