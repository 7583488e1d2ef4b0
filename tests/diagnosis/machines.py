"""A simulated pump, and what is done to its recordings."""

import dataclasses

import numpy as np

from bearing_jax import Recording, diagnose
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.simulator import Machine, ring, simulate

PUMP = Machine(10_000, 1750, BEARINGS["6205"], resonances=(2600.0,))


def record(condition, seconds=4, seed=0, **changes):
    machine = dataclasses.replace(PUMP, **changes)
    signal = simulate(machine, condition, seconds, np.random.default_rng(seed))
    return Recording(signal, machine.sample_rate, rpm=machine.rpm, orders=machine.orders)


def judged(recording, baseline=None, **changes):
    return diagnose(dataclasses.replace(recording, **changes), baseline=baseline)[0]


def verdict_of(recording, baseline=None):
    return judged(recording, baseline).verdict


def plus(recording, signal):
    return dataclasses.replace(recording, signal=recording.signal + signal)


def pulses(order, samples=40_000, resonance=2600.0):
    turns = np.arange(samples + 1) * PUMP.rpm / 60 / PUMP.sample_rate
    machine = dataclasses.replace(PUMP, resonances=(resonance,))
    return ring(machine, np.diff(np.floor(order * turns)))
