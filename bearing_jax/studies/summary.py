"""From a study's runs to the means of its cells."""

import collections
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from bearing_jax.studies.ranking import picks, with_ranks
from bearing_jax.studies.statistics import Row, grouped, with_best, with_tests
from bearing_jax.study_config import LABEL_FREE, MEAN, METRICS

Published = Mapping[tuple[str, str], float]


def analysed(runs: Sequence[Row], published: Published, metric: str, reference: str) -> Row:
    """All that the tables show. If a task has no labels, entropy takes the metric's place."""
    if metric not in LABEL_FREE and any(map(_is_unlabelled, runs)):
        metric, published = "entropy", {}
    runs = [_requiring(metric, run) for run in runs]
    cells = with_ranks(with_best(_cells(runs, published, metric), metric))
    return {
        "metric": metric,
        "reference": reference,
        "cells": with_tests(cells, reference),
        "picks": picks(runs, metric, reference),
        "runs": runs,
        "failed": sum("error" in run for run in runs),
    }


def _is_unlabelled(run: Row) -> bool:
    return "error" not in run and run["accuracy"] is None


def _requiring(metric: str, run: Row) -> Row:
    """A run that lacks the study's metric is shown as failed."""
    if "error" in run or run.get(metric) is not None:
        return run
    return run | {"error": f"It has no {METRICS[metric]} here. Choose another Study.metric."}


def factored(settings: Mapping[tuple[str, str], Row]) -> Row:
    """The settings that all cells share, and each cell's others, by task and method."""
    first, *others = settings.values()
    shared = {
        path: value
        for path, value in first.items()
        if all(path in each and each[path] == value for each in others)
    }
    cells: dict[str, Row] = collections.defaultdict(dict)
    for (task, method), own in settings.items():
        cells[task][method] = {path: value for path, value in own.items() if path not in shared}
    return {"shared": shared, "cells": dict(cells)}


def _cells(runs: Sequence[Row], published: Published, metric: str) -> list[Row]:
    """A row for each task and method and then, if there are several tasks, each method's mean."""
    cells = [_cell(group, published, metric) for group in grouped(runs, "task", "method")]
    by_method = {row[0]["method"]: row for row in grouped(cells, "method")}
    if len(cells) == len(by_method):
        return [
            cell | {"published": published.get((MEAN, cell["method"]))}
            if cell["published"] is None
            else cell
            for cell in cells
        ]
    return cells + [_over_tasks(row, published.get((MEAN, m))) for m, row in by_method.items()]


def _cell(runs: Sequence[Row], published: Published, metric: str) -> Row:
    task, method = runs[0]["task"], runs[0]["method"]
    done = [run for run in runs if "error" not in run]
    return {
        "task": task,
        "method": method,
        **_spread([run.get(metric) for run in runs]),
        "accuracies": [run.get("accuracy") for run in runs],
        "balanced_accuracy": _mean([run["balanced_accuracy"] for run in done]),
        # A guess has an accuracy, but its other scores depend on how it guesses.
        "chance": done[0]["chance"] if done and metric.endswith("accuracy") else None,
        "published": published.get((task, method)),
        "shares_specimens": done[0]["shares_specimens"] if done else None,
        "simulated": done[0]["simulated"] if done else None,
        # The median leaves out the run that compiled.
        "seconds": statistics.median_low(run["seconds"] for run in done) if done else None,
        "step_bytes": max((run["step_bytes"] or 0 for run in done), default=0) or None,
        **{name: _mean([run.get(name) for run in done]) for name in LABEL_FREE},
    }


def _over_tasks(cells: Sequence[Row], published: float | None) -> Row:
    """A seed that failed on any task is left out, since the others would weigh more."""

    def column(name: str) -> list[Any]:
        return [cell[name] for cell in cells]

    def by_seed(name: str) -> list[float | None]:
        return [_mean(seed) for seed in zip(*column(name), strict=True)]

    shared = set(column("shares_specimens"))
    return {
        "task": MEAN,
        "method": cells[0]["method"],
        **_spread(by_seed("scores")),
        "accuracies": by_seed("accuracies"),
        "balanced_accuracy": _mean(column("balanced_accuracy")),
        "chance": _mean(column("chance")),
        "published": _mean(column("published")) if published is None else published,
        "shares_specimens": True if True in shared else None if None in shared else False,
        "simulated": any(column("simulated")),
        "seconds": _mean(column("seconds")),
        "step_bytes": max(filter(None, column("step_bytes")), default=None),
        **{name: _mean(column(name)) for name in LABEL_FREE},
    }


def _spread(scores: list[float | None]) -> Row:
    scored = [each for each in scores if each is not None]
    return {
        "mean": _mean(scored),
        "sd": statistics.stdev(scored) if len(scored) > 1 else None,
        "failed": len(scores) - len(scored),
        "scores": scores,
    }


def _mean(values: Sequence[Any]) -> float | None:
    return statistics.fmean(values) if values and None not in values else None


def notes_on(runs: Sequence[Row]) -> list[str]:
    """Each note of the runs once, with its tasks unless it holds for all."""
    tasks = dict.fromkeys(run["task"] for run in runs)
    found: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for run in runs:
        for note in run.get("notes", ()):
            found[note][run["task"]] = None
    notes = [
        note if len(where) == len(tasks) else f"{', '.join(where)}: {note}"
        for note, where in found.items()
    ]
    if hardware := sorted({run["hardware"] for run in runs if "error" not in run}):
        notes.append(f"Each run trained on {' or '.join(hardware)}.")
    return notes + [
        f"Failed: {run['task']}, {run['method']}, seed {run['seed']}. {run['error']}"
        for run in runs
        if "error" in run
    ]
