"""National Instruments' TDMS."""

import logging
from pathlib import Path

from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager

from bearing_jax.data.names import normalise
from bearing_jax.data.quantities import INTERVAL
from bearing_jax.data.readers.arrays import as_series, from_arrays
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import DAMAGED, SPECTRUM
from bearing_jax.errors import InputError


def read(path: Path) -> Contents:
    log_manager.set_level(logging.ERROR)  # Its warnings of a cut file would repeat ours.
    with path.open("rb") as stream:
        file = TdmsFile.read(stream)
    if file.file_status.incomplete_final_segment:
        raise InputError(f"ends within its last segment. {DAMAGED}")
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


def _axis_unit(channel: TdmsChannel) -> str:
    return normalise(str(channel.properties.get("wf_xunit_string", "")))


def _is_spectrum(channel: TdmsChannel) -> bool:
    return _axis_unit(channel) == "hz"


def _series(name: str, channel: TdmsChannel) -> Series:
    increment = float(channel.properties.get("wf_increment", 1))
    return as_series(name, channel[:])._replace(
        # LabVIEW writes 1 for a waveform that was given no timing.
        interval=None if increment == 1 else increment * INTERVAL.units.get(_axis_unit(channel), 1),
        missing_interval=f"the channel {name} has no wf_increment to give its sample rate",
    )
