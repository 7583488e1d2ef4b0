"""Simulated signals and routes whose right answers are known. Tests use them too."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from bearing_jax import Recording
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.simulator import Machine, simulate

RATE = 25_600
RPM = 1480
UNITS = {
    "g": (False, 1 / 9.80665, None),
    "m/s2": (False, 1.0, None),
    "mm/s": (True, 1000.0, None),
    "in/s": (True, 1 / 0.0254, None),
    "V": (False, 0.1 / 9.80665, "100mV/g"),
}
"""Whether each is a velocity, how many of it make one SI unit, and the sensor's sensitivity."""


def tone_recording(mm_s: float, hertz: float, unit: str, seconds: float = 1.0) -> Recording:
    """A tone of that RMS velocity, on a large offset and beside a stronger tone at 1.5 kHz."""
    is_velocity, per_si, sensitivity = UNITS[unit]
    times = np.arange(round(seconds * RATE)) / RATE
    signal = np.zeros(len(times))
    for rms, frequency in ((mm_s, hertz), (2 * mm_s, 1500)):
        amplitude = np.sqrt(2) * rms / 1000 * (1 if is_velocity else 2 * np.pi * frequency)
        signal += per_si * amplitude * np.sin(2 * np.pi * frequency * times + 1)
    return Recording(signal + 10 * signal.std(), RATE, unit=unit, sensitivity=sensitivity)


def vibration(
    seed: int,
    fault: float = 0.0,
    gain_db: float = 0.0,
    rpm: float = RPM,
    rate: int = RATE,
    seconds: float = 1.0,
) -> np.ndarray:
    """A simulated machine on a 6205 bearing, in g. `fault` is the outer race's: 1 is plain."""
    speed = rpm / RPM
    machine = Machine(
        rate,
        rpm,
        BEARINGS["6205"],
        resonances=(2600.0,),
        shaft_levels=(0.1, 0.05),
        fault_level=fault,
    )
    signal = simulate(machine, "outer" if fault else "normal", seconds, np.random.default_rng(seed))
    return (0.1 * speed**2 * 10 ** (gain_db / 20) * signal).astype(np.float32)


def day(number: int) -> str:
    return str(date(2025, 1, 1) + timedelta(days=number))


def write_point(folder: Path, signals: Iterable[np.ndarray], first_day: int = 0) -> None:
    """A file for each day, named for it."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, signal in enumerate(signals, first_day):
        np.save(folder / f"{day(number)}.npy", signal)
