"""From a file, or from a finding of `diagnose`, to a reading."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import load_together
from bearing_jax.data.names import is_healthy
from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.levels import with_levels
from bearing_jax.diagnosis.severity import is_signal
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.dsp.levels import is_white, octave_levels, power_spectrum
from bearing_jax.dsp.profile import Lifeless, profile
from bearing_jax.dsp.quality import assess
from bearing_jax.errors import InputError
from bearing_jax.monitoring.reading import Levels, Reading, Vitals

if TYPE_CHECKING:
    from bearing_jax.store.model import Model

Draw = Callable[[Finding, Reading], bytes]
_MOST_WORKERS = 4
_RESOLVES_LINES_SECONDS = 0.5


class Measured(NamedTuple):
    reading: Reading
    samples: bytes = b""
    """Their digest. Empty if the file cannot be read."""
    start: str | None = None
    """As the file states it."""
    charts: bytes | None = None


class Job(NamedTuple):
    entry: Entry
    model: "Model | None"
    draw: Draw | None = None


def measure(job: Job) -> Measured:
    try:
        recording = load_together(job.entry)
    except InputError as error:
        reason = str(error).removeprefix(f"{job.entry.path}: ").rstrip(".")
        return Measured(Reading(UNUSABLE, f"its file cannot be read: {reason}"))
    finding = with_levels(judge(job.model, recording))
    samples = hashlib.sha256(np.ascontiguousarray(recording.signal).data).digest()[:12]
    reading = reading_of(finding, bool(job.entry.hints.channels))
    charts = job.draw(finding, reading) if job.draw else None
    return Measured(reading, samples, recording.time, charts)


def measure_all(jobs: Iterable[Job]) -> Iterator[Measured]:
    """In order, with a few recordings in memory."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pending: deque[Future[Measured]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for job in jobs:
            pending.append(pool.submit(measure, job))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)


def reading_of(finding: Finding, has_chosen_channels: bool = False) -> Reading:
    verdict, recording = finding.verdict, finding.recording
    name, reason = verdict.verdict, verdict.reasons[0]
    if recording is None:
        return Reading(name, reason)
    is_clean = is_healthy(name)
    live = [each for each in recording.channels if _is_live(each)]
    asked = [each.channel or "" for each in recording.channels] if has_chosen_channels else None
    depths = dict(finding.evidence.strengths) if finding.evidence else {}
    return Reading(
        verdict=name,
        reason=reason,
        fault=None if is_clean or name in (UNCERTAIN, UNUSABLE) else name,
        is_clean=is_clean,
        vitals=Vitals(list(map(_levels, live)), recording.rpm, depths, asked),
        rms=verdict.rms,
        severity=finding.severity,
        bearings=", ".join(each.name for each in recording.bearings),
    )


def _is_live(channel: Recording) -> bool:
    if not is_signal(channel.signal, channel.sample_rate):
        return False
    if channel.problems or assess(channel.signal, channel.sample_rate).problems:
        return False
    if profile(channel.signal, channel.sample_rate, channel.rpm).lifeless not in (
        Lifeless.NOISE,
        Lifeless.HUM,
    ):
        return True
    # A few revolutions resolve no lines, so their lack proves nothing unless the noise is white.
    is_brief = len(channel.signal) < _RESOLVES_LINES_SECONDS * channel.sample_rate
    return is_brief and not is_white(power_spectrum(channel.signal, channel.sample_rate))


def _levels(channel: Recording) -> Levels:
    bands = octave_levels(power_spectrum(channel.signal, channel.sample_rate))
    calibration = channel.calibration
    return Levels(channel.channel or "", bands.round(2).tolist(), channel.sample_rate, calibration)
