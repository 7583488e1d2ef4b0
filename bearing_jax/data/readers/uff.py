"""The Universal File Format's dataset 58, as text or binary."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyuff.datasets.dataset_58 import _extract58

from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.data.readers.stamps import moment
from bearing_jax.data.readers.units import legible, seconds_per
from bearing_jax.errors import InputError

_MARK = b"    -1"
_ENDS_LINE = re.compile(rb"[ \t]*(\r?\n|\r|[\0\x1a]*\Z)")
_OPENS_58 = re.compile(rb"    -1\s+58(b?)\s", re.IGNORECASE)
_GENERAL, _TIME_RESPONSE = 0, 1
_ACCELERATION = 12
_FREQUENCY_RPM_ORDER = (18, 19, 20)
_DIRECTIONS = {1: "X", 2: "Y", 3: "Z"}
_VALUES_IN_A_LINE = 6


def read(path: Path) -> Contents:
    functions = [_extract58(dataset) for dataset in _datasets_58(path.read_bytes())]
    if not functions:
        raise InputError("holds no dataset 58. Export the time signal as UFF58.")
    waveforms = [function for function in functions if _is_waveform(function)]
    if not waveforms:
        raise InputError(
            f"holds a spectrum or other function (type {functions[0]['func_type']}) but no time "
            "response (type 1). Export the time signal."
        )
    return Contents([series for waveform in waveforms for series in _series(waveform)])


def _datasets_58(data: bytes) -> Iterator[bytes]:
    """Each from its opening -1 to before its closing one.

    pyuff's own search loses datasets without a word: after a cut, after a padded -1, and after
    any line of numbers that ends in -1.
    """
    opening, end, at = None, 0, -1
    while (at := data.find(_MARK, at + 1)) >= 0:
        head = _OPENS_58.match(data, opening) if opening is not None else None
        is_binary = bool(head and head[1])
        starts_line = at == 0 or data[at - 1] in b"\r\n" or data[:at] == b"\xef\xbb\xbf"
        if not (line_end := _ENDS_LINE.match(data, at + len(_MARK))):
            continue
        if opening is None and starts_line:
            opening = at
        elif opening is not None and (starts_line or is_binary):
            if head:  # pyuff reads the blanks that pad a last line as numbers.
                yield data[opening:at] if is_binary else data[opening:at].rstrip()
            opening, end = None, line_end.end()
    if (end and data[end:].strip(b" \t\r\n\0\x1a")) or opening is not None:
        raise InputError(f"its last dataset has no closing -1. {DAMAGED}")


def _is_waveform(function: dict[str, Any]) -> bool:
    return (
        function["func_type"] in (_GENERAL, _TIME_RESPONSE)
        and function["abscissa_spec_data_type"] not in _FREQUENCY_RPM_ORDER
        and _label(function, "abscissa") != "hz"
        and function["data"].dtype.kind == "f"
    )


def _label(function: dict[str, Any], axis: str) -> str:
    label = function.get(f"{axis}_axis_units_lab") or ""
    if function[f"{axis}_spec_data_type"] == _ACCELERATION:
        label = label.replace("/s\ufffd", "/s2")  # pyuff reads UTF-8, and loses Latin-1's square.
    label = legible(label)
    return "" if label == "none" else label


def _series(function: dict[str, Any]) -> list[Series]:
    name, count, data = function["id1"].strip(), function["num_pts"], function["data"]
    if name.upper() in ("", "NONE"):
        name = f"{function['rsp_node']}{_DIRECTIONS.get(abs(function['rsp_dir']), '')}"
    # Some writers fill the last line with zeros.
    if not count <= len(data) < count + _VALUES_IN_A_LINE:
        raise InputError(f"{name} has {len(data)} samples, but declares {count}. {DAMAGED}")
    channel = Series(
        name, data[:count], _label(function, "ordinate"), start=moment(function["id3"])
    )
    axis = _label(function, "abscissa")
    if (seconds := seconds_per(axis)) is None:
        return [channel._replace(missing_interval=f"the abscissa of {name} is in {axis}")]
    if function["abscissa_spacing"]:
        return [channel._replace(interval=function["abscissa_inc"] * seconds)]
    return [Series("time", function["x"][:count] * seconds, "s"), channel]
