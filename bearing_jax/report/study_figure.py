"""One figure of a study, with a dot for every seed."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bearing_jax.report.study_tables import by_task
from bearing_jax.report.text import one_line
from bearing_jax.study_config import METRICS

_MAX_INCHES = 60
_MEAN = {"marker": "|", "color": "black", "markersize": 13, "markeredgewidth": 1.5}
_PUBLISHED = {"marker": "D", "color": "black", "markersize": 6, "fillstyle": "none"}


@matplotlib.rc_context({"text.parse_math": False})  # The names are the user's text.
def study_figure(results: Mapping[str, Any]) -> Figure:
    """A labelled line for each cell, so that no number of tasks or methods needs a colour key."""
    groups = by_task(results["cells"])
    lines = len(results["cells"]) + len(groups)
    figure = Figure(figsize=(9, min(1.5 + 0.22 * lines, _MAX_INCHES)), layout="constrained")
    axes = figure.subplots()
    ticks, tasks, top = {}, {}, 0
    for cells in groups:
        bottom = top + len(cells) + 1
        tasks[(top + bottom) / 2] = _label(cells[0]["task"])
        if len(tasks) % 2:
            axes.axhspan(top, bottom, color="0.95", zorder=0)
        for chance in {cell["chance"] for cell in cells} - {None}:
            axes.vlines(100 * chance, top, bottom, color="grey", linestyle=":")
        for index, cell in enumerate(cells):
            y = top + 1 + index
            failures = f" ({cell['failed']} failed)" if cell["failed"] else ""
            ticks[y] = _label(cell["method"]) + failures
            seeds = [100 * each for each in cell["scores"] if each is not None]
            # Equal scores would hide each other on one line.
            offsets = np.linspace(-0.4, 0.4, len(seeds) + 2)[1:-1]
            axes.plot(seeds, y + offsets, "o", color=f"C{index}", markersize=4, alpha=0.8)
            for name, style in (("mean", _MEAN), ("published", _PUBLISHED)):
                if cell[name] is not None:
                    axes.plot(100 * cell[name], y, **style)  # type: ignore[arg-type]
        top = bottom
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize="small")
    if len(groups) > 1:
        axes.secondary_yaxis("right").set_yticks(list(tasks), list(tasks.values()))
    metric = METRICS[results["metric"]]
    axes.set(ylim=(top, 0), xlabel=f"{metric} on held-out windows at the last epoch (%)")
    chances = sorted({100 * cell["chance"] for cell in results["cells"] if cell["chance"]})
    left = _lowest_shown(results["cells"], chances)
    axes.set_xlim(left - 0.03 * (100 - left), 100 + 0.02 * (100 - left))
    axes.grid(axis="x", alpha=0.3)
    is_simulated = any(cell["simulated"] for cell in results["cells"])
    axes.set_title(_label(results["name"]) + (" (simulated data)" if is_simulated else ""))
    keys = {
        "one seed": Line2D([], [], marker="o", markersize=4, linestyle=""),
        "mean": Line2D([], [], linestyle="", **_MEAN),  # type: ignore[arg-type]
    }
    if chances:
        name = f"chance ({', '.join(f'{each:.3g}%' for each in chances)})"
        keys[name] = Line2D([], [], color="grey", linestyle=":")
    if any(cell["published"] is not None for cell in results["cells"]):
        keys["published"] = Line2D([], [], linestyle="", **_PUBLISHED)  # type: ignore[arg-type]
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _lowest_shown(cells: Sequence[Mapping[str, Any]], chances: list[float]) -> float:
    """Chance is left to the legend where showing it would crowd the scores together."""
    scores = (each for cell in cells for each in (*cell["scores"], cell["published"]))
    lowest = min([99, *(100 * each for each in scores if each is not None)])
    return min([lowest, *(each for each in chances if lowest - each < 100 - lowest)])


def _label(name: str) -> str:
    text = one_line(name)
    return text if len(text) <= 40 else f"{text[:39]}…"
