"""The saved training states of one network."""

import shutil
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from bearing_jax.errors import InputError
from bearing_jax.store.arrays import load_arrays, save_arrays
from bearing_jax.store.workdir import CHECKPOINTS_FOLDER

_KEPT = 2


class Checkpoints:
    """Saves while training goes on. Leaving the `with` block waits for the last save."""

    def __init__(self, workdir: Path, network: str) -> None:
        self._folder = workdir / CHECKPOINTS_FOLDER / network
        self._writer = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._writer.shutdown()
        self._wait()

    def latest(self, like: Any) -> tuple[int, Any] | None:
        """The newest step that loads, and its state."""
        for step in reversed(self._steps()):
            try:
                return step, load_arrays(self._folder / str(step), like)
            except InputError as error:
                warnings.warn(f"{error} Training resumes from before it.", stacklevel=2)
        return None

    def save(self, step: int, state: Any) -> None:
        """`state` must be a host copy, since the next step reuses the device's memory."""
        self._wait()
        self._pending = self._writer.submit(self._write, step, state)

    def _wait(self) -> None:
        if self._pending is not None:
            self._pending.result()

    def _write(self, step: int, state: Any) -> None:
        shutil.rmtree(self._folder / str(step), ignore_errors=True)  # One that did not load.
        save_arrays(self._folder / str(step), state)
        kept = [str(each) for each in self._steps() if each <= step][-_KEPT:]
        for other in self._folder.iterdir():
            if other.is_dir() and other.name not in kept:
                shutil.rmtree(other)

    def _steps(self) -> list[int]:
        return sorted(int(each.name) for each in self._folder.glob("*") if each.name.isdigit())
