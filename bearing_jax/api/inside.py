"""`look_inside`: a trained network's intermediate values, on a window of each recording."""

from typing import Unpack

import numpy as np

from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import Inputs, PathLike, as_path, gather, make_hints
from bearing_jax.data.loading import load
from bearing_jax.data.recording import Recording
from bearing_jax.data.screening import screen
from bearing_jax.errors import InputError
from bearing_jax.models.inference import window_intermediates
from bearing_jax.report.inside_figure import Inside
from bearing_jax.runs.model import Model, read_model


def look_inside(
    recordings: Inputs, model: PathLike | Model, *, start: float = 0.0, **facts: Unpack[Facts]
) -> list[Inside]:
    """A network's inner values, on the window that begins `start` seconds into each recording."""
    opened = model if isinstance(model, Model) else read_model(as_path(model))
    if opened.preprocessing.channels:
        raise InputError("look_inside shows a model of one channel, and this one takes several.")
    found = gather(recordings, make_hints(**facts))
    return [_inside(e if isinstance(e, Recording) else load(e), opened, start) for e in found]


def _inside(recording: Recording, model: Model, start: float) -> Inside:
    rate, length = model.preprocessing.sample_rate, model.preprocessing.window
    problems = screen(recording).problems
    if problem := next(iter(problems), None) or model.preprocessing.shortfall(
        len(recording.signal), recording.sample_rate
    ):
        raise InputError(f"{recording.name}: {problem}.")
    signal = model.preprocessing.apply(recording.signal, recording.sample_rate)
    if not 0 <= start <= (latest := (len(signal) - length) / rate):
        raise InputError(f"{recording.name}: start is {start}; give from 0 to {latest:g} s.")
    first, network = round(start * rate), next(iter(model.classifiers.values()))
    window, logits, values = window_intermediates(network, signal[first : first + length])
    places, name = np.arange(len(window)), model.classes[logits[: len(model.classes)].argmax()]
    is_spectrum = network.input == "spectrum"
    axis = (places + 1) * rate / length if is_spectrum else (first + places) / rate
    unit = "Hz" if is_spectrum else "s"
    return Inside(recording.name, recording.label, name, window, axis, unit, values)
