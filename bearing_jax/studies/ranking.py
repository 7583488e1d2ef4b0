"""Ranks a study's methods without labels and, where there are labels, scores that ranking."""

import statistics
from collections.abc import Sequence

from scipy import stats

from bearing_jax.studies.statistics import Row, grouped, oriented
from bearing_jax.study_config import LABEL_FREE


def with_ranks(cells: Sequence[Row]) -> list[Row]:
    """Adds each cell's mean `rank` within its task, by the label-free scores. 1 is the best."""
    ranked = []
    for row in grouped(cells, "task"):
        rivals = [cell for cell in row if not cell["failed"]]
        ranks = _ranks(rivals).get("rank", [])
        by_method = {cell["method"]: rank for cell, rank in zip(rivals, ranks, strict=False)}
        ranked += [cell | {"rank": by_method.get(cell["method"])} for cell in row]
    return ranked


def _ranks(rivals: Sequence[Row]) -> dict[str, list[float]]:
    """By each score that all of them have, and the mean of those as "rank"."""
    ranks = {
        name: stats.rankdata([-oriented(name, each[name]) for each in rivals]).tolist()
        for name in LABEL_FREE
        if len(rivals) > 1 and all(each.get(name) is not None for each in rivals)
    }
    if ranks:
        ranks["rank"] = [statistics.fmean(each) for each in zip(*ranks.values(), strict=True)]
    return ranks


def picks(runs: Sequence[Row], metric: str, reference: str) -> dict[str, float]:
    """The metric of the method that each rule picks, in the mean over tasks and seeds.

    Beside the label-free rules stand the "reference", a "random" method, and the "best".
    """
    if metric in LABEL_FREE:
        return {}
    choices = []
    for rivals in grouped((run for run in runs if "error" not in run), "task", "seed"):
        scores = {run["method"]: run[metric] for run in rivals}
        picked = {
            rule: statistics.fmean(
                run[metric] for run, rank in zip(rivals, ranks, strict=True) if rank == min(ranks)
            )
            for rule, ranks in _ranks(rivals).items()
        }
        if picked and reference in scores:
            random, best = statistics.fmean(scores.values()), max(scores.values())
            choices.append(
                picked | {"reference": scores[reference], "random": random, "best": best}
            )
    rules = [rule for first in choices[:1] for rule in first if all(rule in c for c in choices)]
    return {rule: statistics.fmean(each[rule] for each in choices) for rule in rules}
