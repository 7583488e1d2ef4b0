"""Scores a finished run, and writes its result and figure."""

import dataclasses
from pathlib import Path
from typing import Any

from bearing_jax.data.task import Task
from bearing_jax.store.files import replacing, write_json
from bearing_jax.store.history import read_history
from bearing_jax.store.record import Record
from bearing_jax.store.workdir import FIGURE_FILE, RESULT_FILE
from bearing_jax.training.evaluation import Evaluation, evaluate, weights_for
from bearing_jax.training.fit import Fitted
from bearing_jax.training.step import Program

_NOTABLE_DISAGREEMENT = 0.1


def conclude(
    workdir: Path, record: Record, task: Task, fitted: dict[Program, Fitted], figure: bool
) -> dict[str, Any]:
    """The first of the `fitted` networks is the run's own; the others are scored beside it."""
    (program, main), *others = fitted.items()
    source_weights = weights_for(program, main.weights, task.source)
    domains = {
        "target": evaluate(program, main.weights, task.target, task.classes),
        "source": evaluate(program, source_weights, task.source, task.classes),
    }
    beside = {
        other.method.name: evaluate(other, each.weights, task.target, task.classes)
        for other, each in others
    }
    result = {
        "method": program.method.name,
        "seed": record.config["seed"],
        "simulated": record.simulated,
        "classes": record.classes,
        **{
            name: dataclasses.asdict(evaluation.score)
            for name, evaluation in (domains | beside).items()
            if evaluation.score
        },
        "shares_specimens": task.shares_specimens,
        "steps": main.steps,
        "resumed_from_step": main.resumed_from_step,
        "batch_size": record.config["train"]["batch_size"],
        "window": task.preprocessing.window,
        "sample_rate": task.preprocessing.sample_rate,
        "labelled_target_windows": 0,
        "platform": program.backend.platform,
        "precision": program.backend.precision,
        "seconds": round(sum(each.seconds for each in fitted.values()), 2),
        "notes": [*task.notes, *_disagreements(domains["target"], beside)],
        "workdir": str(workdir),
    }
    write_json(workdir / RESULT_FILE, result)
    if figure:
        from bearing_jax.report.run_figure import run_figure

        with replacing(workdir / FIGURE_FILE) as file:
            run_figure(result, read_history(workdir), domains).savefig(file, format="png", dpi=110)
    return result


def _disagreements(main: Evaluation, others: dict[str, Evaluation]) -> list[str]:
    """The one sign of trouble that needs no target labels."""
    return [
        f"The {name} network disagrees on {share:.0%} of the held-out target windows. Where they "
        "differ, diagnose says uncertain. Adapting can invent faults on a mostly healthy target."
        for name, other in others.items()
        if len(other.predicted)
        and (share := (other.predicted != main.predicted).mean()) > _NOTABLE_DISAGREEMENT
    ]
