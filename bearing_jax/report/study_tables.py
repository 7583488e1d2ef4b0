"""A study's results as CSV, Markdown and LaTeX."""

import csv
import io
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from bearing_jax.report.text import csv_cell, latex_text, markdown_text
from bearing_jax.study_config import LABEL_FREE, MEAN, METRICS

Results = Mapping[str, Any]
Table = list[list[str]]
"""Plain text, with the headings first."""

LEVEL = 0.05
"""The chance of any false finding among a family's tests."""
RANKING = (
    "Scores in % that need no target label, with the methods in the order of their mean rank. A "
    "low entropy ranks high, as do a high density and weighted validation. They favour a confident "
    "network even where it is wrong, so the first method may be worse than no adaptation."
)
_SHARED = {True: "yes", False: "no", None: "unknown"}
_RUN_COLUMNS = (
    *("task", "method", "seed", "accuracy", "balanced_accuracy", "macro_f1", "chance", "windows"),
    *("source_accuracy", "labelled_target_windows", "shares_specimens", "simulated", "steps"),
    *("resumed_from_step", "seconds", "scoring_seconds", "step_bytes", "hardware", "folder"),
    *("error", "h_score", *LABEL_FREE),
)


class _Best(str):
    """An entry whose first word, the mean, is set in bold."""


def table_files(results: Results) -> dict[str, str]:
    """The text of each file, by its name."""
    grid, details = overview(results), every_seed(results)
    markdown = [
        f"# {markdown_text(results['name'])}",
        markdown_text(caption(results)),
        markdown_table(grid, 1),
        "## Every seed",
        markdown_table(details, 2),
    ]
    if ranked := ranking(results):
        markdown += ["## Without labels", RANKING, markdown_table(ranked, 2)]
    if results["picks"]:
        markdown.append(markdown_table(picks_table(results), 1))
    markdown += ["## Notes", "\n".join(f"- {markdown_text(note)}" for note in results["notes"])]
    return {
        "summary.csv": _summary_csv(results),
        "runs.csv": _csv(
            _RUN_COLUMNS, ([run.get(name) for name in _RUN_COLUMNS] for run in results["runs"])
        ),
        "table.md": "\n\n".join(markdown) + "\n",
        "table.tex": _latex_float(grid, caption(results)),
        "seeds.tex": _latex(details, 2, "longtable"),
    }


def measure(results: Results) -> str:
    count = len(results["seeds"])
    seeds = f"the mean and standard deviation over {count} seeds" if count > 1 else "one seed"
    return f"{METRICS[results['metric']]} in % on held-out windows at the last epoch: {seeds}."


def caption(results: Results) -> str:
    """Fit for a paper. The runs' notes can hold paths and warnings, and are left out."""
    cells, sentences = results["cells"], [results["description"], measure(results)]
    if any(cell["simulated"] for cell in cells):
        sentences.append("The data are simulated.")
    if any(cell["best"] for cell in cells):
        sentences.append("The best of each task is in bold.")
    if any(cell["p_holm"] is not None for cell in cells):
        sentences.append(f"A star marks p below {LEVEL} {significance(results)}.")
    if any(cell["published"] is not None for cell in cells):
        sentences.append("Published figures are in brackets.")
    return " ".join(filter(None, sentences))


def significance(results: Results) -> str:
    over_seeds = "paired t-test over seeds, or a sign test where all differ alike"
    tests = [over_seeds] if len(results["seeds"]) > 1 else []
    if any(cell["task"] == MEAN for cell in results["cells"]):
        tests.append("Wilcoxon test over tasks for the mean")
    return f"against {results['reference']} ({'; '.join([*tests, 'Holm-corrected'])})"


def overview(results: Results) -> Table:
    """Tasks by methods. The methods go down the page if they outnumber the tasks."""
    tasks = by_task(results["cells"])
    table = [["Task", *results["methods"], "Chance", "Shared bearings"]]
    for cells in tasks:
        known = next((cell for cell in cells if cell["mean"] is not None), cells[0])
        facts = _percent(known["chance"]), _SHARED[known["shares_specimens"]]
        table.append([known["task"], *map(_entry, cells), *facts])
    table = _without_empty_columns(table)
    if len(results["methods"]) <= len(tasks):
        return table
    table[0][0] = "Method"
    return [list(row) for row in zip(*table, strict=True)]


def by_task(cells: Iterable[Results]) -> list[list[Results]]:
    return [list(row) for _, row in itertools.groupby(cells, lambda cell: cell["task"])]


def _entry(cell: Results) -> str:
    text = score_text(cell)
    if cell["p_holm"] is not None and cell["p_holm"] < LEVEL:
        text += " *"
    if cell["published"] is not None:
        text += f" [{_percent(cell['published'])}]"
    return _Best(text) if cell["best"] else text


def every_seed(results: Results) -> Table:
    metric, seeds = METRICS[results["metric"]], ", ".join(map(str, results["seeds"]))
    table = [["Task", "Method", metric, f"Seeds {seeds}", "p", "Published", "s/run", "MB"]]
    table += [
        [
            cell["task"],
            cell["method"],
            score_text(cell),
            ", ".join(_percent(seed) or "failed" for seed in cell["scores"]),
            _number(cell["p_holm"], ".2g"),
            _percent(cell["published"]),
            _number(cell["seconds"], ".1f"),
            _number(cell["step_bytes"] and cell["step_bytes"] / 1e6, ".0f"),
        ]
        for cell in results["cells"]
    ]
    return _without_empty_columns(table)


def ranking(results: Results) -> Table:
    """Empty if there is nothing to rank."""
    table = [["Task", "Method", *LABEL_FREE.values(), "Mean rank"]]
    for cells in by_task(cell for cell in results["cells"] if cell["rank"]):
        for cell in sorted(cells, key=lambda cell: cell["rank"]):
            scores = (_percent(cell[name]) for name in LABEL_FREE)
            table.append([cell["task"], cell["method"], *scores, f"{cell['rank']:.1f}"])
    return _without_empty_columns(table)


def picks_table(results: Results) -> Table:
    rules = LABEL_FREE | {
        "rank": "Their mean rank",
        "reference": f"Always {results['reference']}",
        "random": "A random method",
        "best": "The best method, known from the labels",
    }
    rows = ([rules[rule], _percent(score)] for rule, score in results["picks"].items())
    return [["Choice for each task and seed", METRICS[results["metric"]]], *rows]


def _without_empty_columns(table: Table) -> Table:
    filled = [column for column in zip(*table, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*filled, strict=True)]


def score_text(cell: Results) -> str:
    if cell["mean"] is None:
        return "failed"
    spread = "" if cell["sd"] is None else f" ± {_percent(cell['sd'])}"
    failures = f" ({cell['failed']} failed)" if cell["failed"] else ""
    return _percent(cell["mean"]) + spread + failures


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _percent(fraction: float | None) -> str:
    return _number(fraction and 100 * fraction, ".2f")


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


def _typeset(table: Table, escape: Callable[[str], str], bold: str) -> Table:
    def typeset(entry: str) -> str:
        mean, space, rest = escape(entry).partition(" ")
        return (bold % mean if isinstance(entry, _Best) else mean) + space + rest

    return [[*map(typeset, row)] for row in table]


def markdown_table(table: Table, names: int) -> str:
    """The first `names` columns are aligned left."""
    head, *body = (f"| {' | '.join(row)} |" for row in _typeset(table, markdown_text, "**%s**"))
    return "\n".join([head, "|---" * names + "|--:" * (len(table[0]) - names) + "|", *body])


def _latex(table: Table, names: int, environment: str) -> str:
    head, *body = (" & ".join(row) + r" \\" for row in _typeset(table, latex_text, r"\textbf{%s}"))
    columns = "l" * names + "r" * (len(table[0]) - names)
    lines = [rf"\begin{{{environment}}}{{{columns}}}", r"\toprule", head, r"\midrule"]
    if environment == "longtable":
        lines.append(r"\endhead")
    return "\n".join([*lines, *body, r"\bottomrule", rf"\end{{{environment}}}", ""])


def _latex_float(table: Table, caption: str) -> str:
    """A table that is too wide shrinks to the page, in a document that has loaded graphicx."""
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        _latex(table, 1, "tabular").rstrip() + "}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
