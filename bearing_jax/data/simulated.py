"""The built-in task: two simulated machines that differ in speed, structure, rate and noise."""

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.physics.kinematics import fault_orders
from bearing_jax.physics.simulator import CONDITIONS, Machine, simulate

_BEARING = fault_orders(balls=9, ball_diameter=7.94, pitch_diameter=39.04)
TEST_RIG = Machine(sample_rate=12_000, rpm=1800, orders=_BEARING, resonances=(2900.0, 3700.0))
PUMP = Machine(
    sample_rate=16_000,
    rpm=1700,
    orders=_BEARING,
    resonances=(1700.0, 2400.0),
    damping=0.05,
    shaft_levels=(0.9, 0.3, 0.5, 0.2),
    noise_level=0.45,
)
_SECONDS = 4.0


def simulated_domains() -> tuple[list[Recording], list[Recording]]:
    """One recording per condition from the test rig, and one from the pump. Always the same."""
    rng = np.random.default_rng(0)
    source, target = (
        [
            Recording(
                simulate(machine, condition, _SECONDS, rng),
                machine.sample_rate,
                label=condition,
                rpm=machine.rpm,
                name=f"simulated {name}, {condition}",
                orders=machine.orders,
                specimen=f"{name} {condition}",
            )
            for condition in CONDITIONS
        ]
        for name, machine in (("test rig", TEST_RIG), ("pump", PUMP))
    )
    return source, target
