"""The finished networks of a run, with all that is needed to apply them."""

import contextlib
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bearing_jax import backend
from bearing_jax.data.preprocessing import Preprocessing
from bearing_jax.errors import InputError
from bearing_jax.models.inference import Classifier, classifier
from bearing_jax.models.network import Weights, network_named
from bearing_jax.store.arrays import load_arrays, save_arrays
from bearing_jax.store.record import RECORD_FILE, read_record
from bearing_jax.store.workdir import MODEL_FOLDER


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    classifiers: dict[str, Classifier]
    """By method. The first gives the verdict, and the others check it."""
    simulated: bool = False
    adapted: bool = False
    """Whether unlabelled target windows shaped the first network."""
    familiar: Any = None
    anchored: frozenset[str] = frozenset()
    """The classes that physics gave to one or more of the target's recordings in training."""


def save_weights(workdir: Path, name: str, weights: Weights) -> None:
    """Saves them, unless they are there already. What is replaced can be remade by resuming."""
    folder = workdir / MODEL_FOLDER / name
    with contextlib.suppress(InputError):
        if jax.tree.all(jax.tree.map(np.array_equal, load_arrays(folder, weights), weights)):
            return
    shutil.rmtree(folder, ignore_errors=True)
    save_arrays(folder, weights)


def read_model(workdir: Path) -> Model:
    backend.use_cpu_cores()
    _refuse_links(workdir / RECORD_FILE, workdir / MODEL_FOLDER)
    record = read_record(workdir)
    folders = {name: workdir / MODEL_FOLDER / name for name in record.networks}
    if not all(folder.exists() for folder in folders.values()):
        raise InputError(f"The run in {workdir} is not finished. Run its train command again.")
    try:
        network = network_named(record.config.model, len(record.classes))
    except InputError as error:
        raise InputError(f"Cannot open the run in {workdir}: its {error}") from error
    chosen = backend.detect(record.config.train.precision)
    try:
        weights = {name: load_arrays(folder, network.shapes) for name, folder in folders.items()}
    except InputError as error:
        raise InputError(f"{error} Run its train command again to restore it.") from error
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(weights)):
        raise InputError(f"The run in {workdir} has weights that are not finite. Train it again.")
    return Model(
        classes=tuple(record.classes),
        preprocessing=record.preprocessing,
        classifiers={name: classifier(network, each, chosen) for name, each in weights.items()},
        simulated=record.simulated,
        adapted=record.adapted,
        familiar=record.familiar,
        anchored=frozenset(filter(None, record.anchors or ())),
    )


def _refuse_links(*paths: Path) -> None:
    """A link would lead out of a stranger's folder, and reading a pipe would never end."""
    pending = list(paths)
    while pending:
        try:
            mode = (path := pending.pop()).lstat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISDIR(mode):
            pending += path.iterdir()
        elif not stat.S_ISREG(mode):
            raise InputError(
                f"{path} is a link or a special file, and a model is read only from plain files in "
                "its own folder. If you trust it, copy the run with `cp -rL`."
            )
