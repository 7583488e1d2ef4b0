"""`study`: tasks by methods by seeds, as one table."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from bearing_jax import backend
from bearing_jax.api.configs import as_study, load_study
from bearing_jax.api.inputs import Inputs, PathLike, as_path, make_hints
from bearing_jax.api.studies.data import Given, Problems, StudyData
from bearing_jax.api.studies.plan import Cell, Plan, plan_study
from bearing_jax.api.studies.results import conclude_study
from bearing_jax.api.studies.run import (
    Run,
    attempt,
    check,
    identity,
    likely_bytes,
    program_of,
    runs_of,
)
from bearing_jax.config import Config
from bearing_jax.data.facts import Facts
from bearing_jax.data.task import Task
from bearing_jax.errors import InputError
from bearing_jax.methods import Method
from bearing_jax.store import study_workdir as store
from bearing_jax.store.files import digest
from bearing_jax.store.study_workdir import Outcome
from bearing_jax.study_config import Overrides, Study
from bearing_jax.training.devices import Team
from bearing_jax.training.fit import Progress
from bearing_jax.training.study_lanes import Queue, teams_of, work_through
from bearing_jax.training.study_peers import Peers


class StudyProgress(NamedTuple):
    finished: int
    """Runs that had finished before, or that this process has ended."""
    runs: int
    run: str = ""
    """Empty in the first report, which comes before any training."""
    training: Progress | None = None
    outcome: Outcome | None = None
    """Once the run has ended: its "accuracy" and "seconds", or else its "error"."""


def study(
    config: Study | Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    workdir: PathLike | None = None,
    tasks: Sequence[str] | None = None,
    methods: Sequence[str | Method] | None = None,
    seeds: Iterable[int] | None = None,
    overrides: Overrides | None = None,
    devices_per_run: int = 1,
    figure: bool = True,
    on_progress: Callable[[StudyProgress], None] = lambda progress: None,
    **facts: Unpack[Facts],
) -> dict[str, Any]:
    """Trains every method on every task with every seed, and writes the tables.

    Called again, it trains only the runs that are new, changed, unfinished or failed.

    Args:
      config: a `Study` or a `Config`, a file that makes one, or the name of a shipped one.
      source: as for `train`, like `target`, `data_dir`, and the `facts`.
      workdir: where runs and tables are saved. By default `runs/study-NAME`.
      tasks: some of the study's, by name.
      methods: some of the study's, any registered ones, or `Method`s. Source-only is added.
      seeds: in place of the study's.
      overrides: settings for every run, such as `{"train.epochs": 100}`.
      devices_per_run: each group of so many devices trains one run at a time.
      figure: whether to draw the study's figure.
      on_progress: called from the threads that train, one at a time.

    Returns:
      The contents of `results.json`, whose "failed" counts the runs that failed. Of several
      processes, all but the first return only that count.

    Raises:
      InputError: before any training, for a mistake in any task, any method or the workdir.
    """
    started = time.perf_counter()
    backend.use_cpu_cores()
    peers = Peers()
    with contextlib.ExitStack() as held:
        with _together(peers):
            chosen = as_study(config) if isinstance(config, Study | Config) else load_study(config)
            plan = plan_study(chosen, overrides or {}, tasks, methods, seeds)
            default = Path("runs") / f"study-{store.slug(chosen.name)}"
            folder = default if workdir is None else as_path(workdir)
            known = store.read_known_data(folder, chosen.name)
            hints = make_hints(**facts)
            data = StudyData(plan.cells, Given(_kept(source), _kept(target), data_dir, hints))
            runs, most_bytes = _prepare(plan, data, known, folder)
            teams = teams_of(devices_per_run, most_bytes)
            if peers.index == 0:
                held.enter_context(store.claim_study(folder, chosen.name, data.contents))
        if len(set(peers.exchange(digest([run.folder for run in runs])))) > 1:
            raise InputError("The processes differ in their settings or data. Give all the same.")
        saved = {run.folder: found for run in runs if (found := _saved(folder, run))}
        before = _merged(peers.exchange(saved))
        pending = [run for run in runs if run.folder not in before]
        report = _Reporter(on_progress, len(before), len(runs))
        with _together(peers):
            trained = _train(pending, data, teams, peers, folder, report)
        outcomes = before | _merged(peers.exchange(trained))
        if peers.index:
            return {"failed": sum("error" in each for each in outcomes.values())}
        for name, outcome in outcomes.items():
            if name not in saved and name not in trained and "error" not in outcome:
                store.write_outcome(folder / name, outcome)  # It may lie on another host.
        if source is not None or target is not None:
            plan = dataclasses.replace(plan, published={})  # They were measured on other data.
        effort = {
            "trained": len(pending),
            "at_once": len(teams) * peers.count,
            "seconds": round(time.perf_counter() - started, 2),
        }
        return conclude_study(folder, chosen, plan, runs, outcomes, effort, figure)


def _kept(inputs: Any) -> Any:
    """Every task goes through the inputs, and an iterator would serve only the first."""
    return list(inputs) if isinstance(inputs, Iterator) else inputs


@contextlib.contextmanager
def _together(peers: Peers) -> Iterator[None]:
    """If one process meets a mistake in the block, all end after it, and none is left waiting."""
    try:
        yield
    except (InputError, OSError) as error:
        peers.exchange(str(error))
        raise
    for index, message in enumerate(peers.exchange(None)):
        if message is not None:
            raise InputError(f"Process {index} has stopped: {message}")


def _prepare(
    plan: Plan, data: StudyData, known: dict[str, str], folder: Path
) -> tuple[list[Run], int]:
    """Every run, and about the most memory that one needs.

    A cell is read and checked only if its files have changed or it has work left.
    """
    most_bytes = 1
    identities: dict[Cell, str] = {}
    sharing: dict[str, list[Cell]] = {}
    for cell in plan.cells:
        sharing.setdefault(data.stamps[cell], []).append(cell)
    problems = Problems()
    for stamp, cells in sharing.items():
        if stamp in known:
            identities |= {cell: identity(cell, known[stamp]) for cell in cells}
            runs = (run for cell in cells for run in runs_of(cell, identities[cell], plan.seeds))
            if all(_saved(folder, run) for run in runs):
                continue
        with problems.of(f"Task {cells[0].task}"):
            task = data.task(cells[0])
            for cell in cells:
                identities[cell] = identity(cell, data.contents[stamp])
                with problems.of(f"Task {cell.task}, method {cell.column}"):
                    check(cell, task)
                    most_bytes = max(most_bytes, likely_bytes(cell, task))
    problems.refuse()
    _refuse_twins(identities)
    return [r for c in plan.cells for r in runs_of(c, identities[c], plan.seeds)], most_bytes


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


def _saved(folder: Path, run: Run) -> Outcome | None:
    return store.read_outcome(folder / run.folder)


def _merged(parts: Iterable[dict[str, Outcome]]) -> dict[str, Outcome]:
    return {name: outcome for part in parts for name, outcome in part.items()}


class _Reporter:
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
    data: StudyData,
    teams: Sequence[Team],
    peers: Peers,
    folder: Path,
    report: _Reporter,
) -> dict[str, Outcome]:
    """The outcomes of the runs that this process took."""
    outcomes: dict[str, Outcome] = {}

    def work(job: tuple[Run, Task], team: Team, stepped: Callable[[], None]) -> None:
        run, task = job

        def on_step(progress: Progress) -> None:
            report(run, progress, None)
            if progress.loss is not None:
                stepped()

        if peers.take(run.folder):
            outcomes[run.folder] = attempt(run, task, team, folder, on_step)
            report(run, None, outcomes[run.folder])

    # Processes start far apart, so that each compiles few of the methods.
    columns = list(dict.fromkeys(run.cell.column for run in runs))
    first = len(columns) * peers.index // peers.count
    runs = sorted(runs, key=lambda run: (columns.index(run.cell.column) - first) % len(columns))
    for wave in data.waves(dict.fromkeys(run.cell for run in runs)):
        programs = {cell: program_of(cell, task) for cell, task in wave.items()}
        jobs = ((programs[run.cell], (run, wave[run.cell])) for run in runs if run.cell in wave)
        work_through(Queue(jobs), teams, work)
    return outcomes
