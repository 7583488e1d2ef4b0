"""A transfer task: the problem that a method is given, and the windows held out to score it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bearing_jax.config import DataConfig
from bearing_jax.data.channel_order import channel_names, in_order, misfit, samples_of
from bearing_jax.data.preprocessing import Preprocessing, choose_preprocessing
from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.data.screening import screen
from bearing_jax.data.windows import Windows, cut_windows
from bearing_jax.errors import InputError

MAX_SAMPLES = 2**30
"""Of all recordings together, at the network's rate: a day at 12 kHz, and 4 GB on the device."""
_HOW_TO_LABEL = "give a manifest with a label column, or a folder with one subfolder per class"
_NOISY_HALVES = {
    # Whether the training and the held-out half get noise: of the source, then of the target.
    "all": ((True, True), (True, True)),
    "target": ((False, False), (True, True)),
    "test": ((False, True), (False, True)),
}


@dataclass(frozen=True, eq=False)
class Domain:
    train: Windows
    test: Windows
    recordings: tuple[dict[str, Any], ...]
    """The name, label, rate, hash and domain of the recording behind each piece."""
    originals: tuple[Recording, ...] = ()
    """The training part of each as it was recorded: its first channel, without its label."""
    has_added_noise: bool = False
    """In the windows that train. The originals never have it."""

    def labelled_originals(self) -> list[Recording]:
        pairs = zip(self.originals, self.recordings, strict=True)
        return [replace(each, label=known["label"]) for each, known in pairs if known["label"]]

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
    simulated: bool = False


def build_task(
    source: Sequence[Recording] | None,
    target: Sequence[Recording],
    config: DataConfig,
    saved: Preprocessing | None = None,
    domains: Sequence[int] = (),
) -> Task:
    """Checks the recordings, splits each in time, and only then resamples and cuts windows.

    Fine-tuning may have no source, and passes the preprocessing of any model that it goes on from.
    `domains` numbers the domain of each source recording, if there are several.
    """
    if source is None and not target:
        raise InputError("With no source, a run learns from its target alone. Give --target.")
    needs_source, source = source is not None, source or []
    first_names = map(channel_names, [*source, *target])
    channels = saved.channels if saved else next(first_names, ())
    source, target = ([in_order(each, channels) for each in domain] for domain in (source, target))
    everything = [*source, *target]
    notes = _screened(everything, channels)
    classes = _classes(source) if needs_source else ()
    shaping = source if source and config.shaped_by == "source" else everything
    preprocessing = saved or choose_preprocessing(config, shaping)
    _check_lengths(everything, preprocessing, is_saved=saved is not None)
    notes += [
        f"{each.name} is too short to hold out a window, so all of it trains and none is scored."
        for each in everything
        if config.test_fraction
        and _boundary(each, preprocessing, config.test_fraction) == len(each.signal)
    ]
    noisy = _NOISY_HALVES[config.noise_in]
    first = _split(source, domains, preprocessing, config, noisy[0])
    second = _split(target, (), preprocessing, config, noisy[1])
    hashes = {each["sha256"] for each in first.recordings}
    if repeated := sum(each["sha256"] in hashes for each in second.recordings):
        notes.append(
            f"{repeated} of the target's recordings are also in the source, with their labels, "
            "so their score does not measure transfer."
        )
    shared = (bool(repeated) or _shares_specimens(source, target)) if source else None
    return Task(classes, preprocessing, first, second, shared, tuple(notes))


def _screened(recordings: Sequence[Recording], channels: Sequence[str]) -> list[str]:
    """The warnings about them. One error names all that cannot be trained on."""
    findings = [(each, screen(channel)) for each in recordings for channel in each.channels]
    _refuse(
        [(each, problem) for each, found in findings for problem in found.problems]
        + [(each, problem) for each in recordings if (problem := misfit(each, channels))]
    )
    notes = [f"{each.name}: {warning}" for each, found in findings for warning in found.warnings]
    return list(dict.fromkeys(notes))  # Each channel repeats its file's.


def _check_lengths(
    recordings: Sequence[Recording], preprocessing: Preprocessing, is_saved: bool
) -> None:
    """Each must fill a window, and all must fit on a device."""
    remedy = "shorten --config.data.window"
    if any(each.sample_rate < preprocessing.sample_rate for each in recordings):
        remedy = "lower --config.data.sample_rate"
    remedy = "start from another run" if is_saved else remedy
    _refuse(
        [
            (each, f"{shortfall}; leave it out, or {remedy}")
            for each in recordings
            if (shortfall := preprocessing.shortfall(len(each.signal), each.sample_rate))
        ]
    )
    seconds = sum(len(e.signal) / e.sample_rate * len(e.channels) for e in recordings)
    if seconds * preprocessing.sample_rate > MAX_SAMPLES:
        raise InputError(
            f"The recordings last {seconds / 3600:.1f} h in all; a run takes at most "
            f"{MAX_SAMPLES / preprocessing.sample_rate / 3600:.1f} h. Use fewer of them."
        )


def _refuse(problems: Sequence[tuple[Recording, str]]) -> None:
    if problems:
        lines = [f"  {recording.name}: {problem}" for recording, problem in problems]
        raise InputError("\n".join(["Cannot train on these recordings:", *lines]))


def _classes(source: Sequence[Recording]) -> tuple[str, ...]:
    _refuse(
        [
            (each, f"a source recording needs a label; {_HOW_TO_LABEL}")
            for each in source
            if not each.label
        ]
    )
    classes = tuple(sorted({str(each.label) for each in source}))
    check_classes(classes, "source")
    return classes


def check_classes(classes: Sequence[str], domain: str) -> None:
    if taken := sorted({UNCERTAIN, UNUSABLE}.intersection(classes)):
        raise InputError(f"The class name {taken[0]!r} is also a verdict. Rename that class.")
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labelled recordings"
        raise InputError(
            f"The {domain} has {found}. Training needs at least two classes; {_HOW_TO_LABEL}."
        )


def _boundary(recording: Recording, preprocessing: Preprocessing, test_fraction: float) -> int:
    samples = len(recording.signal)
    boundary = round(samples * (1 - test_fraction))
    shorter = min(boundary, samples - boundary)
    return samples if preprocessing.shortfall(shorter, recording.sample_rate) else boundary


def _split(
    recordings: Sequence[Recording],
    domains: Sequence[int],
    preprocessing: Preprocessing,
    config: DataConfig,
    noisy: tuple[bool, bool],
) -> Domain:
    split = []
    for each, domain in zip(recordings, domains or [0] * len(recordings), strict=True):
        boundary = _boundary(each, preprocessing, config.test_fraction)
        halves = np.split(samples_of(each), [boundary])
        running, digests, pieces = hashlib.sha256(), [], []
        for half, gets_noise in zip(halves, noisy, strict=True):
            running.update(np.ascontiguousarray(half, "<f8").data)
            digests.append(running.hexdigest())
            piece = preprocessing.apply(half, each.sample_rate) if len(half) else half.astype("f4")
            if gets_noise and config.snr_db is not None and len(piece):
                piece = _with_noise(piece, config.snr_db, seed=int(digests[-1], 16))
            pieces.append(piece)
        described = {
            "name": each.name,
            "label": each.label,
            "sample_rate": float(each.sample_rate),
            "sha256": digests[1],
            "domain": domain,
        }
        original = replace(each, signal=each.signal[:boundary], label=None, other_channels=())
        split.append((digests[0], pieces, described, original))
    # Ordered by what trains, since the order of files in class folders follows their labels.
    split.sort(key=lambda parts: parts[0])
    train, test = (
        cut_windows([parts[1][half] for parts in split], preprocessing.window, preprocessing.hop)
        for half in range(2)
    )
    known, originals = tuple(parts[2] for parts in split), tuple(parts[3] for parts in split)
    return Domain(train, test, known, originals, noisy[0] and config.snr_db is not None)


def _with_noise(signal: np.ndarray, snr_db: float, seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).standard_normal(signal.shape, np.float32)
    return signal + noise * np.float32(signal.std(0) * 10 ** (-snr_db / 20))


def _shares_specimens(source: Sequence[Recording], target: Sequence[Recording]) -> bool | None:
    def geometries(domain: Sequence[Recording], name: str | None) -> set[Any]:
        return {each.orders for each in domain if each.specimen == name}

    first, second = ({each.specimen for each in domain} for domain in (source, target))
    for name in (first & second) - {None}:
        # One name on bearings of different geometry is a coincidence.
        ours, theirs = geometries(source, name), geometries(target, name)
        if ours & theirs or None in ours | theirs:
            return True
    return None if None in first | second or not target else False
