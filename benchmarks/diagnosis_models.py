"""Compares ways to make the bundled model, with each rig left out in turn.

    python -m benchmarks.diagnosis_models DATA_DIR

The comb networks are fitted as the shipped ones are, to some or all of the lessons. The papers'
networks read the envelope spectrum itself, on an axis of each fault's orders. They are trained on
the simulated lessons, alone or with DBDA towards the other rigs' real ones, unlabelled.
"""

import collections
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

import bearing_jax
from bearing_jax import methods, models
from bearing_jax.diagnosis import lessons, limits, rebuild, rules
from bearing_jax.diagnosis.bundled import CLASSES, without_rig
from bearing_jax.diagnosis.combs import band_weights
from bearing_jax.diagnosis.explanation import candidates, explain
from bearing_jax.diagnosis.lessons import Source
from bearing_jax.diagnosis.measurement import Measurement, measure
from bearing_jax.physics.interference import KINDS, add_white_noise
from bearing_jax.physics.kinematics import FAULTS, FaultOrders
from benchmarks.diagnosis import OUTCOMES, RIGS, Trial, outcome, read_folders, select, table

POINTS, POOLED, STEPS, BATCH = 512, 4, 300, 32
NETWORKS = {"AttenResNet18": models.AttenResNet18, "IARSN": models.IARSN}
SOURCES = {
    "simulated machines": [Source.SIMULATED],
    "and simulated faults on real backgrounds": [Source.SIMULATED, Source.MIXED],
    "and real faults (shipped)": list(Source),
}


def order_spectra(measured: Measurement, orders: FaultOrders) -> np.ndarray:
    """(point, fault): the deepest band at each order, up to four times each fault's."""
    spectra, shaft_hz = measured.channels[0].spectra, measured.speed.rpm / 60
    depth = (np.sqrt(spectra.modulation) * band_weights(spectra.bands, shaft_hz)[:, None]).max(0)
    strikes = np.array([orders.strikes(each) for each in FAULTS])
    at = np.outer(np.linspace(0, 4, POINTS * POOLED + 1), strikes) * shaft_hz / spectra.step
    starts = np.minimum(at.astype(int), len(depth) - 1)
    peaks = np.stack([np.maximum.reduceat(depth, each)[:-1] for each in starts.T], 1)
    return np.log1p(peaks.reshape(POINTS, POOLED, -1).max(1) / 0.03).astype(np.float32)


def trials(data_dir: Path) -> Iterator[Trial]:
    """The 91 and the ball faults: as they are, in noise, and under two kinds of interference."""
    rng, folders = np.random.default_rng(1), read_folders(data_dir, [*RIGS, "cwru_fan"])
    for trial in select(folders, "scored", folders) + select(folders, "ball", folders):
        yield trial
        site, kinds = lessons.site_of(trial.recording), list(KINDS.values())
        for kind in (add_white_noise, *(kinds[at] for at in rng.permutation(len(kinds))[:2])):
            signal, sample_rate, _ = kind(rng, site, rng.choice([0.65, 1.7]))
            yield trial.changed(signal=signal, sample_rate=sample_rate)


def paper_network(name: str, method: methods.Method) -> Callable[..., np.ndarray]:
    """A function that trains it afresh, and gives its names for some spectra."""
    network = NETWORKS[name](len(CLASSES), channels=len(FAULTS), width=16, rngs=nnx.Rngs(0))
    optimizer = optax.adamw(optax.cosine_decay_schedule(2e-3, STEPS))
    trainer = bearing_jax.make_trainer(network, method, optimizer, steps=STEPS)
    step = jax.jit(trainer.step)

    def names(x: np.ndarray, y: np.ndarray, target: np.ndarray, judged: np.ndarray) -> np.ndarray:
        rng, state = np.random.default_rng(0), trainer.init(jax.random.key(0))
        for key in jax.random.split(jax.random.key(1), STEPS):
            rows, others = (rng.integers(len(each), size=BATCH) for each in (x, target))
            unlabelled = {"target": target[others]} if method.adapts else {}
            state, _ = step(key, state, source=x[rows], labels=y[rows], **unlabelled)
        trained = trainer.network(state)
        trained.eval()
        shares = np.asarray(jax.nn.softmax(nnx.jit(lambda n, x: n(x)[0])(trained, judged)))
        return np.where(shares.max(1) > limits.NAMED, np.array(CLASSES)[shares.argmax(1)], "")

    return names


def main(data_dir: Path) -> None:
    examples, source, real = [], [], []
    for lesson in lessons.lessons(data_dir):
        recording, measured = lesson.recording, measure(lesson.recording)
        examples += rebuild.examples_of(lesson, candidates(measured, recording.bearings))
        spectra = order_spectra(measured, recording.orders)
        if lesson.source is Source.SIMULATED and recording.label in CLASSES:
            source.append((spectra, CLASSES.index(recording.label)))
        elif lesson.source is Source.REAL:
            real.append((spectra, lesson.rig))
    fitted = {name: rebuild.fit(examples, sources) for name, sources in SOURCES.items()}
    said, truth, rigs, judged = collections.defaultdict(list), [], [], []
    for rig, recording, _ in trials(data_dir):
        measured = measure(recording)
        for name, weights in fitted.items():
            explained = explain(measured, recording.bearings, without_rig(rig, weights))
            said[f"Combs, {name}"].append(rules.decide(rules.Case(measured, explained)).name)
        truth.append(recording.label)
        rigs.append(rig)
        judged.append(order_spectra(measured, recording.orders))

    x, y = map(np.array, zip(*source, strict=True))
    for network in NETWORKS:
        alone = paper_network(network, methods.source_only())
        said[f"{network}, simulated machines"] = alone(x, y, x, np.array(judged))
        adapted = paper_network(network, methods.dbda())
        targets = {rig: np.array([each for each, own in real if own != rig]) for rig in RIGS}
        names = {rig: adapted(x, y, targets[rig], np.array(judged)) for rig in RIGS}
        said[f"{network}, with DBDA to real"] = [names[rig][at] for at, rig in enumerate(rigs)]
    counts = {name: collections.Counter(map(outcome, truth, each)) for name, each in said.items()}
    rows = ([name, c.total(), *(c[each] for each in OUTCOMES)] for name, c in counts.items())
    table(["model", "count", *OUTCOMES], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
