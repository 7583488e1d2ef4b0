"""`train`: from recordings to a saved, scored model."""

import copy
from collections.abc import Callable
from typing import Any, Unpack

from bearing_jax import backend
from bearing_jax.api.configs import load_config
from bearing_jax.api.domains import NO_SOURCE
from bearing_jax.api.inputs import Inputs, PathLike, make_hints
from bearing_jax.api.run import run_task
from bearing_jax.api.tasks import read_task
from bearing_jax.config import Config, validate
from bearing_jax.data.facts import Facts
from bearing_jax.methods import Method, method_named
from bearing_jax.training.fit import Progress
from bearing_jax.training.phases import check_start


def train(
    config: Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    workdir: PathLike | None = None,
    method: Method | None = None,
    figure: bool = True,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    **facts: Unpack[Facts],
) -> dict[str, Any]:
    """Trains on a labelled source, adapts to a target, and saves and scores the model.

    Called again with the same workdir, it resumes. With no data, it uses two simulated machines.

    Args:
      config: a `Config`, a config file, or the name of a shipped one.
      source: manifests, folders with one subfolder per class, or labelled `Recording`s.
      target: the same, or files or arrays. Its labels serve only to score, unless the method
        fine-tunes.
      data_dir: the folder that holds the datasets which the config names.
      workdir: where the run is saved. By default a folder under `runs`, named after its settings.
      method: a method of your own, in place of `config.method`.
      facts: what the files do not say, such as `rpm` and `bearing`, named as their flags are.
      figure: whether to draw the curves, the confusion matrix and the t-SNE.
      on_progress: called after each compiled call of the train step.

    Returns:
      The contents of `result.json`. Of several processes, all but the first return an empty dict.

    Raises:
      InputError: before any training, for a mistake in the data, the config or the workdir.
      DivergedError: if the loss stops being finite.
    """
    backend.use_cpu_cores()
    config = copy.deepcopy(config) if isinstance(config, Config) else load_config(config)
    config.method = method.name if method else config.method
    validate(config)
    if not method and config.method != "auto":
        method = method_named(config.method)
    check_start(config, method)
    from_scratch = method and method.fine_tunes and not config.finetune.pretrain
    if from_scratch and target is not None and source is None and not config.data.source.dataset:
        source = NO_SOURCE
    hints = make_hints(**facts)
    task = read_task(config, source, target, data_dir, hints)
    return run_task(config, task, workdir, method=method, figure=figure, on_progress=on_progress)
