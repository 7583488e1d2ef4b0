"""One recording's part of a page: its words, charts and facts."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import severity_words
from bearing_jax.diagnosis.severity import Severity
from bearing_jax.diagnosis.verdict import NORMAL, Evidence, Finding
from bearing_jax.monitoring.reading import Reading
from bearing_jax.monitoring.spectra import Spectra, spectra_of
from bearing_jax.monitoring.verdicts import state_of
from bearing_jax.physics.kinematics import FAULTS
from bearing_jax.report import charts
from bearing_jax.report.charts import Chart, Scale, Tick
from bearing_jax.report.summary import confidence, heading

LEAST_DEPTH_SHOWN = 0.3
"""So that the faint lines of a healthy bearing do not fill a chart."""

_HARMONICS = 3
"""Of the fastest fault. The others show as many as fit."""
_SIDEBANDS = (-2, -1, 1, 2)
_CLOSE_UP_TURNS = 4
_CLOSE_UP_SECONDS = 0.15
_OTHER_STYLES = 6


class Comb(NamedTuple):
    """Where one fault's lines would stand."""

    fault: str
    line: str
    expected: float | None
    measured: float | None
    hertz: float
    spacing: str
    """Of its sidebands, in words."""
    depth: float
    harmonics: list[Tick]
    sidebands: list[float]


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
    envelope: Chart | None
    combs: list[Comb]
    shaft_hertz: float | None
    figures: list[Figure]
    agreement: Chart | None
    votes: list[Vote]


def draw(finding: Finding, reading: Reading) -> Drawing:
    recording, evidence, severity = finding.recording, finding.evidence, reading.severity
    envelope, combs = (
        _order_spectrum(finding, evidence) if evidence and evidence.orders else (None, [])
    )
    votes, agreement = _votes(finding), None
    if recording and votes:
        seconds = len(recording.signal) / recording.sample_rate
        agreement = charts.stacked_shares(finding.windows, [each.style for each in votes], seconds)
    reasons = [each for each in finding.verdict.reasons if each not in finding.notes]
    steps = [reading.advice]
    if severity and severity.is_rough:
        steps = [severity_words.next_step(severity), *([] if reading.is_clean else steps)]
    shown = _shown_channel(finding)
    return Drawing(
        heading=heading(reading),
        tone=state_of(reading).value,
        confidence=confidence(finding.verdict),
        reasons=reasons,
        next_step=" ".join(steps).strip(),
        notes=finding.notes,
        facts=_facts(finding, reading, shown),
        envelope=envelope,
        combs=combs,
        shaft_hertz=evidence.rpm / 60 if evidence else None,
        figures=_figures(shown, reading.vitals.rpm) if shown else [],
        agreement=agreement,
        votes=votes,
    )


def packed_drawing(finding: Finding, reading: Reading) -> bytes:
    return msgspec.msgpack.encode(draw(finding, reading), enc_hook=float)


def unpacked_drawing(packed: bytes | None) -> Drawing | None:
    try:
        return msgspec.msgpack.decode(packed or b"", type=Drawing)
    except msgspec.DecodeError:  # Its file was gone, or another release drew it.
        return None


def _shown_channel(finding: Finding) -> Recording | None:
    """The one behind the verdict. An unusable recording may be any array at all."""
    if (recording := finding.recording) is None:
        return None
    signal, has_rate = recording.signal, 0 < recording.sample_rate < np.inf
    is_signal = has_rate and signal.ndim == 1 and signal.dtype.kind in "fiu" and len(signal) > 1
    return recording if is_signal else None


def _figures(channel: Recording, rpm: float | None) -> list[Figure]:
    signal, rate, unit = channel.signal, channel.sample_rate, channel.unit or "the file's unit"
    spectra = spectra_of(channel)
    figures = _spectrum_figures(spectra, rpm, unit) if spectra else []
    if whole := charts.waveform(signal, rate):
        figures.append(Figure("Waveform", f"In {unit}.", "Seconds", whole))
    samples = max(round(rate * (_CLOSE_UP_TURNS * 60 / rpm if rpm else _CLOSE_UP_SECONDS)), 2)
    start = (len(signal) - samples) // 2
    if start > 0 and (part := charts.waveform(signal[start : start + samples], rate / 1000)):
        figures.append(Figure("Close-up", "From the middle.", "Milliseconds", part))
    return figures


def _spectrum_figures(spectra: Spectra, rpm: float | None, unit: str) -> list[Figure]:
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


def _order_spectrum(finding: Finding, evidence: Evidence) -> tuple[Chart, list[Comb]]:
    orders = evidence.orders
    # The shaft carries an inner race's fault through the load zone, and the cage a ball's.
    lines = {
        "outer": ("BPFO", orders.bpfo, 0.0, "none"),
        "inner": ("BPFI", orders.bpfi, 1.0, "±1 (shaft)"),
        "ball": ("2 BSF", 2 * orders.bsf, orders.ftf, f"±{orders.ftf:.2f} (cage)"),
    }
    fastest = max(order for _, order, _, _ in lines.values())
    x = Scale(0, min(_HARMONICS * fastest + 2.5, float(evidence.axis[-1])))
    combs = []
    for fault, (line, order, spacing, words) in lines.items():
        counts = range(1, min(int(x.high / order), 2 * _HARMONICS) + 1)
        beside = [count * order + side * spacing for count in counts for side in _SIDEBANDS]
        harmonics = [Tick(x(count * order), str(count)) for count in counts]
        sidebands = [x(at) for at in beside if spacing and 0 < at < x.high]
        hertz, depth = order * evidence.rpm / 60, evidence.strengths[fault]
        measured = order if fault == finding.verdict.verdict else None
        combs.append(Comb(fault, line, order, measured, hertz, words, depth, harmonics, sidebands))
    curves = evidence.axis, evidence.spectrum, evidence.baseline
    return charts.spectrum(x, *curves, least_top=LEAST_DEPTH_SHOWN), combs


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
        facts["Speed"] = _speed(recording, evidence.rpm if evidence else None)
    if evidence:
        facts["Envelope band"] = "{:,.0f} to {:,.0f} Hz".format(*evidence.band)
    if finding.level_change is not None:
        facts["Against the baseline"] = f"{finding.level_change:+.1f} dB in the band that rose most"
    if shown and reading.rms is not None:
        facts["RMS"] = f"{reading.rms:.4g} {shown.unit or ''}"
        facts |= _severity_facts(reading.severity)
    return [(name, value) for name, value in facts.items() if value]


def _speed(recording: Recording, used: float | None) -> str:
    stated = "none stated"
    if recording.rpm:
        stated = f"{recording.rpm:g} rpm stated"
    elif recording.rpm_range:
        stated = "{:g} to {:g} rpm stated".format(*recording.rpm_range)
    return f"{used:.0f} rpm used; {stated}" if used else stated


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
