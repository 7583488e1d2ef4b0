"""Writes the page and the CSV table of a diagnosis."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bearing_jax.api.outputs import output_path, require_format
from bearing_jax.data.entry import Found
from bearing_jax.data.inputs import PathLike, as_path
from bearing_jax.data.sources import is_verdict_table
from bearing_jax.diagnosis.overview import overview
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.errors import InputError
from bearing_jax.files import replacing
from bearing_jax.monitoring.measuring import reading_of
from bearing_jax.monitoring.points import histories_of
from bearing_jax.monitoring.reading import Reading
from bearing_jax.report.diagnosis_page import MAX_DRAWN, Histories, diagnosis_page
from bearing_jax.report.drawing import Drawing, draw
from bearing_jax.report.selection import Selection
from bearing_jax.report.summary import Summary
from bearing_jax.report.verdict_table import verdict_table


class Reports(NamedTuple):
    page: Path | None
    table: Path | None
    histories: Histories
    labels: list[tuple[str, str]]
    """Each recording's time and machine."""


def plan_reports(
    report: PathLike | None,
    csv: PathLike | None,
    found: Sequence[Found],
    inputs: Sequence[Path],
) -> Reports:
    """Refuses now what would otherwise fail after the work. None of `inputs` may be replaced."""
    table = None if csv is None else output_path(csv, "--csv", is_verdict_table, inputs)
    page = None if report is None else plan_page(report, inputs)
    if page and page == table:
        raise InputError(f"{report}: --report and --csv name one file. Give each its own.")
    if csv is not None:
        require_format(csv, "--csv", "comma-separated text", [".csv", ".txt"])
    labels = [(each.time or "", each.machine or "") for each in found]
    return Reports(page, table, histories_of(found) if page else {}, labels)


def plan_page(report: PathLike, inputs: Sequence[Path]) -> Path:
    page = output_path(report, "--report", _is_page, inputs)
    if not _is_page(as_path(report)):
        raise InputError(f"{report}: --report must end in .html. A browser prints it to PDF.")
    return page


def write_reports(reports: Reports, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Passes the findings on, and writes after the last."""
    summaries, model = [], ""
    selection = Selection(reports.histories, MAX_DRAWN)
    for index, finding in enumerate(findings):
        reading, model = reading_of(finding), finding.model
        channel = finding.columns.get("channel", "")
        summaries.append(
            Summary(finding.verdict, reading, *reports.labels[index], channel, finding.level_change)
        )
        if reports.page:
            selection.offer(index, summaries[-1], functools.partial(_drawn, finding, reading))
        yield finding
    if reports.table:
        write_text(reports.table, verdict_table(summaries))
    if reports.page:
        page = diagnosis_page(summaries, selection.drawings(), reports.histories, model)
        write_text(reports.page, page)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))  # A file's name may not be Unicode.


def _drawn(finding: Finding, reading: Reading) -> Drawing:
    return draw(finding, reading, overview(finding))


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")
