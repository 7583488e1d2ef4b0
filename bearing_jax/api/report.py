"""Writes the page and the CSV table of a diagnosis."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bearing_jax.api.inputs import PathLike, as_path
from bearing_jax.api.outputs import output_path, require_format
from bearing_jax.data.entry import Entry
from bearing_jax.data.recording import Recording
from bearing_jax.data.sources import is_verdict_table
from bearing_jax.data.times import positions, time_of
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.errors import InputError
from bearing_jax.report.drawing import draw
from bearing_jax.report.page import MAX_DRAWN, page
from bearing_jax.report.summary import summarise
from bearing_jax.report.verdict_table import verdict_table
from bearing_jax.store.files import replacing


class Reports(NamedTuple):
    page: Path | None
    table: Path | None
    times: list[float | None]
    """For each recording, its place along the page's trend."""


def plan_reports(
    report: PathLike | None,
    csv: PathLike | None,
    found: Sequence[Entry | Recording],
    inputs: Sequence[Path],
) -> Reports:
    """Refuses now what would otherwise fail after the work. None of `inputs` may be replaced."""
    page_path = table_path = None
    times: list[float | None] = []
    if csv is not None:
        table_path = output_path(csv, "--csv", is_verdict_table, inputs)
    if report is not None:
        page_path = output_path(report, "--report", _is_page, inputs)
        if not _is_page(as_path(report)):
            raise InputError(f"{report}: --report must end in .html. A browser prints it to PDF.")
        if page_path == table_path:
            raise InputError(f"{report}: --report and --csv name one file. Give each its own.")
        times = positions([_time_of(each) for each in found])
    if csv is not None:
        require_format(csv, "--csv", "comma-separated text", [".csv", ".txt"])
    return Reports(page_path, table_path, times)


def write_reports(reports: Reports, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Passes the findings on, and writes after the last. Only the worst keep their charts."""
    summaries, model = [], ""
    worst: list[tuple[Any, ...]] = []
    for index, finding in enumerate(findings):
        summaries.append(summarise(finding))
        rank, model = (summaries[-1].badness, -index), finding.model
        if reports.page and (len(worst) < MAX_DRAWN or rank > worst[0][0]):
            keep = heapq.heappush if len(worst) < MAX_DRAWN else heapq.heapreplace
            keep(worst, (rank, index, draw(finding)))
        yield finding
    if reports.table:
        _write(reports.table, verdict_table(summaries))
    if reports.page:
        drawings = {index: drawing for _, index, drawing in worst}
        _write(reports.page, page(summaries, drawings, reports.times, model))


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def _time_of(each: Entry | Recording) -> tuple[str, str]:
    return (str(each.path), time_of(each.columns)) if isinstance(each, Entry) else ("", "")


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))  # A file's name may not be Unicode.
