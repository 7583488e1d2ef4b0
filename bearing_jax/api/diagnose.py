"""`diagnose`: a verdict for each recording."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from bearing_jax.api.outputs import gather_with_paths
from bearing_jax.api.threads import in_threads
from bearing_jax.data.entry import Entry, Found, Hints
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

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

_Task = tuple[tuple[str, Recording | str], Found, Sequence[int]]
"""A name and what was read, the input that it came from, and the places of its own baselines."""
_LONG_SAMPLES = 1 << 23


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
        found = gather(recordings, hints)
        healthy = None if baseline is None else gather(baseline, hints)
        return (each.verdict for each in findings(found, model, healthy))
    from bearing_jax.api.report import plan_reports, write_reports

    found, paths = gather_with_paths(recordings, hints)
    healthy, more = (None, []) if baseline is None else gather_with_paths(baseline, hints)
    reports = plan_reports(report, csv, found, paths + more)
    return (each.verdict for each in write_reports(reports, findings(found, model, healthy)))


def findings(
    found: Sequence[Found],
    model: "PathLike | Model | None",
    baseline: Sequence[Found] | None = None,
) -> Iterator[Finding]:
    """`diagnose` with the evidence, a finding at a time and with few recordings in memory."""
    model = load_model(model) if isinstance(model, str | os.PathLike) else model
    candidates = [] if baseline is None else _vet_baselines(baseline, model)
    pairs = pair_baselines(list(map(_columns, found)), list(map(_columns, baseline or ())))

    def find(task: _Task) -> Finding:
        (name, read), each, own = task
        if isinstance(read, str):
            finding = refusal(model, name, [because(Why.UNREADABLE, text=read)], source=each)
        elif candidates:
            used, notes = choose(read, [candidates[at] for at in own])
            names = tuple(candidates[at].name for at in own if candidates[at].seen in used)
            finding = replace(judge(model, read, used, notes), baselines=names)
        else:
            finding = judge(model, read)
        finding = with_levels(finding)
        return replace(finding, columns=each.columns) if isinstance(each, Entry) else finding

    tasks = zip(read_each(found, load_together), found, pairs, strict=True)
    # A trained model's JAX uses the cores itself.
    yield from map(find, tasks) if model or len(found) == 1 else in_threads(find, tasks, _is_long)


def _is_long(task: _Task) -> bool:
    (_, read), *_ = task
    return not isinstance(read, str) and sum(c.signal.size for c in read.channels) > _LONG_SAMPLES


def _columns(each: Found) -> Mapping[str, str]:
    return each.columns if isinstance(each, Entry) else {}


def _vet_baselines(found: Sequence[Found], model: "Model | None") -> list[Candidate]:
    if not found:
        raise InputError("The baseline names no recording.")
    read = (each if isinstance(each, Recording) else load_together(each) for each in found)
    return [vet(model, each) for each in read]
