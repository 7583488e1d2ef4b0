"""The finished networks of a run, with all that is needed to apply them."""

import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bearing_jax.config import ModelConfig
from bearing_jax.data.preprocessing import Preprocessing
from bearing_jax.diagnosis.rejection import Rejection
from bearing_jax.errors import InputError
from bearing_jax.models.inference import Classifier, classifier
from bearing_jax.models.mode import Mode
from bearing_jax.runs.arrays import load_arrays
from bearing_jax.runs.record import RECORD_FILE, read_record
from bearing_jax.runs.registry import make_network
from bearing_jax.runs.workdir import MODEL_FOLDER


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    classifiers: dict[str, Classifier]
    """By method. The first gives the verdict, and the others check it."""
    architecture: ModelConfig
    simulated: bool = False
    adapted: bool = False
    """Whether unlabelled target windows shaped the first network."""
    familiar: Any = None
    anchored: frozenset[str] = frozenset()
    """The classes that physics gave to one or more of the target's recordings in training."""
    rejection: Rejection = Rejection()  # noqa: RUF009
    """The first network's."""


def read_model(workdir: Path) -> Model:
    _refuse_links(workdir / RECORD_FILE, workdir / MODEL_FOLDER)
    record = read_record(workdir)
    folders = {name: workdir / MODEL_FOLDER / name for name in record.networks}
    if not all(folder.exists() for folder in folders.values()):
        raise InputError(f"The run in {workdir} is not finished. Run its train command again.")
    try:
        network = make_network(record.config.model, len(record.classes))
    except InputError as error:
        raise InputError(f"Cannot open the run in {workdir}: its {error}") from error
    mode, form = Mode.fastest(record.config.train.precision), record.config.model.input
    try:
        weights = {name: load_arrays(folder, network.shapes) for name, folder in folders.items()}
    except InputError as error:
        raise InputError(f"{error} Run its train command again to restore it.") from error
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(weights)):
        raise InputError(f"The run in {workdir} has weights that are not finite. Train it again.")
    return Model(
        classes=tuple(record.classes),
        preprocessing=record.preprocessing,
        classifiers={name: classifier(network, each, mode, form) for name, each in weights.items()},
        architecture=record.config.model,
        simulated=record.simulated,
        adapted=record.adapted,
        familiar=record.familiar,
        anchored=frozenset(filter(None, record.extras.get("anchors", ()))),
        rejection=Rejection(record.open_set, record.config.min_confidence),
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
