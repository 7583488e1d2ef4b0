"""Trains whatever a study's grid still lacks, over lanes and processes."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bearing_jax.errors import InputError
from bearing_jax.files import digest
from bearing_jax.runs.fit import Progress, Trainings
from bearing_jax.runs.recipe import Recipe
from bearing_jax.studies import workdir as store
from bearing_jax.studies.grid import Cell, Grid
from bearing_jax.studies.lanes import Queue, lanes_of, work_through
from bearing_jax.studies.recipes import Prepared, Read, Recipes
from bearing_jax.studies.results import conclude_study
from bearing_jax.studies.run import Run, attempt
from bearing_jax.studies.workdir import Outcome
from bearing_jax.training.devices import Devices
from bearing_jax.training.peers import Peers

_TRAININGS_HELD = 256
"""A gigabyte of AttenResNet18's weights."""


class StudyProgress(NamedTuple):
    finished: int
    """Runs that had finished before, or that this process has ended."""
    runs: int
    run: str = ""
    """Empty in the first report, which comes before any training."""
    training: Progress | None = None
    outcome: Outcome | None = None
    """Once the run has ended: its "accuracy" and "seconds", or else its "error"."""


def run_study(
    grid: Grid,
    read: Read,
    folder: Path,
    devices_per_run: int,
    figure: bool,
    on_progress: Callable[[StudyProgress], None],
) -> dict[str, Any]:
    started, peers = time.perf_counter(), Peers()
    with contextlib.ExitStack() as held:
        with peers.together():
            store.require_own(folder, grid.study.name)
            recipes = Recipes(grid.cells, read)
            _refuse_twins(recipes.identities)
            lanes = lanes_of(devices_per_run, recipes.likely_step_bytes)
            if peers.index == 0:
                held.enter_context(store.claim_study(folder, grid.study.name))
        runs = [
            Run(
                cell, seed, store.run_folder(cell.task, cell.column, seed, recipes.identities[cell])
            )
            for cell in grid.cells
            for seed in grid.seeds
        ]
        peers.require_same(digest([run.folder for run in runs]))
        saved = {r.folder: found for r in runs if (found := store.read_outcome(folder / r.folder))}
        before = _merged(peers.exchange(saved))
        pending = [run for run in runs if run.folder not in before]
        report = _RunCounter(on_progress, len(before), len(runs))
        with peers.together():
            trained = _train(pending, recipes, lanes, peers, folder, report)
        outcomes = before | _merged(peers.exchange(trained))
        if peers.index:
            return {"failed": sum("error" in each for each in outcomes.values())}
        for name, outcome in outcomes.items():
            if name not in saved and name not in trained and "error" not in outcome:
                store.write_outcome(folder / name, outcome)  # It may lie on another host.
        effort = {
            "trained": len(pending),
            "at_once": len(lanes) * peers.count,
            "seconds": round(time.perf_counter() - started, 2),
        }
        return conclude_study(folder, grid, runs, outcomes, effort, figure)


def _refuse_twins(identities: dict[Cell, str]) -> None:
    """A flag can undo what tells two rows or columns apart, and leave one wrongly named."""
    lines: dict[tuple[str, str], list[Cell]] = {}
    for cell in sorted(identities, key=lambda cell: (cell.task, cell.column)):
        for line in (("tasks", cell.task), ("methods", cell.column)):
            lines.setdefault(line, []).append(cell)
    seen: dict[tuple[str, ...], tuple[str, Cell]] = {}
    for (kind, name), cells in lines.items():
        twin, first = seen.setdefault((kind, *map(identities.__getitem__, cells)), (name, cells[0]))
        if first.written != cells[0].written:
            raise InputError(
                f"The {kind} {twin} and {name} would train on the same settings and data. Drop "
                f"any flag that overrides their difference, or choose one with --{kind}."
            )


def _merged(parts: Iterable[dict[str, Outcome]]) -> dict[str, Outcome]:
    return {name: outcome for part in parts for name, outcome in part.items()}


class _RunCounter:
    """Counts the runs, and lets the lanes report one at a time."""

    def __init__(self, on_progress: Callable[[StudyProgress], None], done: int, runs: int) -> None:
        self._on_progress, self._done, self._runs = on_progress, done, runs
        self._lock = threading.Lock()
        on_progress(StudyProgress(done, runs))

    def __call__(self, run: Run, training: Progress | None, outcome: Outcome | None) -> None:
        with self._lock:
            self._done += outcome is not None
            self._on_progress(StudyProgress(self._done, self._runs, str(run), training, outcome))


def _train(
    runs: Sequence[Run],
    recipes: Recipes,
    lanes: Sequence[Devices],
    peers: Peers,
    folder: Path,
    report: _RunCounter,
) -> dict[str, Outcome]:
    """The outcomes of the runs that this process took."""
    outcomes: dict[str, Outcome] = {}
    trainings = Trainings(_TRAININGS_HELD)

    def work(job: tuple[Run, Prepared], devices: Devices, stepped: Callable[[], None]) -> None:
        run, prepared = job

        def on_step(progress: Progress) -> None:
            report(run, progress, None)
            if progress.loss is not None:
                stepped()

        if peers.take(run.folder):
            outcomes[run.folder] = attempt(run, prepared, devices, folder, on_step, trainings)
            report(run, None, outcomes[run.folder])

    # Processes start far apart, so that each compiles few of the methods.
    columns = list(dict.fromkeys(run.cell.column for run in runs))
    first = len(columns) * peers.index // peers.count
    runs = sorted(runs, key=lambda run: (columns.index(run.cell.column) - first) % len(columns))
    for wave in recipes.waves({run.cell for run in runs}):
        jobs = ((_code(wave[r.cell]), (r, wave[r.cell])) for r in runs if r.cell in wave)
        work_through(Queue(jobs), lanes, work)
    return outcomes


def _code(prepared: Prepared) -> Hashable:
    """Equal for runs that share what is compiled."""
    return tuple(each.program for each in prepared.phases) if isinstance(prepared, Recipe) else ()
