"""`batches`: a task's augmented batches, for a training loop of your own."""

import copy
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import jax
import numpy as np

from bearing_jax.api.configs import load_config
from bearing_jax.api.tasks import read_task
from bearing_jax.config import Config
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import Inputs, PathLike, make_hints
from bearing_jax.data.task import Task
from bearing_jax.methods import dbda, source_only
from bearing_jax.models.inputs import network_input
from bearing_jax.runs.batches import cut_batch
from bearing_jax.runs.phases import make_sampler
from bearing_jax.runs.sampling import Sampler


@dataclass(frozen=True)
class Batches:
    """A dictionary for each step: `source`, `labels`, `domains` and, if there is one, `target`."""

    classes: tuple[str, ...]
    """The names that the labels number."""
    _config: Config
    _task: Task
    _sampler: Sampler

    def __len__(self) -> int:
        return self._sampler.steps

    def __iter__(self) -> Iterator[dict[str, Any]]:
        sampler, signal = self._sampler, jax.device_put(self._sampler.buffer())
        cut = jax.jit(functools.partial(cut_batch, window=sampler.source.length, run=self._config))
        for first in range(0, len(self), sampler.steps_per_epoch):
            epoch = sampler.draw(self._config.seed, first, sampler.steps_per_epoch)
            for step in range(sampler.steps_per_epoch):
                yield cut(signal, jax.tree.map(lambda each, at=step: each[at], epoch))

    def held_out(self, domain: str = "target") -> tuple[jax.Array, np.ndarray]:
        """The "target" or "source" windows that never train, and their labels, or -1 for none."""
        chosen = {"source": self._task.source, "target": self._task.target}[domain]
        numbers = {name: index for index, name in enumerate(self.classes)}
        labels = np.array([numbers.get(name, -1) for name in chosen.labels_of(chosen.test)], "i4")
        windows = chosen.test[:] if len(labels) else np.zeros(chosen.test.shape, "f4")
        return network_input(jax.device_put(windows), self._config.model.input), labels


def batches(
    config: Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    **facts: Unpack[Facts],
) -> Batches:
    """What `train` draws for `dbda`, or with no target for `source_only`, as keywords of `step`."""
    config = copy.deepcopy(config) if isinstance(config, Config) else load_config(config)
    task, _ = read_task(config, source, target, data_dir, make_hints(**facts))
    method = dbda() if task.target.recordings else source_only()
    sampler, classes = make_sampler(config, task, method, {})
    return Batches(classes, config, task, sampler)
