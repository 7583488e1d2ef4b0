import dataclasses

import numpy as np
import pytest

from bearing_jax.physics.envelope import envelope_spectrum
from bearing_jax.physics.kinematics import fault_orders
from bearing_jax.physics.simulator import Machine, simulate

SKF_6205 = fault_orders(9, 7.94, 39.04)
MACHINES = pytest.mark.parametrize(
    "machine",
    [
        Machine(12_000, 1797, SKF_6205, slip=0, jitter=0.001),
        Machine(25_600, 900, fault_orders(13, 9.0, 46.0, 15), (5000.0,), slip=0, jitter=0.001),
    ],
)


def order_spectrum(machine, condition):
    signal = simulate(machine, condition, 8, np.random.default_rng(0))
    frequencies, amplitudes = envelope_spectrum(signal, machine.sample_rate)
    orders = frequencies * 60 / machine.rpm
    shown = (orders > 1.5) & (orders < 20)
    return orders[shown], amplitudes[shown] / np.median(amplitudes[shown])


def height(spectrum, order):
    orders, amplitudes = spectrum
    return amplitudes[abs(orders - order) < 0.02].max()


def test_geometry_gives_the_published_orders():
    np.testing.assert_allclose(SKF_6205, (3.5848, 5.4152, 2.3568, 0.3983), atol=5e-4)


@MACHINES
@pytest.mark.parametrize("condition", ["outer", "inner", "ball"])
def test_envelope_lines_fall_where_the_geometry_says(machine, condition):
    bpfo, bpfi, bsf, ftf = machine.orders
    line, sideband = {"outer": (bpfo, 0), "inner": (bpfi, 1), "ball": (2 * bsf, ftf)}[condition]
    orders, amplitudes = spectrum = order_spectrum(machine, condition)
    assert orders[amplitudes.argmax()] == pytest.approx(line, rel=0.003)
    for order in (2 * line, line - sideband, line + sideband):
        assert height(spectrum, order) > 10
    if condition == "outer":  # A fault that stays in the load zone is not modulated.
        assert height(spectrum, line + 1) < height(spectrum, line) / 20


@MACHINES
def test_a_healthy_machine_has_shaft_harmonics_and_no_envelope_line(machine):
    assert order_spectrum(machine, "normal")[1].max() < 5
    signal = simulate(machine, "normal", 8, np.random.default_rng(0))
    assert abs(np.fft.rfft(signal)).argmax() / 8 == pytest.approx(machine.rpm / 60, abs=0.13)


def test_slip_lowers_the_outer_line_and_raises_the_inner():
    machine = Machine(12_000, 1797, SKF_6205, slip=0.02, jitter=0.001)
    for condition, line in (("outer", 3.513), ("inner", 5.487)):
        orders, amplitudes = order_spectrum(machine, condition)
        assert orders[amplitudes.argmax()] == pytest.approx(line, abs=0.01)


def test_impacts_ring_the_resonance():
    machine = dataclasses.replace(Machine(12_000, 1797, SKF_6205), shaft_levels=())
    signal = simulate(machine, "outer", 1, np.random.default_rng(0))
    assert abs(np.fft.rfft(signal)).argmax() == pytest.approx(machine.resonances[0], abs=110)
