"""Gathers a study's outcomes, and writes its tables and figure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jax

from bearing_jax.files import replacing, write_json
from bearing_jax.memory import peak_host_bytes
from bearing_jax.report.study_tables import table_files
from bearing_jax.runs.record import library_versions
from bearing_jax.runs.workdir import FIGURE_FILE
from bearing_jax.studies.grid import Grid, settings_of
from bearing_jax.studies.run import Run
from bearing_jax.studies.summary import analysed, factored, notes_on
from bearing_jax.studies.workdir import RESULTS_FILE, Outcome, has_other_version


def conclude_study(
    workdir: Path,
    grid: Grid,
    runs: Sequence[Run],
    outcomes: Mapping[str, Outcome],
    effort: Mapping[str, Any],
    figure: bool,
) -> dict[str, Any]:
    rows = [
        {"task": run.cell.task, "method": run.cell.column, "seed": run.seed, "folder": run.folder}
        | outcomes[run.folder]
        for run in runs
    ]
    analysis = analysed(rows, grid.published, grid.study.metric, grid.reference)
    notes = notes_on(analysis["runs"])
    if grid.overrides:
        changes = ", ".join(f"{path}={value!r}" for path, value in grid.overrides.items())
        notes.insert(0, f"Every run has {changes}, in place of the study's settings.")
    results = {
        "name": grid.study.name,
        "description": grid.study.description,
        "tasks": list(dict.fromkeys(cell.task for cell in grid.cells)),
        "methods": list(dict.fromkeys(cell.column for cell in grid.cells)),
        "seeds": grid.seeds,
        **analysis,
        "superseded": sum(has_other_version(workdir / run.folder) for run in runs),
        "notes": notes,
        "settings": factored(
            {(c.task, c.column): settings_of(c.config, c.method) for c in grid.cells}
        ),
        "overrides": {path: str(value) for path, value in grid.overrides.items()},
        "has_own_data": grid.has_own_data,
        "versions": library_versions(),
        "this_call": {**effort, **_peak_memory()},
        "workdir": str(workdir),
    }
    (workdir / FIGURE_FILE).unlink(missing_ok=True)  # It may show other runs than these tables.
    write_json(workdir / RESULTS_FILE, results)
    for name, text in table_files(results).items():
        with replacing(workdir / name) as file:
            file.write(text.encode(errors="replace"))
    if figure:
        from bearing_jax.report.study_figure import study_figure

        with replacing(workdir / FIGURE_FILE) as file:
            study_figure(results).savefig(file, format="png", dpi=130)
    return results


def _peak_memory() -> dict[str, int | None]:
    """Of this process and of its fullest accelerator, where the system says."""
    peaks = [
        (each.memory_stats() or {}).get("peak_bytes_in_use", 0) for each in jax.local_devices()
    ]
    return {"peak_host_bytes": peak_host_bytes(), "peak_device_bytes": max(peaks) or None}
