"""The finished networks of a run, with all that is needed to apply them."""

import os
from dataclasses import dataclass
from pathlib import Path

from bearing_jax import backend
from bearing_jax.config import ModelConfig
from bearing_jax.data.preprocessing import Preprocessing
from bearing_jax.errors import InputError
from bearing_jax.models.inference import Classifier, classifier
from bearing_jax.models.network import Weights, network_named
from bearing_jax.store.arrays import load_arrays, save_arrays
from bearing_jax.store.record import read_record
from bearing_jax.store.workdir import MODEL_FOLDER


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    classifiers: dict[str, Classifier]
    """By method. The first gives the verdict, and the others check it."""
    simulated: bool = False


def save_weights(workdir: Path, name: str, weights: Weights) -> None:
    if not (workdir / MODEL_FOLDER / name).exists():
        save_arrays(workdir / MODEL_FOLDER / name, weights)


def load_model(workdir: str | os.PathLike[str]) -> Model:
    """Opens a finished run. It reads JSON and arrays, and runs no code from the folder."""
    backend.use_cpu_cores()
    workdir = Path(workdir)
    record = read_record(workdir)
    folders = {name: workdir / MODEL_FOLDER / name for name in record.networks}
    if not all(folder.exists() for folder in folders.values()):
        raise InputError(f"The run in {workdir} is not finished. Run its train command again.")
    network = network_named(ModelConfig(**record.config["model"]), len(record.classes))
    chosen = backend.detect(record.config["train"]["precision"])
    return Model(
        classes=tuple(record.classes),
        preprocessing=Preprocessing(**record.preprocessing),
        classifiers={
            name: classifier(network, load_arrays(folder, network.shapes), chosen)
            for name, folder in folders.items()
        },
        simulated=record.simulated,
    )
