"""One run of a study: where it is kept, and what is kept of it."""

import dataclasses
import shutil
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bearing_jax.data.task import Task
from bearing_jax.errors import DivergedError, InputError
from bearing_jax.files import DISK_FULL
from bearing_jax.runs.fit import Progress, Trainings
from bearing_jax.runs.run import execute
from bearing_jax.runs.workdir import CHECKPOINTS_FOLDER
from bearing_jax.studies.grid import Cell
from bearing_jax.studies.recipes import Prepared
from bearing_jax.studies.workdir import Outcome, write_outcome
from bearing_jax.training.devices import Devices

_SCORES = ("accuracy", "balanced_accuracy", "macro_f1", "h_score", "chance", "windows")
_FACTS = (
    "labelled_target_windows",
    "shares_specimens",
    "simulated",
    "steps",
    "resumed_from_step",
    "seconds",
    "scoring_seconds",
    "step_bytes",
)
_ERROR_FILE = "error.txt"


@dataclass(frozen=True)
class Run:
    cell: Cell
    seed: int
    folder: str
    """Within the study's workdir."""

    def __str__(self) -> str:
        return f"{self.cell}, seed {self.seed}"


def attempt(
    run: Run,
    recipe: Prepared,
    devices: Devices,
    workdir: Path,
    on_progress: Callable[[Progress], None],
    trainings: Trainings,
) -> Outcome:
    """Trains or resumes the run. Only a full disk, which would fail every run, is raised."""
    folder = workdir / run.folder
    if isinstance(recipe, Exception):
        return {"error": _explain(recipe, folder)}
    config = dataclasses.replace(recipe.record.config, seed=run.seed)
    recipe = dataclasses.replace(recipe, record=dataclasses.replace(recipe.record, config=config))
    try:
        result = execute(
            recipe, folder, devices, config.train.keep_features, on_progress, trainings
        )
    except Exception as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise
        return {"error": _explain(error, folder)}
    outcome = _outcome(result, recipe.task, devices)
    write_outcome(folder, outcome)
    # They are several times the model's size, and a finished run is never resumed.
    shutil.rmtree(folder / CHECKPOINTS_FOLDER, ignore_errors=True)
    (folder / _ERROR_FILE).unlink(missing_ok=True)
    return outcome


def _explain(error: Exception, folder: Path) -> str:
    if isinstance(error, InputError | DivergedError | OSError):
        return str(error)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _ERROR_FILE).write_text("".join(traceback.format_exception(error)), "utf-8")
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line} (traceback in {folder / _ERROR_FILE})"


def _outcome(result: dict[str, Any], task: Task, devices: Devices) -> Outcome:
    notes = list(result["notes"])
    if result["simulated"]:
        notes.append("The data are simulated.")
    scored = "target" if task.target.recordings else "source"
    if scored == "source":
        notes.append("There is no target, so the score is on the source's held-out windows.")
    elif scored not in result:
        notes.append("The target has no labels, so no score here says whether a method is right.")
    if result["labelled_target_windows"]:
        notes.append("Some methods train on labelled target windows; runs.csv counts them.")
    if task.preprocessing.hop < task.preprocessing.window:
        notes.append("Held-out windows overlap one another, so they are not independent trials.")
    score, count = result.get(scored, {}), len(devices.all)
    hardware = f"{count} {devices.all[0].device_kind} {'devices' if count > 1 else 'device'}"
    return {
        **{name: score.get(name) for name in _SCORES},
        **result["label_free"],
        "source_accuracy": result.get("source", {}).get("accuracy"),
        **{name: result[name] for name in _FACTS},
        "hardware": f"{hardware} in {result['precision']}",
        "notes": notes,
    }
