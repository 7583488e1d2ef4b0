"""Random simulated machines, with all that can be mistaken for a bearing's fault."""

from dataclasses import replace

import numpy as np

from bearing_jax.physics.interference import KINDS, Rng, Site, add_white_noise, log_uniform
from bearing_jax.physics.kinematics import FaultOrders, fault_orders
from bearing_jax.physics.simulator import (
    Machine,
    fault_vibration,
    ring,
    shaft_turns,
    simulate,
    slipped_orders,
)

TRAINING_STRENGTHS = ((0.25, 0.5), (0.8, 1.3), (2.2, 3.0))
"""Of interference. The gaps are left for scoring."""


def draw_machine(rng: Rng, condition: str) -> Machine:
    orders, rpm = _bearing(rng), log_uniform(rng, 400, 3600)
    rate = float(rng.choice([8000, 10_000, 12_000, 12_800, 20_000, 25_600]))
    loose = rng.random() < (0.6 if condition == "ball" else 0.08)
    shaft = log_uniform(rng, 0.02, 3) * rng.lognormal(0, 0.9, 8) / np.arange(1, 9) ** rng.random()
    return Machine(
        sample_rate=rate,
        rpm=rpm,
        orders=orders,
        resonances=tuple(log_uniform(rng, 900, 0.45 * rate) for _ in range(rng.integers(1, 5))),
        damping=log_uniform(rng, 0.01, 0.15),
        fault_level=log_uniform(rng, 0.4, 8),
        shaft_levels=tuple(shaft[: rng.integers(2, 9)]),
        rumble_level=log_uniform(rng, 0.2, 1),
        noise_level=log_uniform(rng, 0.03, 0.7),
        slip=rng.uniform(-0.008, 0.02) * rng.choice([0.3, 1, 2], p=[0.4, 0.35, 0.25]),
        jitter=log_uniform(rng, 0.01, 0.05) if loose else log_uniform(rng, 1e-4, 0.02),
        scatter=log_uniform(rng, 0.3, 1.5) if loose else log_uniform(rng, 0.03, 0.6),
        load_zone=log_uniform(rng, 0.1, 1.5),
        preload=rng.random() ** 3 * 0.8,
        rotating_load=rng.uniform(0.01, 1) * (rng.random() < 0.4),
        fading=rng.uniform(0, 1.5 if loose else 0.6) * (rng.random() < 0.6),
        spall=log_uniform(rng, 0.02, 0.5) * (rng.random() < 0.25),
        between_samples=True,
    )


def sound_background(rng: Rng, machine: Machine, seconds: float) -> Site:
    """Even a sound bearing swells a little at its fault orders, as its balls pass the load."""
    signal = simulate(machine, "normal", seconds, rng)
    orders, turns = slipped_orders(machine), shaft_turns(machine, len(signal))
    passing = 2 * np.pi * turns * rng.choice([orders.bpfo, orders.bpfi])
    depth, decay = rng.uniform(0, 0.4), rng.uniform(0, 0.4)
    swell = 1 + depth * sum(decay**k * np.sin((k + 1) * passing + rng.normal()) for k in range(3))
    rolling = replace(machine, resonances=(log_uniform(rng, 900, 0.45 * machine.sample_rate),))
    signal += rng.uniform(0, 0.8) * swell * ring(rolling, rng.standard_normal(len(signal)))
    return Site(signal, machine.sample_rate, machine.rpm / 60)


def with_fault(rng: Rng, site: Site, machine: Machine, fault: str) -> Site:
    """The machine's fault on any background, at its level times that of the background's hiss."""
    machine = replace(machine, sample_rate=site.sample_rate, rpm=60 * site.shaft_hz)
    impacts = fault_vibration(machine, fault, len(site.signal), rng)
    hiss = min(site.signal.std(), 1.5 * np.diff(site.signal).std())
    return site._replace(signal=site.signal + hiss * impacts)


def with_interference(rng: Rng, site: Site) -> Site:
    """One kind, white noise, or nothing."""
    strength = rng.uniform(*TRAINING_STRENGTHS[rng.integers(len(TRAINING_STRENGTHS))])
    if (draw := rng.random()) < 0.6:
        return list(KINDS.values())[rng.integers(len(KINDS))](rng, site, strength)
    return add_white_noise(rng, site, strength) if draw < 0.8 else site


def _bearing(rng: Rng) -> FaultOrders:
    if rng.random() < 0.2:  # Many small bearings are like this, with orders near 3, 4 and 5.
        return fault_orders(8, rng.uniform(0.222, 0.243), 1.0)
    balls = int(rng.integers(7, 11) if rng.random() < 0.65 else rng.integers(6, 23))
    # The balls fill from half to nine tenths of the pitch circle.
    ratio = min(rng.uniform(0.48, 0.9 if balls > 10 else 0.7) * np.pi / balls, 0.31)
    return fault_orders(balls, ratio, 1.0, rng.uniform(0, 40) * (rng.random() < 0.2))
