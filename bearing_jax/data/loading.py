"""From an entry, or an array, to its recording."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bearing_jax.data.calibration import find_units
from bearing_jax.data.channels import chosen, how_to_choose, listed, separate, time_axis
from bearing_jax.data.conditions import SAME_SPEED, find_rpm, find_sample_rate, find_start
from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.facts import with_hints
from bearing_jax.data.readers.arrays import MAX_CHANNELS
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.readers.failures import naming
from bearing_jax.data.readers.formats import read
from bearing_jax.data.recording import Recording
from bearing_jax.data.tachometer import find_tachometer, timed
from bearing_jax.data.vibration import vibration_channels
from bearing_jax.errors import InputError


@dataclass(frozen=True, eq=False)
class Survey:
    """How far a file can be read. It has either a `recording` or an `obstacle`."""

    channels: tuple[str, ...]
    channel: str | None = None
    signal: np.ndarray | None = None
    recording: Recording | None = None
    obstacle: str | None = None
    """What the user has yet to settle: the channel, the tachometer or the sample rate."""


class _File(NamedTuple):
    contents: Contents
    channels: Sequence[Series]
    axes: Sequence[Series]


def load(entry: Entry) -> Recording:
    """Read one channel of the entry's file. Its quality is not judged here."""
    return _settled(survey(entry), entry)


def load_together(entry: Entry) -> Recording:
    """Read the channels that the entry names, or else all that may be vibration."""
    return _settled(survey(entry, together=True), entry)


def load_all(entries: Sequence[Entry]) -> list[Recording]:
    """Read the channels that each entry names, or its only one. One error names every bad file."""
    recordings, failures = [], []
    for entry in entries:
        try:
            recordings.append(load_together(entry) if entry.hints.channels else load(entry))
        except InputError as error:
            failures.append(str(error))
    if failures:
        heading = f"{len(failures)} of {len(entries)} recordings cannot be read:"
        raise InputError("\n  ".join([heading, *failures]))
    return recordings


def survey(entry: Entry, together: bool = False) -> Survey:
    """Read the entry's file as far as its hints allow. Only an unreadable file raises."""
    with naming(entry.path):
        if entry.problem:
            raise InputError(entry.problem.removeprefix(f"{entry.path}: "))
        contents = read(entry.path)
        channels, axes = separate(contents.series)
        if not channels:
            raise InputError("holds times or counters but no signal. Export the channel as well.")
        return _interpret(_File(contents, channels, axes), entry, together)


def from_array(array: np.ndarray, hints: Hints) -> Recording:
    """A signal, or several channels with time along the longer axis, which go by their index."""
    if hints.sample_rate is None:
        raise InputError("An array does not say how fast it was sampled; pass sample_rate.")
    signal = array.squeeze()
    is_table = signal.ndim == 2 and 0 < min(signal.shape) <= MAX_CHANNELS
    if not is_table or signal.dtype.kind not in "fiu":
        if hints.tachometer:
            raise InputError("The array has no tachometer. Stack it beside the signal as a column.")
        return with_hints(Recording(signal, hints.sample_rate), hints)
    columns = signal if signal.shape[0] < signal.shape[1] else signal.T
    channels = [Series(str(index), values) for index, values in enumerate(columns)]
    entry = Entry(Path(Recording.name), hints)
    return _settled(
        _interpret(_File(Contents(channels), channels, ()), entry, together=True), entry
    )


def _settled(found: Survey, entry: Entry) -> Recording:
    if found.recording is None:
        raise InputError(f"{entry.path}: {found.obstacle}")
    return found.recording


def _interpret(file: _File, entry: Entry, together: bool) -> Survey:
    hints, names = entry.hints, tuple(channel.name for channel in file.channels)
    try:
        tachometer = find_tachometer(file.contents, file.channels, hints.tachometer)
        wanted, notes = _choose(file.channels, hints, tachometer, together)
    except InputError as error:
        return Survey(names, obstacle=str(error))
    if tachometer:
        file = file._replace(axes=[one for one in file.axes if one.values is not tachometer.values])
    elif hints.pulses:
        notes.append("the number of pulses is not used, since no --tachometer is given")
    surveys = [_survey_channel(file, channel, entry, len(wanted) > 1) for channel in wanted]
    unsettled = [each for each in surveys if each.obstacle]
    if len(unsettled) == len(surveys) or (unsettled and hints.channels):
        return unsettled[0]
    notes += [f"left out the channel {each.channel}: {each.obstacle}" for each in unsettled]
    at, first = next((at, each) for at, each in enumerate(surveys) if each.recording)
    try:
        recording = _joined([each.recording for each in surveys if each.recording], notes, file)
        if tachometer:
            rate = recording.sample_rate
            found = timed(tachometer, file.contents, file.axes, wanted[at], rate, hints.pulses)
            recording = replace(recording, tachometer=found)
    except InputError as error:
        return replace(first, recording=None, obstacle=str(error))
    return replace(first, recording=recording)


def _choose(
    channels: Sequence[Series], hints: Hints, tachometer: Series | None, together: bool
) -> tuple[Sequence[Series], list[str]]:
    """The channels to read, and a note if the user has not said to leave out the others."""
    rest = [one for one in channels if not tachometer or one.values is not tachometer.values]
    if not rest:
        raise InputError("has no channel beside its tachometer. Export the vibration as well.")
    wanted = chosen(channels, hints.channels) if hints.channels else vibration_channels(rest)
    if tachometer and any(one.values is tachometer.values for one in wanted):
        raise InputError(f"its channel {tachometer.name} cannot be the tachometer too. Check both.")
    if len(wanted) > 1 and hints.channels and not together:
        raise InputError(f"has {len(wanted)} channels chosen, and this takes one. Give one.")
    if not wanted or (len(wanted) > 1 and not together):
        raise InputError(f"has {len(channels)} channels. {how_to_choose(channels)}")
    others = [one for one in rest if all(one is not each for each in wanted)]
    if hints.channels or not others:
        return wanted, []
    kept = f"channel {wanted[0].name}" if len(wanted) == 1 else f"channels {listed(wanted)}"
    return wanted, [f"chose the {kept} over {listed(others)} (constant, or not vibration)"]


def _survey_channel(file: _File, channel: Series, entry: Entry, among_others: bool) -> Survey:
    contents, hints = file.contents, entry.hints
    names, signal = tuple(one.name for one in file.channels), _as_float(channel.values)
    try:
        times = time_axis(file.axes, channel, contents.series)
    except InputError as error:
        if not among_others:
            raise
        return Survey(names, channel.name, obstacle=str(error))
    rate = find_sample_rate(contents, channel, times, hints.sample_rate)
    if rate.value is None:
        obstacle = f"{rate.doubt}. Give the rate in Hz with --sample_rate or in a manifest."
        return Survey(names, channel.name, signal, obstacle=obstacle)
    speed, units = find_rpm(contents, channel, hints), find_units(contents, channel, hints)
    start = find_start(contents, channel, times)
    recording = Recording(
        signal,
        float(rate.value),
        label=entry.label,
        rpm=speed.value,
        name=str(entry.path),
        specimen=entry.specimen,
        notes=(*entry.notes, *contents.notes, *rate.notes, *speed.notes, *units.notes),
        problems=rate.problems,
        rpm_tolerance=None if hints.rpm_range else hints.rpm_tolerance,
        rpm_range=hints.rpm_range,
        channel=channel.name,
        unit=units.unit,
        sensitivity=units.sensitivity,
        machine_class=hints.machine_class,
        machine=entry.machine or None,
        time=entry.time or (start.isoformat() if start else None),
    ).with_bearings(hints.bearings)
    return Survey(names, channel.name, signal, recording)


def _joined(recordings: Sequence[Recording], notes: Sequence[str], file: _File) -> Recording:
    speeds = sorted(each.rpm for each in recordings if each.rpm is not None)
    if speeds and not math.isclose(speeds[0], speeds[-1], rel_tol=SAME_SPEED):
        raise InputError(
            f"holds channels at {speeds[0]:g} and at {speeds[-1]:g} rpm, so they are not of one "
            f"recording. {how_to_choose(file.channels)}"
        )
    noted = [replace(each, notes=(*notes, *each.notes)) for each in recordings]
    return noted[0].with_channels(noted)


def _as_float(values: np.ndarray) -> np.ndarray:
    """float32 only where it is exact, so a small signal on a large offset keeps its digits."""
    return np.ascontiguousarray(values, dtype=np.result_type(values.dtype, np.float32).name)
