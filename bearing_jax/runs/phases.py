"""The networks that a run trains, each with the windows that it may see."""

import dataclasses
import sys
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from bearing_jax.config import Config
from bearing_jax.data.labelled import labelled_part
from bearing_jax.data.task import Task
from bearing_jax.diagnosis.rejection import Rejection
from bearing_jax.errors import InputError
from bearing_jax.methods import Method
from bearing_jax.models.inference import Classifier, classifier
from bearing_jax.models.network import Weights
from bearing_jax.runs.program import Program, make_program, settings
from bearing_jax.runs.sampling import Sampler
from bearing_jax.training.devices import Devices

ClassByRecording = dict[str, list[str | None]]
"""Further keywords of a step: for each of the target's recordings, a class's name or None."""


@dataclass(frozen=True, eq=False)
class Phase:
    program: Program
    sampler: Sampler
    classes: tuple[str, ...]
    rejection: Rejection
    devices: Devices = dataclasses.field(default_factory=Devices)
    given: Weights | None = None
    """Finished weights, if it has nothing to train."""

    @property
    def name(self) -> str:
        return self.program.method.name

    def on(self, devices: Devices) -> "Phase":
        # Nothing says how to join what several devices would write into a network's own variables.
        divides = not self.program.network.own_variables
        mesh = devices.mesh_for(self.sampler.config.batch_size if divides else 1)
        program = dataclasses.replace(self.program, mesh=mesh)
        return dataclasses.replace(self, program=program, devices=devices)

    def as_given(self, name: str, weights: Weights) -> "Phase":
        method = dataclasses.replace(self.program.method, name=name)
        program = dataclasses.replace(self.program, method=method)
        return dataclasses.replace(self, program=program, given=weights)

    def blank_weights(self) -> Weights:
        shapes = self.program.network.shapes
        return jax.tree.map(lambda each: np.zeros(each.shape, each.dtype), shapes)

    def classifier(self, weights: Weights) -> Classifier:
        program, local = self.program, self.devices.local
        return classifier(program.network, weights, program.mode, program.config.model.input, local)

    def inherit(self, weights: Weights, classes: tuple[str, ...]) -> Weights:
        """What it takes over from a network with those classes: all, but for an unfit head."""

        def fitting(arrays: dict[str, Any], shapes: dict[str, Any]) -> dict[str, Any]:
            return {
                name: array
                for name, array in arrays.items()
                if classes == self.classes
                or (not name.startswith("head.") and array.shape == shapes[name].shape)
            }

        return Weights(*map(fitting, weights, self.program.network.shapes))


def make_sampler(
    config: Config, task: Task, method: Method, extras: ClassByRecording
) -> tuple[Sampler, tuple[str, ...]]:
    """A method's windows, and the classes that their labels number."""
    if (method.adapts or method.fine_tunes) and not len(task.target.train):
        raise InputError(
            f"The method {method.name} adapts to a target. Give --target, "
            "or train without one with --config.method=source_only."
        )
    if not method.uses_source:
        windows, none = task.target.train, np.zeros(len(task.target.train), int)
        return Sampler(windows, none, none, None, config.train, has_labels=False), task.classes
    domain, windows = task.source, task.source.train
    if method.fine_tunes:
        domain = task.target
        windows = labelled_part(domain, task.preprocessing.hop, config.finetune)
    names, labels = np.unique(domain.labels_of(windows), return_inverse=True)
    classes = tuple(names.tolist())
    domains = np.array([each["domain"] for each in domain.recordings])[windows.pieces]
    if not method.uses_target:
        return Sampler(windows, labels, domains, None, config.train), classes
    numbers, target = {name: index for index, name in enumerate(classes)}, task.target.train
    values = {
        keyword: np.array([numbers.get(name, -1) for name in named])[target.pieces]
        for keyword, named in extras.items()
    }
    groups = next(iter(values.values()), None)
    return Sampler(windows, labels, domains, target, config.train, values, groups), classes


def make_phase(
    config: Config, task: Task, method: Method, extras: ClassByRecording, known: dict[Any, Program]
) -> Phase:
    """`known` spares tracing the same program for each task of one study."""
    sampler, classes = make_sampler(config, task, method, extras)
    with np.printoptions(threshold=sys.maxsize):  # Two methods may differ only inside an array.
        key = repr(
            [method, settings(config), task.preprocessing.window, len(classes), list(extras)]
        )
    if key not in known:
        known[key] = make_program(config, method, sampler, len(classes))
    return Phase(known[key], sampler, classes, Rejection(method.open_set, config.min_confidence))
