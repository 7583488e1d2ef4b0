"""Which of a study's methods is best, and whether it differs from the reference by chance."""

import collections
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from bearing_jax.study_config import MEAN

Row = dict[str, Any]

_DECIMALS_SHOWN = 4
_DECIMALS_KEPT = 12
"""Differences that are equal but for rounding must count as ties."""


def oriented(metric: str, score: float) -> float:
    """So that higher is better."""
    return -score if metric == "entropy" else score


def grouped(rows: Iterable[Row], *names: str) -> list[list[Row]]:
    groups = collections.defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in names)].append(row)
    return list(groups.values())


def with_best(cells: Sequence[Row], metric: str) -> list[Row]:
    """Scores that print alike tie. A cell with failed runs is never best: its mean flatters it."""
    marked = []
    for row in grouped(cells, "task"):
        scores = {
            cell["method"]: oriented(metric, round(cell["mean"], _DECIMALS_SHOWN))
            for cell in row
            if not cell["failed"]
        }
        best = {name for name, score in scores.items() if score == max(scores.values())}
        marked += [cell | {"best": len(row) > 1 and cell["method"] in best} for cell in row]
    return marked


def with_tests(cells: Sequence[Row], reference: str) -> list[Row]:
    """Adds each cell's mean `difference` from the reference, its `p`, and `p_holm`.

    A task's seeds are paired by a t-test. They share its data, so the mean over tasks takes one
    difference from each task, in Wilcoxon's signed-rank test. Each kind is corrected as a family.
    """
    others = {cell["task"]: cell["scores"] for cell in cells if cell["method"] == reference}
    tested: list[Row] = [cell | dict.fromkeys(("difference", "p", "p_holm")) for cell in cells]
    compared = [cell for cell in tested if cell["method"] != reference]
    within = [cell for cell in compared if cell["task"] != MEAN]
    across = [cell for cell in compared if cell["task"] == MEAN]
    by_task = collections.defaultdict(list)
    for cell in within:
        pairs = zip(cell["scores"], others[cell["task"]], strict=True)
        if gaps := [ours - theirs for ours, theirs in pairs if None not in (ours, theirs)]:
            cell |= {"difference": float(np.mean(gaps)), "p": _over_seeds(gaps)}
        by_task[cell["method"]].append(cell["difference"])
    for cell in across:
        if None not in (gaps := by_task[cell["method"]]):
            cell |= {"difference": float(np.mean(gaps)), "p": _over_tasks(gaps)}
    for family in (within, across):
        members = [cell for cell in family if cell["p"] is not None]
        for cell, corrected in zip(members, holm([each["p"] for each in members]), strict=True):
            cell["p_holm"] = corrected
    return tested


def _over_seeds(differences: Sequence[float]) -> float | None:
    gaps = np.round(differences, _DECIMALS_KEPT)
    if len(gaps) < 2:
        return None
    if not gaps.any():
        return 1.0
    if not np.ptp(gaps):  # With no spread, a t-test would be certain after two seeds.
        return float(stats.binomtest(0, len(gaps)).pvalue)
    return float(stats.ttest_1samp(gaps, 0).pvalue)


def _over_tasks(differences: Sequence[float]) -> float:
    gaps = np.round(differences, _DECIMALS_KEPT)
    return float(stats.wilcoxon(gaps[gaps != 0]).pvalue) if gaps.any() else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which holds however the tests depend on each other."""
    order = np.argsort(p_values)
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
