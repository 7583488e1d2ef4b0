"""The recipes of a study's cells, with only so many tasks in memory at once."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from bearing_jax.config import Config
from bearing_jax.data.task import Task
from bearing_jax.errors import InputError
from bearing_jax.files import digest
from bearing_jax.runs.model import Model
from bearing_jax.runs.recipe import Recipe, prepare
from bearing_jax.runs.record import fingerprint
from bearing_jax.studies.grid import Cell

MAX_BYTES_HELD = 2**31
"""Tasks beyond this are checked, let go, and read again when their turn comes."""
_BYTES_PER_SAMPLE_AND_CHANNEL = 64
"""Of a step of AttenResNet18, the largest network. XLA tells only once it has compiled."""

Read = Callable[[Config], tuple[Task, Model | None]]
Prepared = Recipe | Exception
"""A fault in the user's code costs only that cell's runs."""


class Recipes:
    """Cells with equal data settings share one reading. One error names every cell's mistake."""

    def __init__(self, cells: Sequence[Cell], read: Read) -> None:
        self._read = read
        self._programs: dict[Any, Any] = {}
        self._held: dict[Cell, Prepared] = {}
        self._groups: dict[str, list[Cell]] = {}
        self.identities: dict[Cell, str] = {}
        self.likely_step_bytes = 1
        for cell in cells:
            settings = repr([cell.config.data, cell.config.finetune.start_from])
            self._groups.setdefault(settings, []).append(cell)
        problems, room = _Problems(), MAX_BYTES_HELD
        for group in self._groups.values():
            with problems.of(f"Task {group[0].task}"):
                task, prepared = self._prepare(group, problems)
                self.identities |= {cell: _identity(cell, each) for cell, each in prepared.items()}
                if (room := room - _size(task)) >= 0 or not self._held:
                    self._held |= prepared
        problems.refuse()

    def waves(self, cells: Collection[Cell]) -> Iterator[dict[Cell, Prepared]]:
        """Those cells with their recipes, as many at a time as memory allows."""
        later = [
            [c for c in group if c in cells and c not in self._held]
            for group in self._groups.values()
        ]
        yield self._held
        self._held.clear()
        for group in filter(None, later):
            prepared = self._prepare(group, _Problems())[1]
            if any(_identity(c, prepared.get(c)) != self.identities[c] for c in group):
                raise InputError(f"{group[0].task} changed during the study. Run it again.")
            yield prepared

    def _prepare(
        self, group: list[Cell], problems: "_Problems"
    ) -> tuple[Task, dict[Cell, Prepared]]:
        task, saved = self._read(group[0].config)
        scored = task.target if task.target.recordings else task.source
        if not len(scored.test):
            raise InputError(
                "No window is held out, so there is nothing to score. Give longer recordings and "
                "a config.data.test_fraction above 0, or use the train command."
            )
        prepared: dict[Cell, Prepared] = {}
        for cell in group:
            config = cell.config
            values = config.train.batch_size * task.preprocessing.window * config.model.width
            self.likely_step_bytes = max(
                self.likely_step_bytes, _BYTES_PER_SAMPLE_AND_CHANNEL * values
            )
            with problems.of(f"Task {cell.task}, method {cell.column}"):
                try:
                    prepared[cell] = prepare(config, task, cell.method, saved, self._programs)
                except InputError:
                    raise
                except Exception as error:
                    prepared[cell] = error
        return task, prepared


class _Problems:
    """Gathers the mistakes of all cells into one message."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}

    @contextlib.contextmanager
    def of(self, place: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._places.setdefault(str(error), []).append(place)

    def refuse(self) -> None:
        lines = [
            f"{first} and {len(others)} more: {message}" if others else f"{first}: {message}"
            for message, (first, *others) in self._places.items()
        ]
        if lines:
            raise InputError("\n".join(lines))


def _identity(cell: Cell, prepared: Prepared | None) -> str:
    """The run's own, and the one other thing that the tables say of it."""
    if isinstance(prepared, Recipe):
        return digest([fingerprint(prepared.record), prepared.task.shares_specimens])
    return digest([str(cell), "failed"])


def _size(task: Task) -> int:
    parts: Any = (p for d in (task.source, task.target) for p in (d.train, d.test, *d.originals))
    return sum(part.signal.nbytes for part in parts)
