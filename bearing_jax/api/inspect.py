"""`inspect`: what the program sees in a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from bearing_jax.api.outputs import gather_with_paths, output_path
from bearing_jax.data.entry import Hints
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import (
    Inputs,
    PathLike,
    as_path,
    make_hints,
    read_each,
)
from bearing_jax.data.inspection import Inspection, by_channel, describe, survey_array, survey_file
from bearing_jax.data.recording import Recording
from bearing_jax.errors import InputError
from bearing_jax.files import replacing
from bearing_jax.physics.envelope import plain_spectra

MAX_PLOTTED = 12
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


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
    for name, read in read_each(found, survey_file):
        if isinstance(read, str):
            yield Inspection(name, warnings=[read])
            continue
        whole = survey_array(read, hints) if isinstance(read, Recording) else read
        for seen in by_channel(whole):
            if picture and seen.recording and len(seen.recording.signal) > 1:
                plotted.append(seen.recording)
            yield describe(name, seen)
    if picture:
        _save_plot(*picture, plotted)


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

    figure = signal_figure(
        [(each, plain_spectra(each.signal, each.sample_rate)) for each in recordings]
    )
    with replacing(path) as file:
        figure.savefig(file, format=form)
