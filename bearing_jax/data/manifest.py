"""A table with one row per recording."""

import csv
from pathlib import Path

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.names import normalise, standard_label
from bearing_jax.physics.bearings import resolve_orders
from bearing_jax.physics.kinematics import FaultOrders


def is_manifest(path: Path) -> bool:
    """Whether `path` lists recordings rather than holding one."""
    with path.open("rb") as file:
        return b"path" in file.readline(1000).strip().split(b",")


def read_manifest(path: Path, hints: Hints) -> list[Entry]:
    """Its rows, with `hints` filling what they leave blank."""
    with path.open(newline="") as file:
        rows = [{normalise(k): v.strip() for k, v in row.items()} for row in csv.DictReader(file)]
    return [_entry(path.parent, row, hints) for row in rows]


def _entry(folder: Path, row: dict[str, str], hints: Hints) -> Entry:
    orders = ",".join(row[name] for name in FaultOrders._fields if row.get(name))
    own = Hints(
        float(row["sample_rate"]) if row.get("sample_rate") else hints.sample_rate,
        float(row["rpm"]) if row.get("rpm") else hints.rpm,
        row.get("channel") or hints.channel,
        resolve_orders(row.get("bearing"), orders) or hints.orders,
    )
    label = standard_label(row.get("label", "")) or None
    return Entry(folder / row["path"], own, label, row.get("specimen") or None, row)
