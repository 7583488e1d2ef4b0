"""Scores a finished run, and writes its result and figure."""

from pathlib import Path
from typing import Any

from bearing_jax.backend import detect
from bearing_jax.data.recording import UNCERTAIN
from bearing_jax.data.task import Task
from bearing_jax.files import replacing, write_json
from bearing_jax.runs.evaluation import Evaluation, evaluate, final_weights
from bearing_jax.runs.features import FEATURES_FOLDER, read_features, thinned
from bearing_jax.runs.fit import Fitted, Job
from bearing_jax.runs.history import read_history, sort_history
from bearing_jax.runs.label_free import label_free_scores
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.record import Record
from bearing_jax.runs.workdir import FIGURE_FILE, RESULT_FILE

_NOTABLE_DISAGREEMENT = 0.1
_EPOCHS_DRAWN = 6


def conclude(
    job: Job, record: Record, chain: list[Phase], fitted: dict[Phase, Fitted], figure: bool
) -> dict[str, Any]:
    """The last phase of `chain` is the run's own. The others of `fitted` are scored beside it."""
    own, task, workdir = chain[-1], job.task, job.workdir
    weights = fitted[own].weights
    domains = {"target": job.on_target(own, weights)}
    if own.classes == task.classes:
        domains["source"] = evaluate(own, final_weights(own, weights, task.source), task.source)
    beside = {
        other.name: job.on_target(other, each.weights)
        for other, each in fitted.items()
        if other is not own and set(other.classes) & set(own.classes)  # Else it would score zero.
    }
    result = _result(job, record, chain, fitted, domains, beside)
    trained = any(each.step_bytes for each in fitted.values())  # A finished run's files are kept.
    if trained:
        sort_history(workdir, [each.name for each in fitted])
    if trained or not (workdir / RESULT_FILE).exists():
        write_json(workdir / RESULT_FILE, result)
    if figure and (trained or not (workdir / FIGURE_FILE).exists()):
        _draw(workdir, result, domains)
    return result


def _result(
    job: Job,
    record: Record,
    chain: list[Phase],
    fitted: dict[Phase, Fitted],
    domains: dict[str, Evaluation],
    beside: dict[str, Evaluation],
) -> dict[str, Any]:
    own, task, method = chain[-1], job.task, chain[-1].program.method
    labelled = [e.sampler.source for e in chain if e.program.method.fine_tunes]
    notes = [*task.notes, *_unknown_classes(task, own)]
    if method.adapts and not record.extras:
        notes += _disagreements(domains["target"], beside)
    return {
        "method": method.name,
        "seed": record.config.seed,
        "simulated": record.simulated,
        "classes": record.classes,
        **{
            name: {key: each for key, each in vars(evaluation.score).items() if each is not None}
            for name, evaluation in (domains | beside).items()
            if evaluation.score
        },
        "label_free": label_free_scores(domains["target"], domains.get("source"), own.classes),
        "has_source": bool(task.source.recordings),
        "shares_specimens": task.shares_specimens,
        "steps": sum(each.sampler.steps for each in chain),
        "resumed_from_step": sum(fitted[each].resumed_from_step for each in chain),
        "epochs": own.sampler.epochs,
        "batch_size": record.config.train.batch_size,
        "window": task.preprocessing.window,
        "sample_rate": task.preprocessing.sample_rate,
        "labelled_target_windows": max((len(e.signal) // e.length for e in labelled), default=0),
        "platform": detect().platform,
        "precision": own.program.mode.precision,
        "seconds": round(sum(each.seconds for each in fitted.values()), 2),
        "scoring_seconds": round(domains["target"].seconds, 3),
        "step_bytes": max(fitted[each].step_bytes for each in chain) or None,
        "notes": notes,
        "workdir": str(job.workdir),
    }


def _draw(workdir: Path, result: dict[str, Any], domains: dict[str, Evaluation]) -> None:
    from bearing_jax.report.run_figure import epochs_figure, run_figure

    history = read_history(workdir)
    points = {name: thinned(each.features, each.labels) for name, each in domains.items()}
    figures = {FIGURE_FILE: run_figure(result, history, points)}
    if by_epoch := read_features(workdir, _EPOCHS_DRAWN):
        figures[f"{FEATURES_FOLDER}/epochs.png"] = epochs_figure(history, by_epoch)
    for name, drawn in figures.items():
        with replacing(workdir / name) as file:
            drawn.savefig(file, format="png", dpi=110)


def _unknown_classes(task: Task, phase: Phase) -> list[str]:
    foreign = sorted({each["label"] for each in task.target.recordings} - {None, *phase.classes})
    counts = "right where they are uncertain" if phase.rejection.can_reject else "wrong"
    note = f"The source has no class {', '.join(foreign)}; those windows count as {counts}."
    return [note] if foreign else []


def _disagreements(main: Evaluation, others: dict[str, Evaluation]) -> list[str]:
    """The one sign of trouble that needs no target labels. To reject a window is no sign."""
    named = main.predicted != UNCERTAIN
    return [
        f"The {name} network disagrees on {share:.0%} of the held-out target windows. Adapting can "
        "invent faults, so diagnose needs further evidence for a name on which they differ."
        for name, other in others.items()
        if len(other.predicted)
        and (share := (named & (other.predicted != main.predicted)).mean()) > _NOTABLE_DISAGREEMENT
    ]
