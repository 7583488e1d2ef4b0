"""`diagnose`: a verdict for each recording."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import (
    Inputs,
    PathLike,
    as_path,
    gather,
    make_hints,
    read_each,
)
from bearing_jax.data.loading import load_together
from bearing_jax.data.points import pair_baselines
from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis.judge import judge, refusal
from bearing_jax.diagnosis.levels import with_levels
from bearing_jax.diagnosis.reasons import Why, because
from bearing_jax.diagnosis.verdict import Finding, Verdict
from bearing_jax.diagnosis.vetting import Candidate, choose, vet
from bearing_jax.errors import InputError
from bearing_jax.report.outputs import gather_with_paths

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

Gathered = list[Entry | Recording]


def load_model(workdir: PathLike) -> "Model":
    """Opens a finished run. It reads JSON and arrays, and runs no code from the folder."""
    from bearing_jax.runs.model import read_model

    return read_model(as_path(workdir))


def diagnose(
    recordings: Inputs,
    model: "PathLike | Model | None" = None,
    *,
    baseline: Inputs | None = None,
    report: PathLike | None = None,
    csv: PathLike | None = None,
    **facts: Unpack[Facts],
) -> list[Verdict]:
    """Diagnoses each recording by itself.

    Args:
      recordings: files, manifests, folders, NumPy arrays or `Recording`s; one or many.
      model: a finished run's workdir, or what `load_model` made of it. By default it is the
        bundled model. It does best with the speed and the bearing, and needs neither.
      baseline: healthy recordings from the same sensor on the same machine, in the same unit.
        One that shows a fault, or is the recording itself, is named in the reasons and not used.
      report: an HTML page to write, with the evidence for each verdict.
      csv: a table to write, with a row for each recording.
      facts: what the files do not say, such as `rpm` and `bearing`, named as their flags are.

    Returns:
      The verdicts in order. A file that cannot be read is "unusable", if another can be.

    Raises:
      InputError: if the model does not open, a path does not exist, no file can be read, a
        baseline is unusable, or an output would replace an input.
    """
    hints = make_hints(**facts)
    return list(verdicts(recordings, model, hints, baseline, report, csv))


def verdicts(
    recordings: Inputs,
    model: "PathLike | Model | None",
    hints: Hints,
    baseline: Inputs | None = None,
    report: PathLike | None = None,
    csv: PathLike | None = None,
) -> Iterator[Verdict]:
    """`diagnose`, a verdict at a time. The page and the table are written after the last."""
    if report is None and csv is None:
        return (each.verdict for each in findings(recordings, model, hints, baseline))
    from bearing_jax.api.report import plan_reports, write_reports

    found, paths = gather_with_paths(recordings, hints)
    healthy, more = (None, []) if baseline is None else gather_with_paths(baseline, hints)
    reports = plan_reports(report, csv, found, paths + more)
    return (each.verdict for each in write_reports(reports, findings(found, model, hints, healthy)))


def findings(
    recordings: Inputs | Gathered,
    model: "PathLike | Model | None",
    hints: Hints,
    baseline: Inputs | Gathered | None = None,
) -> Iterator[Finding]:
    """`diagnose` with the evidence, a finding at a time and with one recording in memory."""
    found = _gathered(recordings, hints)
    model = load_model(model) if isinstance(model, str | os.PathLike) else model
    offered = [] if baseline is None else _gathered(baseline, hints)
    candidates = [] if baseline is None else _vet_baselines(offered, model)
    pairs = pair_baselines(list(map(_columns, found)), list(map(_columns, offered)))
    reads = read_each(found, load_together)
    for (name, read), each, own in zip(reads, found, pairs, strict=True):
        if isinstance(read, str):
            finding = refusal(model, name, [because(Why.UNREADABLE, text=read)], source=each)
        elif candidates:
            used, notes = choose(read, [candidates[at] for at in own])
            names = tuple(candidates[at].name for at in own if candidates[at].seen in used)
            finding = replace(judge(model, read, used, notes), baselines=names)
        else:
            finding = judge(model, read)
        finding = with_levels(finding)
        yield replace(finding, columns=each.columns) if isinstance(each, Entry) else finding


def _gathered(inputs: Inputs | Gathered, hints: Hints) -> Gathered:
    listed = inputs if isinstance(inputs, list) else []
    done = any(isinstance(each, Entry) for each in listed)
    return listed if done else gather(inputs, hints)  # type: ignore[arg-type]


def _columns(each: Entry | Recording) -> Mapping[str, str]:
    return each.columns if isinstance(each, Entry) else {}


def _vet_baselines(found: Gathered, model: "Model | None") -> list[Candidate]:
    if not found:
        raise InputError("The baseline names no recording.")
    read = (each if isinstance(each, Recording) else load_together(each) for each in found)
    return [vet(model, each) for each in read]
