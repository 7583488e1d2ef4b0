"""A run's folder, held by one process at a time."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from bearing_jax.errors import InputError
from bearing_jax.files import DISK_FULL
from bearing_jax.runs.record import (
    RECORD_FILE,
    Record,
    differences,
    fingerprint,
    read_record,
    write_record,
)

RESULT_FILE = "result.json"
FIGURE_FILE = "figure.png"
METRICS_FILE = "metrics.jsonl"
CHECKPOINTS_FOLDER = "checkpoints"
MODEL_FOLDER = "model"
CURVES_FOLDER = "tensorboard"
STUDY_FILE = "study.json"


def default_workdir(record: Record) -> Path:
    """A folder under `runs` that the same run finds again and a different one does not."""
    return Path("runs") / f"{Path(record.config.name).name}-{fingerprint(record)[:8]}"


@contextlib.contextmanager
def claim(folder: Path, record: Record) -> Iterator[None]:
    """Starts the run in `folder`, or checks that the run already there is this one."""
    is_new_folder = not folder.exists()
    with locked(folder):
        if is_new_run := not (folder / RECORD_FILE).exists():
            _require_free(folder)
            write_record(folder, record)
        elif changes := differences(read_record(folder), record):
            raise InputError(
                f"{folder} holds a different run: {'; '.join(changes)}. Choose another --workdir."
            )
        try:
            yield
        except InputError:
            # A run that never began must not stand in the way of the corrected command.
            if is_new_run and not (folder / METRICS_FILE).exists():
                (folder / RECORD_FILE).unlink()
                if is_new_folder:
                    shutil.rmtree(folder, ignore_errors=True)
            raise


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder and keeps other processes out. The system frees it if this one dies."""
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout as error:
        raise InputError(
            f"Another process is training in {folder}. Wait for it, or choose another --workdir."
        ) from error
    except OSError as error:
        if error.errno in DISK_FULL:
            raise
        raise InputError(f"Cannot use {folder} as --workdir: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def _require_free(folder: Path) -> None:
    ours = (RESULT_FILE, FIGURE_FILE, METRICS_FILE, CHECKPOINTS_FOLDER, MODEL_FOLDER, STUDY_FILE)
    if taken := [name for name in ours if (folder / name).exists()]:
        raise InputError(
            f"{folder} holds {', '.join(taken)} but no {RECORD_FILE}, and a run would overwrite "
            "that. Choose another --workdir."
        )
