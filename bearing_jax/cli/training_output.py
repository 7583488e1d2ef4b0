"""The progress bar and the closing table of `train`."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rich.progress import TaskID
from rich.table import Table

from bearing_jax.cli.common import console, progress_bars
from bearing_jax.report.text import one_line
from bearing_jax.runs.fit import Progress

_SPECIMENS = {
    True: "Source and target share physical bearings, so this says little about other bearings.",
    False: "Source and target share no physical bearing.",
    None: "Whether source and target share bearings is unknown; a specimen column would tell.",
}


@contextlib.contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """A bar per network on a terminal. A log file gets a line for each tenth of the run instead."""
    terminal = console(stderr=True)
    display = progress_bars(terminal)
    tasks: dict[str, TaskID] = {}
    tenths: dict[str, int] = {}

    def show(progress: Progress) -> None:
        name, step, steps, loss = progress
        status = "starting" if loss is None else f"loss {loss:.4g}"
        if terminal.is_terminal:
            if name not in tasks:
                tasks[name] = display.add_task(name, total=steps, completed=step, status=status)
                display.start()
            display.update(tasks[name], completed=step, status=status)
        elif tenths.get(name) != 10 * step // steps:
            tenths[name] = 10 * step // steps
            terminal.print(f"{name}: step {step} of {steps}, {status}")

    try:
        yield show
    finally:
        if tasks:
            display.stop()


def print_result(result: Mapping[str, Any]) -> None:
    terminal, method = console(), result["method"]
    columns = {
        "source": f"Source\n{method}",
        "source_only": "Target\nsource_only",
        "target": f"Target\n{method}",
    }
    scores = {title: result[key] for key, title in columns.items() if key in result}
    if scores:
        terminal.print(_table(scores))
    lines = list(result["notes"])
    if result["simulated"]:
        lines.append("The data are simulated. Give --source and --target to use your own.")
    if "target" in result and result["has_source"]:
        lines.append(_SPECIMENS[result["shares_specimens"]])
    if "target" not in result and result["label_free"]:
        lines.append("There is no target score, since no held-out target window has a label.")
    if "target" in result and result["labelled_target_windows"]:
        lines.append("Training saw the scored recordings' labels, so new ones may score lower.")
    if result["resumed_from_step"]:
        lines.append(f"Resumed from step {result['resumed_from_step']} of {result['steps']}.")
    lines.append(f"Saved in {result['workdir']}; pass that folder to diagnose as --model.")
    terminal.print("\n".join(map(one_line, lines)), soft_wrap=True)


def _table(scores: Mapping[str, Mapping[str, Any]]) -> Table:
    table = Table("Held-out windows,\nlast epoch")
    for title in scores:
        table.add_column(title, justify="right")
    for title, key in (
        ("Accuracy", "accuracy"),
        ("Balanced accuracy", "balanced_accuracy"),
        ("Macro-F1", "macro_f1"),
        ("Chance", "chance"),
    ):
        table.add_row(title, *(f"{score[key]:.2%}" for score in scores.values()))
    if any("h_score" in score for score in scores.values()):
        h_scores = (score.get("h_score") for score in scores.values())
        table.add_row("H-score", *("" if h is None else f"{h:.2%}" for h in h_scores))
    table.add_row("Windows", *(str(score["windows"]) for score in scores.values()))
    table.add_section()
    for name in sorted({name for score in scores.values() for name in score["recall"]}):
        recalls = (score["recall"].get(name) for score in scores.values())
        table.add_row(f"Recall: {name}", *("" if r is None else f"{r:.2%}" for r in recalls))
    return table
