"""What the program sees in a recording, channel by channel."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.loading import Survey, survey
from bearing_jax.data.recording import Recording
from bearing_jax.data.screening import screen
from bearing_jax.dsp.quality import rms

_TOGETHER = "diagnose and monitor need no --channel: they judge all vibration channels together"


@dataclass(frozen=True)
class Inspection:
    """None marks what the file and the flags leave unknown."""

    path: str
    channels: list[str] = field(default_factory=list)
    """Without times and counters, in the order that an index counts."""
    channel: str | None = None
    sample_rate: float | None = None
    samples: int | None = None
    rms: float | None = None
    """About the mean, in the file's own unit."""
    rpm: float | None = None
    usable: bool = False
    warnings: list[str] = field(default_factory=list)
    """First what makes it unusable, then what is only worth knowing."""
    unit: str | None = None
    rpm_range: tuple[float, float] | None = None
    tachometer: str | None = None
    """The name of its channel."""
    bearings: list[str] = field(default_factory=list)


def survey_file(entry: Entry) -> Survey:
    return survey(entry, together=bool(entry.hints.channels or entry.hints.tachometer))


def by_channel(seen: Survey) -> list[Survey]:
    if seen.recording is None or not seen.recording.other_channels:
        return [seen]
    return [
        replace(seen, channel=each.channel, signal=each.signal, recording=each)
        for each in seen.recording.channels
    ]


def survey_array(recording: Recording, hints: Hints) -> Survey:
    signal, names = recording.signal, tuple(each.channel or "0" for each in recording.channels)
    if len(names) > 1 and not hints.channels:
        return Survey(names, obstacle=f"has {len(names)} channels. Choose one with channel.")
    if signal.ndim == 1 and signal.dtype.kind in "fiu":
        return Survey(names, names[0], signal, recording)
    return Survey((), obstacle=screen(recording).problems[0])


def describe(name: str, seen: Survey) -> Inspection:
    recording, signal = seen.recording, seen.signal
    quality = screen(recording) if recording else None
    with np.errstate(all="ignore"):
        level = rms(signal) if signal is not None and signal.size else math.nan
    found = Inspection(
        path=name,
        channels=list(seen.channels),
        channel=seen.channel,
        sample_rate=recording.sample_rate if recording else None,
        samples=None if signal is None else signal.size,
        rms=level if math.isfinite(level) else None,
        rpm=recording.rpm if recording else None,
        usable=bool(quality and not quality.problems),
        warnings=[*quality.problems, *quality.warnings] if quality else [str(seen.obstacle)],
    )
    if recording is None:
        is_open = seen.channel is None and len(seen.channels) > 1
        return replace(found, warnings=[*found.warnings, _TOGETHER]) if is_open else found
    return replace(
        found,
        unit=recording.unit,
        rpm_range=recording.rpm_range,
        tachometer=recording.tachometer.name if recording.tachometer else None,
        bearings=[each.name for each in recording.bearings],
    )
