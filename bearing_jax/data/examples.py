"""Simulated recordings of a small plant, as WAV files in g. The manual's examples use them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import soundfile

from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.simulator import Machine, ring, simulate

CONTENTS = {
    "pump.wav": "a pump at 1480 rpm, with a fault on the outer race of its 6205 bearing",
    "today.csv": "a manifest of one recording from each of four machines",
    "route": "twelve weekly recordings of three measuring points",
    "labelled": "the pump when it is sound, when it cavitates, and with that fault",
    "new.wav": "another recording of the pump cavitating",
}

_RATE = 25_600
_PUMP = Machine(
    _RATE,
    1480,
    BEARINGS["6205"],
    resonances=(2600.0,),
    fault_level=0.1,
    shaft_levels=(0.012, 0.006),
    rumble_level=0.03,
    noise_level=0.02,
)
_FAN = replace(_PUMP, resonances=(3400.0,))
_BLOWER = replace(_PUMP, rpm=2950, resonances=(1900.0, 4100.0))
_UNBALANCED_G = 0.07
"""At the fan's speed this is 4.4 mm/s."""
_BUBBLES_A_SECOND = 300
_FIRST_MONDAY, _WEEKS, _ONSET_WEEK = date(2025, 1, 6), 12, 8
_TODAY = """\
path,machine,rpm,bearing,unit,machine_class
pump.wav,Pump,1480,6205,g,2-rigid
today/fan.wav,Fan,1480,6205,g,2-rigid
today/blower.wav,Blower,2950,6205,g,2-rigid
today/conveyor.wav,Conveyor,1480,6205,g,2-rigid
"""


def write_examples(folder: Path) -> None:
    """Always the same files, and only into a new or empty folder."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Name a new folder for the examples.")
    for name, signal in _recordings(np.random.default_rng(0)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            soundfile.write(file, signal, _RATE, "FLOAT", format="WAV")
    (folder / "today.csv").write_text(_TODAY, encoding="utf-8")


def _recordings(rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    yield "pump.wav", simulate(_PUMP, "outer", 4, rng)
    unbalanced = replace(_FAN, shaft_levels=(_UNBALANCED_G, 0.006))
    yield "today/fan.wav", simulate(unbalanced, "normal", 2, rng)
    yield "today/blower.wav", simulate(_BLOWER, "normal", 2, rng)
    yield "today/conveyor.wav", np.zeros(2 * _RATE)  # Its cable is off.
    for week in range(_WEEKS):
        name = f"{_FIRST_MONDAY + timedelta(weeks=week)}.wav"
        weeks_worn = max(week + 1 - _ONSET_WEEK, 0)
        worn = replace(_PUMP, fault_level=0.04 * weeks_worn)
        yield f"route/Pump DE/{name}", simulate(worn, "outer" if weeks_worn else "normal", 1, rng)
        yield f"route/Fan DE/{name}", simulate(_FAN, "normal", 1, rng)
        is_off = week == _WEEKS - 1
        signal = np.zeros(_RATE) if is_off else simulate(_FAN, "normal", 1, rng)
        yield f"route/Conveyor DE/{name}", signal
    for take in (1, 2):
        yield f"labelled/normal/{take}.wav", simulate(_PUMP, "normal", 3, rng)
        yield f"labelled/outer/{take}.wav", simulate(_PUMP, "outer", 3, rng)
        yield f"labelled/cavitation/{take}.wav", _cavitating(3, rng)
    yield "new.wav", _cavitating(3, rng)


def _cavitating(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Bubbles collapse at random times, and ring the casing."""
    signal = simulate(_PUMP, "normal", seconds, rng)
    collapses = rng.random(len(signal)) < _BUBBLES_A_SECOND / _RATE
    force = np.where(collapses, rng.lognormal(0, 0.7, len(signal)), 0)
    return signal + 0.08 * ring(replace(_PUMP, resonances=(3900.0,)), force)
