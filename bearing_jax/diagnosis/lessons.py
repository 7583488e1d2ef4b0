"""The recordings that the bundled model learns from: simulated, real, and both at once."""

import enum
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load
from bearing_jax.data.recording import Recording
from bearing_jax.data.sources import find_entries
from bearing_jax.diagnosis.measurement import measure
from bearing_jax.physics.interference import Rng, Site, add_impacts, log_uniform
from bearing_jax.physics.kinematics import FAULTS
from bearing_jax.physics.scenes import draw_machine, sound_background, with_fault, with_interference

RIGS = {
    "cwru": ("cwru", "cwru_fan"),
    "hit_spectraquest": ("hit_spectraquest",),
    "uestc": ("uestc",),
    "gearbox": ("gearbox",),
    "ims": ("ims",),
}
"""The folders of each. CWRU's two sensors are on one rig, and are left out together."""
IMS_SOUND, IMS_FAULTY = range(528), range(549, 982)
"""Snapshots. The run has no labels: its outer race's line leaves its early range at 540, and the
machine is stopped in the last two."""

_SIMULATED = 1000
_PER_RIG = 240
_TWO_FAULTS = 0.25
_LOOKALIKES = 0.03
"""The share of sound machines that get another's impacts near one of their fault orders."""


class Source(enum.Enum):
    SIMULATED = "simulated machines"
    MIXED = "real sound backgrounds with simulated faults"
    REAL = "real faults"


class Lesson(NamedTuple):
    recording: Recording
    source: Source
    rig: str | None


def read_folder(folder: Path) -> list[tuple[Recording, dict[str, str]]]:
    """Its labelled recordings, each with its row of the manifest."""
    found = []
    for entry in find_entries(folder, Hints()):
        recording = load(entry)
        if "snapshot" in entry.columns:
            at = int(entry.columns["snapshot"])
            label = "normal" if at in IMS_SOUND else "outer" if at in IMS_FAULTY else None
            recording = replace(recording, label=label)
        if recording.label:
            found.append((recording, dict(entry.columns)))
    return found


def site_of(recording: Recording) -> Site:
    """With the speed that its signal shows, so that interference can be geared to its shaft."""
    return Site(recording.signal, recording.sample_rate, measure(recording).speed.rpm / 60)


def lessons(data_dir: Path) -> Iterator[Lesson]:
    rng = np.random.default_rng(0)
    for _ in range(_SIMULATED):
        yield Lesson(simulated_recording(rng), Source.SIMULATED, None)
    for rig, folders in RIGS.items():
        real = [(r, site_of(r)) for name in folders for r, _ in read_folder(data_dir / name)]
        sound = [each for each in real if each[0].label == "normal"]
        faulty = [each for each in real if each[0].label != "normal"]
        for _ in range(_PER_RIG // 2):
            yield Lesson(_on_real_background(rng, *_any(rng, sound)), Source.MIXED, rig)
        for _ in range(_PER_RIG * len(folders) if faulty else 0):
            recording, site = _any(rng, faulty if rng.random() < 0.7 else sound)
            yield Lesson(_disturbed(rng, recording, _excerpt(rng, site)), Source.REAL, rig)


def simulated_recording(rng: Rng) -> Recording:
    condition = str(rng.choice(["normal", *FAULTS], p=[0.34, 0.22, 0.22, 0.22]))
    machine = draw_machine(rng, condition)
    site = sound_background(rng, machine, min(log_uniform(rng, 10, 200) * 60 / machine.rpm, 5))
    if condition != "normal":
        site = with_fault(rng, site, machine, condition)
    if condition == "outer" and rng.random() < _TWO_FAULTS:
        second = replace(draw_machine(rng, "inner"), orders=machine.orders, slip=machine.slip)
        rung = replace(second, resonances=machine.resonances, fault_level=log_uniform(rng, 0.4, 2))
        site, condition = with_fault(rng, site, rung, "inner"), "inner+outer"
    nameplate = machine.rpm * (1 + rng.uniform(-0.06, 0.06) * rng.choice([0, 0.2, 1]))
    stated = Recording(site.signal, site.sample_rate, condition, nameplate, orders=machine.orders)
    return _disturbed(rng, stated, site)


def _on_real_background(rng: Rng, recording: Recording, site: Site) -> Recording:
    condition = str(rng.choice(["normal", *FAULTS], p=[0.4, 0.2, 0.2, 0.2]))
    machine, site = draw_machine(rng, condition), _excerpt(rng, site)
    orders = recording.orders or machine.orders
    if condition != "normal":
        rings = tuple(
            each * min(1, site.sample_rate / machine.sample_rate) for each in machine.resonances
        )
        site = with_fault(rng, site, replace(machine, orders=orders, resonances=rings), condition)
    return _disturbed(rng, replace(recording, label=condition, orders=orders), site)


def _disturbed(rng: Rng, recording: Recording, site: Site) -> Recording:
    if recording.label == "normal" and recording.orders and rng.random() < _LOOKALIKES:
        order = recording.orders.strikes(str(rng.choice(FAULTS))) * rng.uniform(0.94, 1.06)
        site = add_impacts(rng, site, order, log_uniform(rng, 0.3, 3))
    else:
        site = with_interference(rng, site)
    return replace(recording, signal=site.signal, sample_rate=site.sample_rate)


def _excerpt(rng: Rng, site: Site) -> Site:
    samples = min(len(site.signal), round(log_uniform(rng, 1, 14) * site.sample_rate))
    start = rng.integers(len(site.signal) - samples + 1)
    return site._replace(signal=site.signal[start : start + samples])


def _any(rng: Rng, options: Sequence[tuple[Recording, Site]]) -> tuple[Recording, Site]:
    return options[int(rng.integers(len(options)))]
