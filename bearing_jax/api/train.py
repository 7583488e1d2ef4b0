"""`train`: from recordings to a saved, scored model."""

import copy
from collections.abc import Callable
from typing import Any, Unpack

from bearing_jax.api.configs import load_config
from bearing_jax.api.tasks import read_task
from bearing_jax.config import Config, validate
from bearing_jax.data.domains import NO_SOURCE
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import Inputs, PathLike, as_path, make_hints
from bearing_jax.errors import InputError
from bearing_jax.runs.fit import Progress
from bearing_jax.runs.recipe import prepare
from bearing_jax.runs.registry import Maker, hide_target, make_method
from bearing_jax.runs.run import execute
from bearing_jax.runs.workdir import default_workdir
from bearing_jax.training.devices import Devices


def train(
    config: Config | PathLike = "default",
    *,
    source: Inputs | None = None,
    target: Inputs | None = None,
    data_dir: PathLike | None = None,
    workdir: PathLike | None = None,
    method: Maker | None = None,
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
      method: a `Method` or its factory, in place of `config.method`.
      facts: what the files do not say, such as `rpm` and `bearing`, named as their flags are.
      figure: whether to draw the curves, the confusion matrix and the t-SNE.
      on_progress: called as steps are taken, perhaps from several threads, but one at a time.

    Returns:
      The contents of `result.json`. Of several processes, all but the first return an empty dict.

    Raises:
      InputError: before any training, for a mistake in the data, the config or the workdir.
      DivergedError: if the loss stops being finite.
    """
    config = copy.deepcopy(config) if isinstance(config, Config) else load_config(config)
    validate(config)
    choice = method or config.method
    made = None if choice == "auto" else make_method(choice, config)
    if config.finetune.start_from and not (made and made.after):
        raise InputError(
            "config.finetune.start_from needs --config.method=finetune, with pretrain left on, "
            "or --config.method=shot."
        )
    if made:
        hide_target(made, config)
    needs_source = not made or not all(phase.fine_tunes for phase in made.phases)
    if not (needs_source or config.data.source.dataset) and source is None and target is not None:
        source = NO_SOURCE
    task, saved = read_task(config, source, target, data_dir, make_hints(**facts))
    recipe = prepare(config, task, choice, saved)
    folder = default_workdir(recipe.record) if workdir is None else as_path(workdir)
    if saved and folder.resolve() == as_path(config.finetune.start_from).resolve():
        raise InputError(f"{folder} is the run that this one starts from. Give a new --workdir.")
    return execute(recipe, folder, Devices(), figure, on_progress)
