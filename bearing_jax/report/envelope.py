"""A recording's envelope spectrum, with the places of the faults' lines marked."""

from collections.abc import Iterator
from typing import NamedTuple

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.evidence import Evidence
from bearing_jax.diagnosis.explanation import Explanation, Family
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.report import charts
from bearing_jax.report.charts import Chart, Scale, Tick

LEAST_DEPTH_SHOWN = 0.3
"""So that the faint lines of a healthy bearing do not fill a chart."""

_HARMONICS = 3
"""Of the fastest fault. The others show as many as fit."""
_SIDEBANDS = (-2, -1, 1, 2)
_LINES = {"outer": "BPFO", "inner": "BPFI", "ball": "2 BSF"}
_PLAIN_TOP_ORDER, _PLAIN_TOP_HZ = 20, 500


class DrawnComb(NamedTuple):
    """One fault's lines."""

    fault: str
    line: str
    expected: float | None
    """Its order from the bearing's geometry."""
    measured: float | None
    """None if no such lines are suspected."""
    is_named: bool
    hertz: float
    spacing: str
    """Of its sidebands, in words."""
    depth: float
    harmonics: list[Tick]
    """Empty for one that is only listed, since it is of another bearing."""
    sidebands: list[float]


class Envelope(NamedTuple):
    chart: Chart
    combs: list[DrawnComb]
    shaft_hertz: float | None
    """Without it, the axis is in Hz rather than in orders."""


def draw_envelope(finding: Finding) -> Envelope | None:
    evidence, measured, explained = finding.evidence, finding.measurement, finding.explanation
    if evidence is None or measured is None or explained is None:
        return None
    curves, shaft = (evidence.spectrum, evidence.baseline), evidence.rpm / 60
    if measured.speed.is_guess:
        hertz = evidence.axis * shaft
        x = Scale(0, min(_PLAIN_TOP_HZ, float(hertz[-1])))
        return Envelope(charts.spectrum(x, hertz, *curves, LEAST_DEPTH_SHOWN), [], None)
    marked = list(_marked(evidence, explained))
    top = max((_HARMONICS * each.order + 2.5 for each in marked), default=_PLAIN_TOP_ORDER)
    x = Scale(0, min(top, float(evidence.axis[-1])))
    named = {(each.fault, each.order) for each in finding.verdict.faults}
    listed = [c for c in explained.candidates if (c.fault, c.order) in named and c not in marked]
    combs = [
        _comb(each, evidence, (each.fault, each.order) in named, x if each in marked else None)
        for each in (*marked, *listed)
    ]
    return Envelope(charts.spectrum(x, evidence.axis, *curves, LEAST_DEPTH_SHOWN), combs, shaft)


def _marked(evidence: Evidence, explained: Explanation) -> Iterator[Family]:
    """Each fault of the bearing shown or, without its geometry, each that is suspected."""
    for fault in _LINES:
        for each in explained.candidates:
            is_placed = each.expected or each.probability > limits.SUSPECTED
            if (each.fault, each.bearing) == (fault, evidence.bearing) and is_placed:
                yield each


def _comb(family: Family, evidence: Evidence, is_named: bool, x: Scale | None) -> DrawnComb:
    fault = str(family.fault)
    measured = family.order if family.probability > limits.SUSPECTED else None
    order = measured or family.expected or family.order
    # The shaft carries an inner race's fault through the load zone, and the cage a ball's.
    cage = evidence.orders.ftf if evidence.orders and x else 0
    spacing, words = {
        "outer": (0, "none"),
        "inner": (1, "±1 (shaft)"),
        "ball": (cage, f"±{cage:.2f} (cage)" if cage else "cage"),
    }[fault]
    line = _LINES[fault] if x else f"{_LINES[fault]} of {family.bearing or 'another bearing'}"
    harmonics, sidebands = [], []
    if x:
        counts = range(1, min(int(x.high / order), 2 * _HARMONICS) + 1)
        beside = [count * order + side * spacing for count in counts for side in _SIDEBANDS]
        harmonics = [Tick(x(count * order), str(count)) for count in counts]
        sidebands = [x(at) for at in beside if spacing and 0 < at < x.high]
    hertz = order * evidence.rpm / 60
    return DrawnComb(
        fault,
        line,
        family.expected,
        measured,
        is_named,
        hertz,
        words,
        family.depth,
        harmonics,
        sidebands,
    )
