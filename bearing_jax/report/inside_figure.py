"""What the papers argue from: attention over a window, and IARSN's slopes and thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from bearing_jax.errors import InputError
from bearing_jax.report.text import one_line

MAX_DRAWN = 24
_LONGEST_TITLE = 32
_HEADROOM = 1.5
"""For the legend, on a logarithmic axis."""


@dataclass(frozen=True, eq=False)
class Inside:
    """One window of a recording, and what a network's layers made of it."""

    name: str
    label: str | None
    predicted: str
    """The network's class for this window alone. It is no verdict."""
    window: np.ndarray
    """As the network saw it: a standardised waveform, or a spectrum."""
    axis: np.ndarray
    unit: str
    """Of the axis: "s" from the recording's start, or "Hz"."""
    values: dict[str, np.ndarray]


@matplotlib.rc_context({"text.parse_math": False})  # The names are the user's text.
def attention_figure(seen: Sequence[Inside]) -> Figure:
    """A row for each window, and under it the attention that each place receives in each layer."""
    layers = [name.removesuffix(".attention") for name in _named(seen, "attention")]
    figure = Figure(figsize=(10, (1.3 + 1.1 * len(layers)) * len(seen)), layout="constrained")
    rows = figure.subfigures(len(seen), squeeze=False)[:, 0]
    for row, each, title in zip(rows, seen, _titles(seen), strict=True):
        top, *below = row.subplots(1 + len(layers), sharex=True)
        top.plot(each.axis, each.window, color="0.25", linewidth=0.5)
        top.set(title=f"{title}: the network says {one_line(each.predicted)}")
        top.set(ylabel="Input", xlim=each.axis[[0, -1]])
        for index, (axes, layer) in enumerate(zip(below, layers, strict=True)):
            received = np.atleast_2d(each.values[f"{layer}.attention"]).sum(0)
            edges = np.linspace(each.axis[0], each.axis[-1], len(received) + 1)
            axes.stairs(received, edges, fill=True, color=f"C{index}", label=_layer(each, layer))
            axes.axhline(1, color="black", linestyle=":", linewidth=0.8)
            axes.set_yscale("symlog", linthresh=1)  # One impact can take nearly all of it.
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set(ylabel="Attention", ylim=(0, 2 * received.max() ** _HEADROOM))
            axes.legend(loc="upper right", fontsize="small", frameon=False, borderpad=0)
        below[-1].set_xlabel("Time (s)" if each.unit == "s" else "Frequency (Hz)")
    return figure


@matplotlib.rc_context({"text.parse_math": False})
def shrinkage_figure(seen: Sequence[Inside]) -> Figure:
    """A panel for each layer's slopes or thresholds: windows by channels."""
    names = _named(seen, "slopes", "thresholds")
    figure = Figure(figsize=(10, (0.7 + 0.22 * len(seen)) * len(names)), layout="constrained")
    for axes, name in zip(figure.subplots(len(names), squeeze=False)[:, 0], names, strict=True):
        highest = 1 if name.endswith("slopes") else None
        grid = [each.values[name].ravel() for each in seen]
        image = axes.imshow(grid, aspect="auto", interpolation="nearest", vmin=0, vmax=highest)
        axes.set_yticks(range(len(seen)), _titles(seen), fontsize="small")
        axes.set_title(name, loc="left", fontsize="medium")
        figure.colorbar(image, pad=0.01, aspect=8)
    axes.set_xlabel("Channel")
    return figure


def _named(seen: Sequence[Inside], *kinds: str) -> list[str]:
    if not 1 <= len(seen) <= MAX_DRAWN:
        raise InputError(f"A figure draws 1 to {MAX_DRAWN} windows, not {len(seen)}.")
    names = [name for kind in kinds for name in seen[0].values if name.endswith(f".{kind}")]
    if not names:
        raise InputError(
            f"This network has no {' or '.join(kinds)}. AttenResNet18 has attention, and IARSN "
            "has slopes and thresholds."
        )
    return names


def _titles(seen: Sequence[Inside]) -> list[str]:
    """Without the folder that they share, which has no place in a paper."""
    shared = set.intersection(*(set(PurePath(each.name).parents) for each in seen))
    folder = max(shared, key=lambda path: len(path.parts), default=None)
    titles = []
    for each in seen:
        name = one_line(str(PurePath(each.name).relative_to(folder)) if folder else each.name)
        name = name if len(name) <= _LONGEST_TITLE else f"…{name[1 - _LONGEST_TITLE :]}"
        titles.append(f"{name} ({one_line(each.label)})" if each.label else name)
    return titles


def _layer(each: Inside, layer: str) -> str:
    """With gamma, since attention that is scaled by nearly nothing explains nothing."""
    gamma = each.values.get(f"{layer}.gain")
    return layer if gamma is None else f"{layer}, gamma {gamma:.2g}"
