"""A run's curves: one line of JSON for each step of each network."""

import contextlib
import json
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bearing_jax.files import naming_full_disk, replacing
from bearing_jax.runs.workdir import METRICS_FILE

Row = dict[str, Any]
_ONE_AT_A_TIME = threading.RLock()
"""Two networks of a run may train at once, and Windows replaces no file that is being read."""


def read_history(workdir: Path) -> list[Row]:
    path = workdir / METRICS_FILE
    with _ONE_AT_A_TIME:
        lines = path.read_bytes().splitlines() if path.exists() else []
    rows = []
    for line in lines:
        with contextlib.suppress(ValueError):  # A kill or a power cut can tear one.
            rows.append(json.loads(line))
    return [row for row in rows if isinstance(row, dict)]


def append_history(workdir: Path, rows: Iterable[Row]) -> None:
    with _ONE_AT_A_TIME, naming_full_disk(workdir / METRICS_FILE) as path, path.open("ab") as file:
        file.write(_lines(rows))


def rewind_history(workdir: Path, network: str, step: int) -> list[Row]:
    """Gives the network's rows up to `step`, and forgets the later ones, to be taken again."""
    with _ONE_AT_A_TIME:
        rows = [e for e in read_history(workdir) if e["network"] != network or e["step"] <= step]
        _write(workdir, rows)
    return [row for row in rows if row["network"] == network]


def sort_history(workdir: Path, networks: list[str]) -> None:
    """Puts each network's rows together, in that order."""
    with _ONE_AT_A_TIME:
        rows = read_history(workdir)
        _write(workdir, sorted(rows, key=lambda row: networks.index(row["network"])))


def _write(workdir: Path, rows: Iterable[Row]) -> None:
    with replacing(workdir / METRICS_FILE) as file:
        file.write(_lines(rows))


def _lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
