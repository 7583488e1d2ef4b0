"""From a study's runs to the means of its cells."""

import collections
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from bearing_jax.study_config import MEAN, METRICS

Row = dict[str, Any]


def requiring(metric: str, outcome: Row) -> Row:
    """A run that lacks the study's metric is shown as failed."""
    if "error" in outcome or outcome.get(metric) is not None:
        return outcome
    return {"error": f"It has no {METRICS[metric]} on this task. Choose another Study.metric."}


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


def summarise(
    runs: Sequence[Row], published: Mapping[tuple[str, str], float], metric: str = "accuracy"
) -> list[Row]:
    """A row for each task and method and then, if there are several tasks, each method's mean."""
    grouped = collections.defaultdict(list)
    for run in runs:
        grouped[run["task"], run["method"]].append(run)
    cells = [_cell(*key, group, published.get(key), metric) for key, group in grouped.items()]
    by_method = collections.defaultdict(list)
    for cell in cells:
        by_method[cell["method"]].append(cell)
    if len(cells) == len(by_method):
        return [
            cell | {"published": published.get((MEAN, cell["method"]))}
            if cell["published"] is None
            else cell
            for cell in cells
        ]
    return cells + [_over_tasks(row, published.get((MEAN, m))) for m, row in by_method.items()]


def _cell(task: str, method: str, runs: Sequence[Row], published: float | None, metric: str) -> Row:
    done = [run for run in runs if "error" not in run]
    return {
        "task": task,
        "method": method,
        **_spread([run.get(metric) for run in runs]),
        "accuracies": [run.get("accuracy") for run in runs],
        "balanced_accuracy": _mean([run["balanced_accuracy"] for run in done]),
        # A guess has an accuracy, but its other scores depend on how it guesses.
        "chance": done[0]["chance"] if done and metric.endswith("accuracy") else None,
        "published": published,
        "shares_specimens": done[0]["shares_specimens"] if done else None,
        "simulated": done[0]["simulated"] if done else None,
        # The median leaves out the run that compiled.
        "seconds": statistics.median_low(run["seconds"] for run in done) if done else None,
        "step_bytes": max((run["step_bytes"] or 0 for run in done), default=0) or None,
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
