"""Case Western Reserve University: a motor with seeded faults, at four loads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bearing_jax.data.datasets.dataset import (
    MAIN_MANIFEST,
    Dataset,
    Listing,
    PublishedFile,
    Row,
    common_columns,
    published_files,
)
from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import survey
from bearing_jax.data.names import full_label
from bearing_jax.errors import InputError

_FILES = published_files("cwru")
_BEARINGS = {"DE": "6205", "FE": "6203"}
_NTN_FAULT_SIZE = "0.028"
"""These faults were seeded in NTN bearings, whose geometry is not published and is not SKF's."""


class _Condition(NamedTuple):
    label: str
    fault_size_in: str
    position_oclock: str
    load_hp: str


def _condition(file: PublishedFile) -> _Condition:
    """From a code such as `OR007@6_2` or `Normal_0`."""
    fault, _, load = file.facts["condition"].partition("_")
    fault, _, position = fault.partition("@")
    part = fault.rstrip("0123456789")
    mils = fault.removeprefix(part)
    return _Condition(full_label(part), mils and f"0.{mils}", position, load)


def _channel(file: PublishedFile, path: Path, end: str) -> str:
    """Some files hold a second record as well, and some hold theirs under another number."""
    names = [name for name in survey(Entry(path)).channels if name.endswith(f"_{end}_time")]
    own = f"X{Path(file.name).stem:0>3}_{end}_time"
    if own not in names and len(names) != 1:
        raise InputError(f"{path}: holds no variable {own}. Replace it with the publisher's file.")
    return own if own in names else names[0]


def _row(file: PublishedFile, path: Path, end: str) -> Row:
    condition = _condition(file)
    # One bearing serves every load and rate, and may have been turned to every position.
    specimen = "_".join(filter(None, (condition.label, condition.fault_size_in)))
    return common_columns(file, condition.label) | {
        "channel": _channel(file, path, end),
        "bearing": "" if condition.fault_size_in == _NTN_FAULT_SIZE else _BEARINGS[end],
        "specimen": specimen if end == "DE" else f"fan_end_{specimen}",
        "load_hp": condition.load_hp,
        "fault_size_in": condition.fault_size_in,
        "position_oclock": condition.position_oclock,
        "signature": file.facts["signature"],
    }


def _listing(
    name: str, end: str, rate: int, wanted: Callable[[_Condition], bool] = lambda _: True
) -> Listing:
    """The healthy records join each series, read at its end so that the sensor is no clue."""
    series = ((end, str(rate)), ("", "48000"))
    files = (f for f in _FILES if (f.facts["fault_end"], f.facts["sample_rate"]) in series)
    return Listing(name, tuple(f for f in files if wanted(_condition(f))), partial(_row, end=end))


def _is_in_ten_classes(condition: _Condition) -> bool:
    return condition.position_oclock in ("", "6") and condition.fault_size_in != _NTN_FAULT_SIZE


CWRU = Dataset(
    name="cwru",
    title="Case Western Reserve University bearing data",
    terms="No licence is stated. Credit the Bearing Data Center.",
    citation=(
        "Case Western Reserve University Bearing Data Center, "
        "https://engineering.case.edu/bearingdatacenter"
    ),
    url="https://engineering.case.edu/sites/default/files",
    listings=(
        _listing(MAIN_MANIFEST, "DE", 12_000, _is_in_ten_classes),
        _listing("drive_end_12k.csv", "DE", 12_000),
        _listing("drive_end_48k.csv", "DE", 48_000),
        _listing("fan_end_12k.csv", "FE", 12_000),
    ),
)
