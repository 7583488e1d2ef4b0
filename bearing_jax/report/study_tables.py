"""A study's results as CSV, Markdown and LaTeX."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bearing_jax.report.text import csv_cell, latex_text, markdown_text
from bearing_jax.study_config import METRICS

Results = Mapping[str, Any]
Table = list[list[str]]
"""Plain text, with the headings first."""

_NOTES_IN_CAPTION = 6
_SHARED = {True: "yes", False: "no", None: "unknown"}
_RUN_COLUMNS = (
    *("task", "method", "seed", "accuracy", "balanced_accuracy", "macro_f1", "chance", "windows"),
    *("source_accuracy", "labelled_target_windows", "shares_specimens", "simulated", "steps"),
    *("resumed_from_step", "seconds", "scoring_seconds", "step_bytes", "hardware", "folder"),
    *("error", "h_score"),
)


def table_files(results: Results) -> dict[str, str]:
    """The text of each file, by its name."""
    grid, details = overview(results), every_seed(results)
    markdown = [
        f"# {markdown_text(results['name'])}",
        markdown_text(caption(results)),
        markdown_table(grid, 1),
        "## Every seed",
        markdown_table(details, 2),
        "## Notes",
        "\n".join(f"- {markdown_text(note)}" for note in results["notes"]),
    ]
    # Notes on single recordings or runs are long and can be many, and a float holds one page.
    brief = sorted(results["notes"], key=len)[:_NOTES_IN_CAPTION]
    remarks = [caption(results), *(note for note in results["notes"] if note in brief)]
    remarks += ["See table.md for further notes."] * (len(brief) < len(results["notes"]))
    return {
        "summary.csv": _summary_csv(results),
        "runs.csv": _csv(
            _RUN_COLUMNS, ([run.get(name) for name in _RUN_COLUMNS] for run in results["runs"])
        ),
        "table.md": "\n\n".join(markdown) + "\n",
        "table.tex": _latex_float(grid, " ".join(remarks)),
        "seeds.tex": _latex(details, 2, "longtable"),
    }


def measure(results: Results) -> str:
    return (
        f"{METRICS[results['metric']]} in % on held-out windows at the last epoch: the mean and "
        "standard deviation over seeds."
    )


def caption(results: Results) -> str:
    sentences = [results["description"], measure(results)]
    if any(cell["published"] is not None for cell in results["cells"]):
        sentences.append("Published figures are in brackets.")
    return " ".join(filter(None, sentences))


def overview(results: Results) -> Table:
    """Tasks by methods. The methods go down the page if they outnumber the tasks."""
    tasks: dict[str, list[Results]] = {}
    for cell in results["cells"]:
        tasks.setdefault(cell["task"], []).append(cell)
    table = [["Task", *results["methods"], "Chance", "Shared bearings"]]
    for task, cells in tasks.items():
        known = next((cell for cell in cells if cell["chance"] is not None), cells[0])
        scores = [
            score_text(cell)
            + ("" if cell["published"] is None else f" [{_percent(cell['published'])}]")
            for cell in cells
        ]
        table.append([task, *scores, _percent(known["chance"]), _SHARED[known["shares_specimens"]]])
    columns = [list(column) for column in zip(*table, strict=True) if any(column[1:])]
    if len(results["methods"]) <= len(tasks):
        return [list(row) for row in zip(*columns, strict=True)]
    columns[0][0] = "Method"
    return columns


def every_seed(results: Results) -> Table:
    seeds = ", ".join(map(str, results["seeds"]))
    metric = METRICS[results["metric"]]
    table = [["Task", "Method", metric, f"Seeds {seeds}", "Published", "s/run", "MB"]]
    for cell in results["cells"]:
        each = ", ".join(_percent(seed) or "failed" for seed in cell["scores"])
        seconds = "" if cell["seconds"] is None else f"{cell['seconds']:.1f}"
        memory = "" if cell["step_bytes"] is None else f"{cell['step_bytes'] / 1e6:.0f}"
        published = _percent(cell["published"])
        table.append(
            [cell["task"], cell["method"], score_text(cell), each, published, seconds, memory]
        )
    filled = [column for column in zip(*table, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*filled, strict=True)]


def score_text(cell: Results) -> str:
    if cell["mean"] is None:
        return "failed"
    spread = "" if cell["sd"] is None else f" ± {_percent(cell['sd'])}"
    return _percent(cell["mean"]) + spread + f" ({cell['failed']} failed)" * bool(cell["failed"])


def _percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.2f}"


def _summary_csv(results: Results) -> str:
    names = [name for name in results["cells"][0] if name not in ("scores", "accuracies")]
    rows = ([*(cell[name] for name in names), *cell["scores"]] for cell in results["cells"])
    return _csv([*names, *(f"seed_{seed}" for seed in results["seeds"])], rows)


def _csv(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [csv_cell(each) if isinstance(each, str) else each for each in row]
        for row in [headings, *rows]
    )
    return text.getvalue()


def markdown_table(table: Table, names: int) -> str:
    """The first `names` columns are aligned left."""
    head, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in table)
    return "\n".join([head, "|---" * names + "|--:" * (len(table[0]) - names) + "|", *body])


def _latex(table: Table, names: int, environment: str) -> str:
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in table)
    columns = "l" * names + "r" * (len(table[0]) - names)
    lines = [rf"\begin{{{environment}}}{{{columns}}}", r"\toprule", head, r"\midrule"]
    lines += [r"\endhead"] * (environment == "longtable")
    return "\n".join([*lines, *body, r"\bottomrule", rf"\end{{{environment}}}", ""])


def _latex_float(table: Table, caption: str) -> str:
    opening = "\\begin{table}\n\\centering\n" + rf"\caption{{{latex_text(caption)}}}"
    return f"{opening}\n{_latex(table, 1, 'tabular')}\\end{{table}}\n"
