"""From a file, or from a finding of `diagnose`, to a reading."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import load_together
from bearing_jax.data.names import is_healthy
from bearing_jax.data.recording import UNCERTAIN, UNUSABLE, Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.combs import Cause
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.levels import with_levels
from bearing_jax.diagnosis.overview import Overview, overview
from bearing_jax.diagnosis.reasons import NO_SIGNAL, Why, because
from bearing_jax.diagnosis.severity import is_signal
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.diagnosis.words import next_step, sentence
from bearing_jax.dsp.levels import is_white, octave_levels, power_spectrum
from bearing_jax.dsp.profile import Lifeless, profile
from bearing_jax.dsp.quality import assess
from bearing_jax.errors import InputError
from bearing_jax.monitoring.reading import ANY_IMPACTS, Levels, Reading, Vitals
from bearing_jax.monitoring.workers import shared_map

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

Draw = Callable[[Finding, Reading, Overview | None], bytes]
_WORTH_PROCESSES = 100
"""Recordings. Fewer take less time than the processes need to start."""
_KEPT_NOTES = (Why.NOTE, Why.CHANNEL_LEFT_OUT)
_OWN_FAULTS_STEP = "Confirm it with a second recording, and plan an inspection."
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
        reason, advice = f"its file cannot be read: {reason}", next_step(because(Why.UNREADABLE))
        return Measured(Reading(UNUSABLE, reason, advice, is_unread=True))
    finding = with_levels(judge(job.model, recording))
    samples = hashlib.sha256(np.ascontiguousarray(recording.signal).data).digest()[:12]
    reading = reading_of(finding, bool(job.entry.hints.channels))
    charts = job.draw(finding, reading, overview(finding)) if job.draw else None
    return Measured(reading, samples, recording.time, charts)


def measure_all(jobs: Iterable[Job]) -> Iterator[Measured]:
    """In order. Many are shared among processes, since threads would wait for one another."""
    listed = list(jobs)
    if len(listed) < _WORTH_PROCESSES or listed[0].model:  # JAX uses the cores itself.
        return map(measure, listed)
    return shared_map(measure, listed)


def reading_of(finding: Finding, has_chosen_channels: bool = False) -> Reading:
    verdict, recording = finding.verdict, finding.recording
    name, reason = verdict.verdict, sentence(finding.reasons[0])
    is_clean = is_healthy(name)
    fault = None if is_clean or name in (UNCERTAIN, UNUSABLE) else name
    steps = filter(None, map(next_step, finding.reasons))
    advice = next(steps, _OWN_FAULTS_STEP if fault else "")
    if recording is None:
        return Reading(name, reason, advice)
    levels = [_levels(each) for each in recording.channels if _is_live(each, finding)]
    asked = [each.channel or "" for each in recording.channels] if has_chosen_channels else None
    depths, suspects = _impacts(finding)
    return Reading(
        verdict=name,
        reason=reason,
        advice=advice,
        fault=fault,
        is_clean=is_clean,
        suspects=suspects,
        vitals=Vitals(levels, verdict.rpm or recording.rpm, depths, asked),
        rms=verdict.rms,
        severity=finding.severity,
        bearings=", ".join(each.name for each in recording.bearings),
        notes=[sentence(each) for each in finding.reasons if each.why in _KEPT_NOTES],
    )


def _impacts(finding: Finding) -> tuple[dict[str, float], list[str]]:
    """The depths of the faults' lines and of other impacts, and the faults that are suspected."""
    measured, explained = finding.measurement, finding.explanation
    if measured is None or explained is None:
        return {}, []
    # At a wrong speed, a fault's place holds other lines.
    has_speed = not (measured.speed.is_guess or measured.speed.rival)
    depths = explained.strengths if has_speed else {}
    others = [
        each.depth
        for each in explained.families
        if each.is_impacts and (each.cause is not Cause.MAINS or not has_speed)
    ]
    suspects = [
        str(each.fault)
        for each in explained.candidates
        if has_speed and each.expected and each.probability > limits.SUSPECTED
    ]
    return depths | {ANY_IMPACTS: max(others, default=0.0)}, suspects


def _is_live(channel: Recording, finding: Finding) -> bool:
    signal, rate = channel.signal, channel.sample_rate
    why, measurement = finding.reasons[0].why, finding.measurement
    measured = measurement.channels if measurement else ()
    if seen := next((each.profile for each in measured if each.name == channel.channel), None):
        lifeless = None if finding.verdict.faults else seen.lifeless
    elif (
        why is Why.DEAD
        or channel.problems
        or not is_signal(signal, rate)
        or assess(signal, rate).problems
    ):
        return False
    else:
        lifeless = (
            Lifeless.NOISE if why in NO_SIGNAL else profile(signal, rate, channel.rpm).lifeless
        )
    if lifeless not in (Lifeless.NOISE, Lifeless.HUM):
        return True
    # A few revolutions resolve no lines, so their lack proves nothing unless the noise is white.
    is_brief = len(signal) < _RESOLVES_LINES_SECONDS * rate
    return is_brief and not is_white(power_spectrum(signal, rate))


def _levels(channel: Recording) -> Levels:
    bands = octave_levels(power_spectrum(channel.signal, channel.sample_rate))
    calibration = channel.calibration
    return Levels(channel.channel or "", bands.round(2).tolist(), channel.sample_rate, calibration)
