"""The verdicts as CSV, a row for each recording."""

import csv
import io
from collections.abc import Sequence

from bearing_jax.data.sources import VERDICT_COLUMNS
from bearing_jax.physics.kinematics import FAULTS
from bearing_jax.report.summary import Summary
from bearing_jax.report.text import csv_cell


def verdict_table(summaries: Sequence[Summary]) -> str:
    classes = list(dict.fromkeys(name for each in summaries for name in each.verdict.probabilities))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            *VERDICT_COLUMNS,
            *("time", "machine", "channel", "rpm", "rms", "level_change_db"),
            *(f"depth_{fault}" for fault in FAULTS),
            *(f"probability_{name}" for name in classes),
            "reasons",
            *("velocity_mm_s", "zone", "peak_g"),
        ]
    )
    for each in summaries:
        verdict, reading, severity = each.verdict, each.reading, each.reading.severity
        row = [
            *(verdict.path, verdict.verdict, verdict.confidence if verdict.probabilities else None),
            *(
                each.time,
                each.machine,
                each.channel,
                reading.vitals.rpm,
                reading.rms,
                each.level_change,
            ),
            *map(reading.vitals.depths.get, FAULTS),
            *map(verdict.probabilities.get, classes),
            "; ".join(verdict.reasons),
            *((severity.velocity_mm_s, severity.zone, severity.peak_g) if severity else [None] * 3),
        ]
        writer.writerow(map(_cell, row))
    return text.getvalue()


def _cell(value: str | float | None) -> str:
    return csv_cell(value) if isinstance(value, str) else "" if value is None else f"{value:.6g}"
