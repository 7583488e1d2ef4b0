"""A transfer task: the problem that a method is given, and the windows held out to score it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearing_jax.config import DataConfig
from bearing_jax.data.preprocessing import Preprocessing, choose_preprocessing
from bearing_jax.data.recording import Recording
from bearing_jax.data.screening import screen
from bearing_jax.data.windows import Windows, cut_windows
from bearing_jax.errors import InputError

MAX_SAMPLES = 2**30
"""Of all recordings together, at the network's rate: a day at 12 kHz, and 4 GB on the device."""


@dataclass(frozen=True, eq=False)
class Domain:
    train: Windows
    test: Windows
    recordings: tuple[dict[str, Any], ...]
    """The name, label, rate and hash of the recording behind each piece."""

    def labels_of(self, windows: Windows) -> np.ndarray:
        """The class name of each window, or "" where its recording has none."""
        return np.array([each["label"] or "" for each in self.recordings], str)[windows.pieces]


@dataclass(frozen=True, eq=False)
class Task:
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    source: Domain
    target: Domain
    """It may be empty."""
    shares_specimens: bool | None
    """Whether one physical bearing is in both domains; None if not all recordings say."""
    notes: tuple[str, ...]


def build_task(
    source: Sequence[Recording], target: Sequence[Recording], config: DataConfig
) -> Task:
    """Checks the recordings, splits each in time, and only then resamples and cuts windows."""
    everything = [*source, *target]
    findings = [(recording, screen(recording)) for recording in everything]
    _refuse([(each, problem) for each, found in findings for problem in found.problems])
    classes = _classes(source)
    preprocessing = choose_preprocessing(config, everything)
    _refuse(
        [
            (each, f"{shortfall}; leave it out, or shorten --config.data.window")
            for each in everything
            if (shortfall := preprocessing.shortfall(len(each.signal), each.sample_rate))
        ]
    )
    seconds = sum(len(each.signal) / each.sample_rate for each in everything)
    if seconds * preprocessing.sample_rate > MAX_SAMPLES:
        raise InputError(
            f"The recordings last {seconds / 3600:.1f} h in all; a run takes at most "
            f"{MAX_SAMPLES / preprocessing.sample_rate / 3600:.1f} h. Use fewer of them."
        )

    notes = [f"{each.name}: {warning}" for each, found in findings for warning in found.warnings]
    notes += [
        f"{each.name} is too short to hold out a window, so all of it trains and none is scored."
        for each in everything
        if config.test_fraction
        and _boundary(each, preprocessing, config.test_fraction) == len(each.signal)
    ]
    if foreign := sorted({each.label for each in target if each.label} - set(classes)):
        notes.append(f"The source has no class {', '.join(foreign)}; those windows count as wrong.")
    domains = (_split(each, preprocessing, config.test_fraction) for each in (source, target))
    return Task(classes, preprocessing, *domains, _shares_specimens(source, target), tuple(notes))


def _refuse(problems: Sequence[tuple[Recording, str]]) -> None:
    if problems:
        lines = [f"  {recording.name}: {problem}" for recording, problem in problems]
        raise InputError("\n".join(["Cannot train on these recordings:", *lines]))


def _classes(source: Sequence[Recording]) -> tuple[str, ...]:
    fix = "give a manifest with a label column, or a folder with one subfolder per class"
    _refuse(
        [(each, f"a source recording needs a label; {fix}") for each in source if not each.label]
    )
    classes = tuple(sorted({str(each.label) for each in source}))
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no recordings"
        raise InputError(f"The source has {found}. Training needs at least two classes; {fix}.")
    return classes


def _boundary(recording: Recording, preprocessing: Preprocessing, test_fraction: float) -> int:
    samples = len(recording.signal)
    boundary = round(samples * (1 - test_fraction))
    shorter = min(boundary, samples - boundary)
    return samples if preprocessing.shortfall(shorter, recording.sample_rate) else boundary


def _split(
    recordings: Sequence[Recording], preprocessing: Preprocessing, test_fraction: float
) -> Domain:
    # Ordered by content, because the order of files in class folders would follow their labels.
    hashed = sorted(((_digest(each), each) for each in recordings), key=lambda pair: pair[0])
    parts: tuple[list[np.ndarray], list[np.ndarray]] = ([], [])
    for _, recording in hashed:
        boundary = _boundary(recording, preprocessing, test_fraction)
        for pieces, raw in zip(parts, np.split(recording.signal, [boundary]), strict=True):
            piece = preprocessing.apply(raw, recording.sample_rate) if len(raw) else raw
            pieces.append(piece.astype(np.float32, copy=False))
    train, test = (cut_windows(each, preprocessing.window, preprocessing.hop) for each in parts)
    described = (
        {"name": each.name, "label": each.label, "sample_rate": each.sample_rate, "sha256": digest}
        for digest, each in hashed
    )
    return Domain(train, test, tuple(described))


def _digest(recording: Recording) -> str:
    return hashlib.sha256(np.ascontiguousarray(recording.signal, "<f8").data).hexdigest()


def _shares_specimens(source: Sequence[Recording], target: Sequence[Recording]) -> bool | None:
    first, second = ({each.specimen for each in domain} for domain in (source, target))
    if (first & second) - {None}:
        return True
    return None if None in first | second or not target else False
