"""One recording's part of a page: its words, charts and facts."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from bearing_jax.data.names import first_few
from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import severity_words
from bearing_jax.diagnosis.overview import Overview, PlottedSpectra
from bearing_jax.diagnosis.severity import Severity
from bearing_jax.diagnosis.verdict import NORMAL, Finding
from bearing_jax.monitoring.reading import Reading
from bearing_jax.monitoring.verdicts import state_of
from bearing_jax.physics.kinematics import FAULTS
from bearing_jax.report import charts
from bearing_jax.report.charts import Chart, Scale, Tick
from bearing_jax.report.envelope import Envelope, draw_envelope
from bearing_jax.report.summary import confidence, heading

_CLOSE_UP_TURNS = 4
_CLOSE_UP_SECONDS = 0.15
_OTHER_STYLES = 6


class Vote(NamedTuple):
    name: str
    style: str
    windows: int
    probability: float


class Figure(NamedTuple):
    title: str
    caption: str
    axis: str
    chart: Chart


@dataclass(frozen=True)
class Drawing:
    heading: str
    tone: str
    confidence: str
    reasons: list[str]
    next_step: str
    notes: tuple[str, ...]
    facts: list[tuple[str, str]]
    envelope: Envelope | None
    figures: list[Figure]
    agreement: Chart | None
    votes: list[Vote]


def draw(finding: Finding, reading: Reading, seen: Overview | None) -> Drawing:
    recording, severity = finding.recording, reading.severity
    votes, agreement = _votes(finding), None
    if recording and votes:
        seconds = len(recording.signal) / recording.sample_rate
        agreement = charts.stacked_shares(finding.windows, [each.style for each in votes], seconds)
    reasons = [each for each in finding.verdict.reasons if each not in finding.notes]
    steps = [reading.advice]
    if severity and severity.is_rough:
        steps = [severity_words.next_step(severity), *([] if reading.is_clean else steps)]
    return Drawing(
        heading=heading(reading),
        tone=state_of(reading).value,
        confidence=confidence(finding.verdict),
        reasons=reasons,
        next_step=" ".join(steps).strip(),
        notes=finding.notes,
        facts=_facts(finding, reading, seen.channel if seen else None),
        envelope=draw_envelope(finding),
        figures=_figures(*seen, reading.vitals.rpm) if seen else [],
        agreement=agreement,
        votes=votes,
    )


def packed_drawing(finding: Finding, reading: Reading, seen: Overview | None) -> bytes:
    return msgspec.msgpack.encode(draw(finding, reading, seen), enc_hook=float)


def unpacked_drawing(packed: bytes | None) -> Drawing | None:
    try:
        return msgspec.msgpack.decode(packed or b"", type=Drawing)
    except msgspec.DecodeError:  # Its file was gone, or another release drew it.
        return None


def _figures(channel: Recording, spectra: PlottedSpectra | None, rpm: float | None) -> list[Figure]:
    signal, rate, unit = channel.signal, channel.sample_rate, channel.unit or "the file's unit"
    figures = _spectrum_figures(spectra, rpm, unit) if spectra else []
    if whole := charts.waveform(signal, rate):
        figures.append(Figure("Waveform", f"In {unit}.", "Seconds", whole))
    samples = max(round(rate * (_CLOSE_UP_TURNS * 60 / rpm if rpm else _CLOSE_UP_SECONDS)), 2)
    start = (len(signal) - samples) // 2
    if start > 0 and (part := charts.waveform(signal[start : start + samples], rate / 1000)):
        figures.append(Figure("Close-up", "From the middle.", "Milliseconds", part))
    return figures


def _spectrum_figures(spectra: PlottedSpectra, rpm: float | None, unit: str) -> list[Figure]:
    low = Scale(0, float(spectra.low_hertz[-1]))
    marks = [Tick(low(k * rpm / 60), f"{k}x") for k in (1, 2) if rpm and k * rpm / 60 < low.high]
    title, unit_shown = (
        ("Velocity spectrum", "mm/s") if spectra.is_velocity else ("Low orders", unit)
    )
    whole = charts.decibels(spectra.hertz, spectra.decibels)
    shaft = charts.spectrum(low, spectra.low_hertz, spectra.low_rms, marks=marks, most_ticks=6)
    return [
        Figure("Spectrum", f"In dB of {unit}.", "Hz", whole),
        Figure(title, f"RMS in {unit_shown}.", "Hz", shaft),
    ]


def _votes(finding: Finding) -> list[Vote]:
    if len(finding.windows) < 2:
        return []
    counts = np.bincount(finding.windows.argmax(1), minlength=len(finding.classes))
    means = finding.windows.mean(0)
    return [
        Vote(name, name if name in (NORMAL, *FAULTS) else f"other{at % _OTHER_STYLES}", int(n), p)
        for at, (name, n, p) in enumerate(zip(finding.classes, counts, means, strict=True))
    ]


def _facts(finding: Finding, reading: Reading, shown: Recording | None) -> list[tuple[str, str]]:
    recording, evidence = finding.recording, finding.evidence
    facts = {"Label given": finding.columns.get("label")}
    if recording and shown:
        others = [
            each.channel or "" for each in recording.channels if each.channel != shown.channel
        ]
        facts["Bearing"] = reading.bearings or "not given"
        also = f" (also judged: {', '.join(others)})" if others else ""
        facts["Channel"] = shown.channel and shown.channel + also
        facts["Length"] = (
            f"{len(shown.signal) / shown.sample_rate:.4g} s at {shown.sample_rate:,.10g} Hz"
        )
        facts["Speed"] = _speed(recording, finding.verdict.rpm)
    if evidence:
        facts["Envelope band"] = "{:,.0f} to {:,.0f} Hz".format(*evidence.band)
    facts["Baseline"] = first_few(finding.baselines)
    if finding.level_change is not None:
        facts["Rise over it"] = f"{finding.level_change:+.1f} dB in the band that rose most"
    if recording and reading.rms is not None:
        of_first = f" on channel {recording.channel}" if recording.other_channels else ""
        facts["RMS"] = f"{reading.rms:.4g} {recording.unit or ''}{of_first}"
        facts |= _severity_facts(reading.severity)
    return [(name, value) for name, value in facts.items() if value]


def _speed(recording: Recording, measured: float | None) -> str:
    stated = "none stated"
    if recording.rpm:
        stated = f"{recording.rpm:g} rpm stated"
    elif recording.rpm_range:
        stated = "{:g} to {:g} rpm stated".format(*recording.rpm_range)
    return f"{measured:.0f} rpm measured; {stated}" if measured else stated


def _severity_facts(severity: Severity | None) -> dict[str, str]:
    if severity is None:
        return {"Velocity": "unknown without --unit (and --sensitivity, for volts)"}
    low, high = severity.band
    zone = f"{severity.zone} for {severity.machine_class or 'the largest machines'}"
    lacking = (
        "the recording does not cover the band"
        if severity.machine_class
        else "it needs --machine_class"
    )
    return {
        "Velocity": f"{severity.velocity_mm_s:.3g} mm/s RMS, {low:.3g} to {high:,.0f} Hz",
        "ISO 20816-3 zone": zone if severity.zone else f"unknown: {lacking}",
        "Peak acceleration": f"{severity.peak_g:.3g} g",
    }
