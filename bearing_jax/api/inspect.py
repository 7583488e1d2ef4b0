"""`inspect`: what the program sees in a file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from bearing_jax.api.inputs import (
    Inputs,
    PathLike,
    as_path,
    make_hints,
    read_each,
)
from bearing_jax.api.outputs import gather_with_paths, output_path
from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.facts import Facts
from bearing_jax.data.loading import Survey, survey
from bearing_jax.data.recording import Recording
from bearing_jax.data.screening import screen
from bearing_jax.dsp.quality import rms
from bearing_jax.errors import InputError
from bearing_jax.files import replacing

MAX_PLOTTED = 12
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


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


def inspect(
    recordings: Inputs,
    *,
    plot: PathLike | None = None,
    **facts: Unpack[Facts],
) -> list[Inspection]:
    """Reports each recording's channels, rate, length and quality. It needs no model.

    Args:
      recordings: files, manifests, folders, NumPy arrays or `Recording`s; one or many.
      plot: a PNG, SVG or PDF file for each one's waveform, spectrum and envelope spectrum.
      facts: what the files do not say, such as `rpm` and `bearing`, named as their flags are.

    Returns:
      The inspections in order. A file whose channel or rate is unsettled says so in its warnings,
      as does one that cannot be read, if another can be.

    Raises:
      InputError: if a path does not exist, no file can be read, or the plot cannot be made.
    """
    hints = make_hints(**facts)
    return list(inspections(recordings, hints, plot))


def inspections(recordings: Inputs, hints: Hints, plot: PathLike | None) -> Iterator[Inspection]:
    """`inspect`, one at a time. The plot is saved after the last."""
    found, inputs = gather_with_paths(recordings, hints)
    picture = None if plot is None else _plan_plot(as_path(plot), len(found), inputs)
    plotted: list[Recording] = []
    for name, read in read_each(found, _survey_file):
        if isinstance(read, str):
            yield Inspection(name, warnings=[read])
            continue
        whole = _survey_array(read, hints) if isinstance(read, Recording) else read
        for seen in _by_channel(whole):
            if picture and seen.recording and len(seen.recording.signal) > 1:
                plotted.append(seen.recording)
            yield _describe(name, seen)
    if picture:
        _save_plot(*picture, plotted)


def _survey_file(entry: Entry) -> Survey:
    return survey(entry, together=bool(entry.hints.channels))


def _by_channel(seen: Survey) -> list[Survey]:
    if seen.recording is None or not seen.recording.other_channels:
        return [seen]
    return [
        replace(seen, channel=each.channel, signal=each.signal, recording=each)
        for each in seen.recording.channels
    ]


def _survey_array(recording: Recording, hints: Hints) -> Survey:
    signal, names = recording.signal, tuple(each.channel or "0" for each in recording.channels)
    if len(names) > 1 and not hints.channels:
        return Survey(names, obstacle=f"has {len(names)} channels. Choose one with channel.")
    if signal.ndim == 1 and signal.dtype.kind in "fiu":
        return Survey(names, names[0], signal, recording)
    return Survey((), obstacle=screen(recording).problems[0])


def _describe(name: str, seen: Survey) -> Inspection:
    recording, signal = seen.recording, seen.signal
    quality = screen(recording) if recording else None
    with np.errstate(all="ignore"):
        level = rms(signal) if signal is not None and signal.size else math.nan
    return Inspection(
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


def _plan_plot(path: Path, count: int, inputs: list[Path]) -> tuple[Path, str]:
    """Where to write, and in which format."""
    if not _is_picture(path):
        raise InputError(f"{path}: --plot must end in one of {', '.join(_PLOT_SUFFIXES)}.")
    if count > MAX_PLOTTED:
        raise InputError(f"--plot draws up to {MAX_PLOTTED} recordings, not {count}. Name fewer.")
    return output_path(path, "--plot", _is_picture, inputs), path.suffix[1:].lower()


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PLOT_SUFFIXES


def _save_plot(path: Path, form: str, recordings: list[Recording]) -> None:
    if not recordings:
        raise InputError(f"{path}: nothing to plot until --channel and --sample_rate are settled.")
    from bearing_jax.report.signal_figure import signal_figure

    figure = signal_figure(recordings)
    with replacing(path) as file:
        figure.savefig(file, format=form)
