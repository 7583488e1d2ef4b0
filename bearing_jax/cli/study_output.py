"""The progress and the closing table of `study`."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rich import box
from rich import progress as bars
from rich.table import Column, Table

from bearing_jax.cli.common import console, progress_bars
from bearing_jax.report.study_tables import RANKING, every_seed, measure, ranking, significance
from bearing_jax.report.text import one_line
from bearing_jax.studies.engine import StudyProgress
from bearing_jax.study_config import LABEL_FREE

_SHARED = {True: "shared bearings", False: "no shared bearing", None: "bearings unknown"}


@contextlib.contextmanager
def progress_display() -> Iterator[Callable[[StudyProgress], None]]:
    """A line for each run that ends. A terminal also shows a bar for each run under way."""
    terminal = console(stderr=True)
    display = progress_bars(terminal)
    shown: dict[str, bars.TaskID] = {}

    def bar(name: str, completed: int, total: int) -> None:
        if name not in shown:
            shown[name] = display.add_task(name, total=total, completed=completed, status="")
        display.update(shown[name], completed=completed)

    def show(progress: StudyProgress) -> None:
        finished, runs, name, training, outcome = progress
        name = one_line(name)
        if not name:
            terminal.print(f"{finished} of {runs} runs are finished already.")
            if terminal.is_terminal and finished < runs:
                display.start()
        bar("Runs", finished, runs)
        if training:
            bar(name, training.step, training.steps)
        if outcome:
            if name in shown:
                display.remove_task(shown.pop(name))
            terminal.print(f"[{finished}/{runs}] {name}: {_ending(outcome)}", soft_wrap=True)

    try:
        yield show
    finally:
        if display.live.is_started:
            display.stop()


def _ending(outcome: Mapping[str, Any]) -> str:
    if "error" in outcome:
        return f"failed. {one_line(outcome['error'])}"
    score = "done" if outcome["accuracy"] is None else f"{outcome['accuracy']:.2%}"
    return f"{score} in {outcome['seconds']:.1f} s"


def print_results(results: Mapping[str, Any]) -> None:
    terminal = console()
    if results["metric"] in LABEL_FREE and (ranked := ranking(results)):
        (headings, *rows), legend = ranked, [RANKING]
    else:
        (headings, *rows), legend = every_seed(results), [measure(results)]
    if "p" in headings:
        legend.append(f"p is {significance(results)}.")
    columns = (
        Column(name, justify="left" if index == 0 else "right", overflow="fold")
        for index, name in enumerate(headings[1:])
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    task, cells = None, {(cell["task"], cell["method"]): cell for cell in results["cells"]}
    for row in rows:
        if task != row[0]:
            task, cell = row[0], cells[row[0], row[1]]
            chance = "" if cell["chance"] is None else f"chance {100 * cell['chance']:.2f}"
            table.add_row(one_line(task), chance, _SHARED[cell["shares_specimens"]], style="bold")
        table.add_row(f"  {one_line(row[1])}", *row[2:])
    terminal.print(table)
    call = results["this_call"]
    memory = f", {call['peak_host_bytes'] / 1e9:.1f} GB"
    lines = ["", *legend, *results["notes"]]
    if results["superseded"]:
        lines.append(
            f"{results['superseded']} of these runs also have a version with other settings, code "
            "or data in the workdir. Those are kept, and are not in this table."
        )
    lines.append(
        f"Trained {call['trained']} of {len(results['runs'])} runs, up to {call['at_once']} at "
        f"once ({call['seconds']:.1f} s{memory}). The tables are in {results['workdir']}."
    )
    terminal.print("\n".join(map(one_line, lines)), soft_wrap=True)
