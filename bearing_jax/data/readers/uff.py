"""The Universal File Format's dataset 58, as text or binary."""

from pathlib import Path
from typing import Any

import pyuff

from bearing_jax.data.names import normalise
from bearing_jax.data.quantities import INTERVAL
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.errors import InputError

_GENERAL, _TIME_RESPONSE = 0, 1
_FREQUENCY_AXIS = 18
_DIRECTIONS = {1: "X", 2: "Y", 3: "Z"}


def read(path: Path) -> Contents:
    _require_closing_line(path)
    file = pyuff.UFF(str(path))
    functions = [file.read_sets(i) for i, kind in enumerate(file.get_set_types()) if kind == 58]
    if not functions:
        raise InputError("holds no dataset 58. Export the time signal as UFF58.")
    waveforms = [function for function in functions if _is_waveform(function)]
    if not waveforms:
        raise InputError(
            f"holds a spectrum or other function (type {functions[0]['func_type']}) but no time "
            "response (type 1). Export the time signal."
        )
    return Contents([series for waveform in waveforms for series in _series(waveform)])


def _require_closing_line(path: Path) -> None:
    """pyuff passes over a last dataset that is cut short."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 256, 0))
        if not file.read().rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
            raise InputError(f"its last dataset has no closing -1. {DAMAGED}")


def _is_waveform(function: dict[str, Any]) -> bool:
    return (
        function["func_type"] in (_GENERAL, _TIME_RESPONSE)
        and function["abscissa_spec_data_type"] != _FREQUENCY_AXIS
        and function["data"].dtype.kind == "f"
    )


def _series(function: dict[str, Any]) -> list[Series]:
    name, count = function["id1"].strip(), function["num_pts"]
    if name.upper() in ("", "NONE"):
        name = f"{function['rsp_node']}{_DIRECTIONS.get(abs(function['rsp_dir']), '')}"
    if len(function["data"]) < count:
        raise InputError(f"{name} has {len(function['data'])} of its {count} samples. {DAMAGED}")
    # Some writers fill the last line with zeros.
    channel = Series(name, function["data"][:count])
    seconds = INTERVAL.units.get(normalise(function.get("abscissa_axis_units_lab") or ""), 1)
    if function["abscissa_spacing"]:
        return [channel._replace(interval=function["abscissa_inc"] * seconds)]
    return [Series("time", function["x"][:count] * seconds, "s"), channel]
