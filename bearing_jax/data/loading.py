"""From an entry to its recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from bearing_jax.data.channels import choose, separate, time_axis
from bearing_jax.data.conditions import find_rpm, find_sample_rate, find_start
from bearing_jax.data.entry import Entry
from bearing_jax.data.facts import with_hints
from bearing_jax.data.readers.contents import Contents
from bearing_jax.data.readers.failures import naming
from bearing_jax.data.readers.formats import read
from bearing_jax.data.recording import Recording
from bearing_jax.errors import InputError


@dataclass(frozen=True, eq=False)
class Survey:
    """How far a file can be read. It has either a `recording` or an `obstacle`."""

    channels: tuple[str, ...]
    channel: str | None = None
    signal: np.ndarray | None = None
    recording: Recording | None = None
    obstacle: str | None = None
    """What the user has yet to settle: the channel or the sample rate."""
    unit: str = ""
    """The channel's, if the file states it: `g`, `m_s2`, `mm_s`, `v` and so on."""
    start: datetime | None = None
    """When its first sample was taken, if the file states it."""


def load(entry: Entry) -> Recording:
    """Read the entry's file. Its quality is not judged here."""
    found = survey(entry)
    if found.recording is None:
        raise InputError(f"{entry.path}: {found.obstacle}")
    return found.recording


def load_all(entries: Sequence[Entry]) -> list[Recording]:
    """Read every entry, or raise one error that names every bad file."""
    recordings, failures = [], []
    for entry in entries:
        try:
            recordings.append(load(entry))
        except InputError as error:
            failures.append(str(error))
    if failures:
        heading = f"{len(failures)} of {len(entries)} recordings cannot be read:"
        raise InputError("\n  ".join([heading, *failures]))
    return recordings


def survey(entry: Entry) -> Survey:
    """Read the entry's file as far as its hints allow. Only an unreadable file raises."""
    with naming(entry.path):
        if entry.problem:
            raise InputError(entry.problem.removeprefix(f"{entry.path}: "))
        return _interpret(read(entry.path), entry)


def _interpret(contents: Contents, entry: Entry) -> Survey:
    hints = entry.hints
    channels, axes = separate(contents.series)
    names = tuple(channel.name for channel in channels)
    try:
        channel, choice_notes = choose(channels, " + ".join(hints.channels) or None)
    except InputError as error:
        if not channels:
            raise
        return Survey(names, obstacle=str(error))
    signal = _as_float(channel.values)
    times = time_axis(axes, channel, contents.series)
    rate = find_sample_rate(contents, channel, times, hints.sample_rate)
    if rate.value is None:
        obstacle = f"{rate.doubt}. Give the rate in Hz with --sample_rate or in a manifest."
        return Survey(names, channel.name, signal, obstacle=obstacle)
    speed = find_rpm(contents, channel, hints.rpm)
    recording = Recording(
        signal,
        float(rate.value),
        label=entry.label,
        rpm=speed.value,
        name=str(entry.path),
        specimen=entry.specimen,
        notes=(*entry.notes, *contents.notes, *choice_notes, *rate.notes, *speed.notes),
        problems=rate.problems,
        channel=channel.name,
        machine=entry.machine or None,
        time=entry.time or None,
    )
    recording = with_hints(recording, hints)
    start = find_start(contents, channel, times)
    return Survey(names, channel.name, signal, recording, unit=channel.unit, start=start)


def _as_float(values: np.ndarray) -> np.ndarray:
    """float32 only where it is exact, so a small signal on a large offset keeps its digits."""
    return np.ascontiguousarray(values, dtype=np.result_type(values.dtype, np.float32).name)
