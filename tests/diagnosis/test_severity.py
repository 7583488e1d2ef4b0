import numpy as np
import pytest

from bearing_jax import Recording
from bearing_jax.diagnosis.severity import severity
from benchmarks.monitoring_cases import UNITS, tone_recording

RATE = 12_800
TIMES = np.arange(2 * RATE) / RATE


def shaking(*mm_s, rpm=1480, **facts):
    """With these RMS velocities at 1x, 2x and so on."""
    waves = (v * np.sin(2 * np.pi * k * rpm / 60 * TIMES + k) for k, v in enumerate(mm_s, 1))
    return Recording(np.sqrt(2) * sum(waves), RATE, rpm=rpm, **{"unit": "mm/s"} | facts)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("hertz", [20, 50, 500])
@pytest.mark.parametrize("seconds", [0.53, 1, 7.3])
def test_velocity_matches_the_closed_form(unit, hertz, seconds):
    found = severity(tone_recording(3.0, hertz, unit, seconds))
    assert found.velocity_mm_s == pytest.approx(3.0, rel=0.01)


def test_peak_acceleration_is_the_same_from_either_kind_of_sensor():
    peak = 3e-3 * np.sqrt(2) * 2 * np.pi * 50 / 9.80665
    wave = np.sin(2 * np.pi * 50 * TIMES)
    for unit, signal in (("g", 1 + peak * wave), ("mm/s", 3 * np.sqrt(2) * wave)):
        assert severity(Recording(signal, RATE, unit=unit)).peak_g == pytest.approx(peak, rel=1e-3)


@pytest.mark.parametrize("unit", [None, "V"])
def test_no_unit_is_guessed(unit):
    assert severity(shaking(18, unit=unit)) is None


@pytest.mark.parametrize(
    ("machine_class", "zones"),
    [("2-rigid", "ACDDD"), ("1-flexible", "AABCD"), ("4,6,20", "AABCC"), (None, "---CD")],
)
def test_zones(machine_class, zones):
    found = [severity(shaking(v, machine_class=machine_class)) for v in (1, 3, 5, 8, 18)]
    assert "".join(each.zone or "-" for each in found) == zones


def test_a_slow_machine_is_measured_from_2_hz():
    assert severity(shaking(5, rpm=330)).velocity_mm_s == pytest.approx(5, rel=0.01)


def test_a_part_of_the_band_earns_no_good_zone():
    smooth = shaking(1, machine_class="2-rigid")
    slow = Recording(smooth.signal[::16], RATE / 16, unit="mm/s", machine_class="2-rigid")
    assert (severity(slow).band, severity(slow).zone) == ((10, 400), None)


@pytest.mark.parametrize(
    ("harmonics", "carrier"),
    [
        ((9, 2, 1), "1x"),
        ((4, 8, 1), "2x"),
        ((6, 4, 4, 3, 3), "harmonics"),
        ((1, 0, 0, 0, 9), "other"),
    ],
)
def test_what_carries_the_vibration_is_found_from_a_nameplate_speed(harmonics, carrier):
    assert severity(shaking(*harmonics, rpm=1455), rpm=1500).carrier == carrier
