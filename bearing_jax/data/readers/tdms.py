"""National Instruments' TDMS."""

import logging
import math
import os
import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager

from bearing_jax.data.names import normalise
from bearing_jax.data.readers.arrays import as_series, from_arrays
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import DAMAGED, SPECTRUM
from bearing_jax.data.readers.units import seconds_per
from bearing_jax.errors import InputError

_LEAD_IN = 28
_BIG_ENDIAN = 1 << 6
_INCREMENT = {
    "<": re.compile(rb"\x0c\0\0\0wf_increment\x0a\0\0\0(.{8})", re.DOTALL),
    ">": re.compile(rb"\0\0\0\x0cwf_increment\0\0\0\x0a(.{8})", re.DOTALL),
}
"""By byte order, that property in a segment's header: its name, its type and a double."""
_SAME_INCREMENT = 0.005
_UNSET_BEFORE = np.datetime64("1980")
"""A waveform without a start has LabVIEW's zero, in 1904, or NumPy's, in 1970."""
_CUT = f"ends within its last segment. {DAMAGED}"


def read(path: Path) -> Contents:
    log_manager.set_level(logging.ERROR)  # Its warnings of a cut file would repeat ours.
    with path.open("rb") as stream:
        file = TdmsFile.read(stream)
        if file.file_status.incomplete_final_segment:
            raise InputError(_CUT)
        _require_one_rate(file, set(_increments(stream)))
    series, properties = [], dict(file.properties)
    for group in file.groups():
        prefix = f"{group.name}." if len(file.groups()) > 1 else ""
        properties |= {prefix + key: value for key, value in group.properties.items()}
        for channel in group.channels():
            name = prefix + channel.name
            properties |= {f"{name}.{key}": value for key, value in channel.properties.items()}
            if len(channel) == 1:
                properties[name] = channel[0]
            elif len(channel) and channel.dtype.kind in "iufM" and not _is_spectrum(channel):
                series.append(_series(name, channel))
    if not series and any(_is_spectrum(c) for group in file.groups() for c in group.channels()):
        raise InputError(SPECTRUM)
    return Contents(series, from_arrays(properties).facts)


def _increments(stream: BinaryIO) -> Iterator[float]:
    """Those that any segment states. npTDMS keeps only the last of each channel."""
    at, size = 0, stream.seek(0, os.SEEK_END)
    while at + _LEAD_IN <= size:
        stream.seek(at)
        lead_in = stream.read(_LEAD_IN)
        order = ">" if lead_in[4] & _BIG_ENDIAN else "<"
        length, header = struct.unpack(f"{order}12xQQ", lead_in)
        for value in _INCREMENT[order].findall(stream.read(min(header, size))):
            yield struct.unpack(f"{order}d", value)[0]
        at += _LEAD_IN + length
    if at != size:  # npTDMS passes over a last segment that is cut before its samples begin.
        raise InputError(_CUT)


def _require_one_rate(file: TdmsFile, stated: set[float]) -> None:
    owners = [file, *file.groups(), *(one for group in file.groups() for one in group.channels())]
    kept = [float(each.properties.get("wf_increment", 1)) for each in owners]
    for increment in sorted(each for each in stated if each > 0):
        if not any(math.isclose(increment, each, rel_tol=_SAME_INCREMENT) for each in kept):
            raise InputError(
                f"its sample rate changes along the way: a segment has a wf_increment of "
                f"{increment:g}, and a later one another. Export each part alone."
            )


def _axis_unit(channel: TdmsChannel) -> str:
    return normalise(str(channel.properties.get("wf_xunit_string", "")))


def _is_spectrum(channel: TdmsChannel) -> bool:
    return _axis_unit(channel) == "hz"


def _series(name: str, channel: TdmsChannel) -> Series:
    series = as_series(name, channel[:])
    if series.start:
        return series._replace(start=series.start.replace(tzinfo=UTC))
    increment = float(channel.properties.get("wf_increment", 1))
    seconds = seconds_per(_axis_unit(channel))
    return series._replace(
        unit=series.unit or str(channel.properties.get("unit_string", "")),
        # LabVIEW writes 1 for a waveform that was given no timing.
        interval=increment * seconds if seconds and increment != 1 else None,
        missing_interval=f"the channel {name} has no wf_increment in time to give its sample rate",
        start=_start(channel, seconds or 0),
    )


def _start(channel: TdmsChannel, seconds: float) -> datetime | None:
    start = channel.properties.get("wf_start_time")
    if not isinstance(start, np.datetime64) or start < _UNSET_BEFORE:
        return None
    offset = timedelta(seconds=seconds * float(channel.properties.get("wf_start_offset", 0)))
    return datetime.fromisoformat(f"{start}Z") + offset
