"""A run's curves: one line of JSON for each step of each network."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bearing_jax.store.files import replacing
from bearing_jax.store.workdir import METRICS_FILE

Row = dict[str, Any]


def read_history(workdir: Path) -> list[Row]:
    path = workdir / METRICS_FILE
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith(b"\n")]  # A kill can tear the last.


def append_history(workdir: Path, rows: Iterable[Row]) -> None:
    with (workdir / METRICS_FILE).open("ab") as file:
        file.write(_lines(rows))


def rewind_history(workdir: Path, network: str, step: int) -> None:
    """Forgets the network's steps after `step`, which a resumed run takes again."""
    rows = [
        row for row in read_history(workdir) if row["network"] != network or row["step"] <= step
    ]
    with replacing(workdir / METRICS_FILE) as file:
        file.write(_lines(rows))


def _lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
