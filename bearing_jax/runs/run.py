"""Carries out a recipe in its workdir."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bearing_jax.runs.arrays import save_arrays
from bearing_jax.runs.fit import Fitted, Progress, fit
from bearing_jax.runs.memory import require_room
from bearing_jax.runs.phases import Phase
from bearing_jax.runs.program import compiled
from bearing_jax.runs.recipe import Recipe
from bearing_jax.runs.record import fingerprint
from bearing_jax.runs.results import conclude
from bearing_jax.runs.workdir import MODEL_FOLDER, claim
from bearing_jax.training.devices import Devices
from bearing_jax.training.peers import Peers


def execute(
    recipe: Recipe,
    folder: Path,
    devices: Devices,
    figure: bool,
    on_progress: Callable[[Progress], None],
) -> dict[str, Any]:
    """Trains whatever is left. Of several processes, only the first gets the result."""
    record, task, peers = recipe.record, recipe.task, Peers(alone=not devices.spans_processes)
    chain = [each.on(devices) for each in recipe.phases]
    beside = [recipe.baseline.on(devices)] if recipe.baseline else []
    peers.require_same(fingerprint(record))
    with contextlib.ExitStack() as held:
        with peers.together():
            if devices.is_lead:
                held.enter_context(claim(folder, record))
                if recipe.start and beside and not (folder / MODEL_FOLDER / chain[0].name).exists():
                    save_arrays(folder / MODEL_FOLDER / beside[0].name, recipe.start[0])
            left = [e for e in chain + beside if not (folder / MODEL_FOLDER / e.name).exists()]
            if left:
                on_progress(Progress(left[0].name, 0, left[0].sampler.steps, None))
            _compile(left)
        fitted: dict[Phase, Fitted] = {}
        start, seed = recipe.start, record.config.seed
        for phase in chain:
            keep_features = record.config.train.keep_features and phase is chain[-1]
            weights = phase.inherit(*start) if start else None
            fitted[phase] = fit(phase, task, folder, seed, on_progress, weights, keep_features)
            start = fitted[phase].weights, phase.classes
        fitted |= {phase: fit(phase, task, folder, seed, on_progress) for phase in beside}
        return conclude(folder, record, task, chain, fitted, figure) if devices.is_lead else {}


def _compile(phases: list[Phase]) -> None:
    """Side by side, since XLA leaves most cores idle. Refuses a step that would not fit."""
    with ThreadPoolExecutor() as pool:
        steps = pool.map(lambda each: compiled(each.program, each.sampler.buffer_size), phases)
        for phase, step in zip(phases, steps, strict=True):
            assert phase.program.mesh is not None
            require_room(step, phase.program.mesh.local_devices, phase.sampler.config.batch_size)
