"""A study's folder: a workdir for each run, and the tables."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bearing_jax.errors import InputError
from bearing_jax.files import digest, write_json
from bearing_jax.runs.record import RECORD_FILE
from bearing_jax.runs.workdir import FIGURE_FILE, STUDY_FILE, locked

FORMAT_VERSION = 2
RESULTS_FILE = "results.json"
TABLE_FILES = ("summary.csv", "runs.csv", "table.md", "table.tex", "seeds.tex")
RUNS_FOLDER = "runs"
_OUTCOME_FILE = "outcome.json"

Outcome = dict[str, Any]
"""What the tables need of one run. That of a failed run has only "error"."""


def slug(name: str) -> str:
    """A folder name that is safe on every system. Two names may share one."""
    return re.sub(r"[^A-Za-z0-9+=.-]+", "_", name)[:48].strip("._") or "_"


def run_folder(task: str, method: str, seed: int, identity: Any) -> str:
    """Named after all that decides the run, so that other settings or data get another folder."""
    key = digest([task, method, identity])[:12]
    return f"{RUNS_FOLDER}/{slug(task)}/{slug(method)}/seed{seed}-{key}"


@contextlib.contextmanager
def claim_study(folder: Path, name: str) -> Iterator[None]:
    with locked(folder):
        require_own(folder, name)
        if not (folder / STUDY_FILE).exists():
            write_json(folder / STUDY_FILE, {"format_version": FORMAT_VERSION, "name": name})
        yield


def require_own(folder: Path, name: str) -> None:
    """Refuses a folder that holds anything but this study."""
    path = folder / STUDY_FILE
    if not path.is_file():
        ours = (RECORD_FILE, RESULTS_FILE, FIGURE_FILE, *TABLE_FILES)
        if taken := [each for each in ours if (folder / each).exists()]:
            raise InputError(
                f"{folder} holds {', '.join(taken)} but no {STUDY_FILE}, and a study could "
                "overwrite that. Choose another --workdir."
            )
        return
    try:
        fields = json.loads(path.read_bytes())
        version, saved_name = int(fields["format_version"]), fields["name"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged. Move it and the tables beside it away; the runs will be reused."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}. Upgrade bearing_jax to read it.")
    if saved_name != name:
        raise InputError(f"{folder} holds the study {saved_name!r}. Choose another --workdir.")


def read_outcome(run: Path) -> Outcome | None:
    """None unless the run has finished. A damaged file is remade from the run."""
    try:
        fields = json.loads((run / _OUTCOME_FILE).read_bytes())
        return fields["outcome"] if fields["sha256"] == digest(fields["outcome"]) else None
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None


def write_outcome(run: Path, outcome: Outcome) -> None:
    run.mkdir(parents=True, exist_ok=True)
    write_json(run / _OUTCOME_FILE, {"outcome": outcome, "sha256": digest(outcome)})


def has_other_version(run: Path) -> bool:
    """Whether this task, method and seed once finished with other settings, code or data."""
    seed = run.name.partition("-")[0]
    return any(each.parent != run for each in run.parent.glob(f"{seed}-*/{_OUTCOME_FILE}"))
