"""The speed is settled before any fault is looked for."""

from unittest import mock

import numpy as np
import pytest

from bearing_jax.data.recording import Tachometer
from bearing_jax.diagnosis import measurement
from bearing_jax.dsp.tachometer import read_tachometer
from bearing_jax.physics.simulator import Machine, shaft_turns
from tests.diagnosis.machines import PUMP, judged, plus, pulses, record

RATE = PUMP.sample_rate
TURNS = shaft_turns(Machine(RATE, PUMP.rpm, PUMP.orders, drift=0.7), 4 * RATE)
SECONDS = np.arange(len(TURNS)) / RATE
RPM = 60 * np.gradient(TURNS, SECONDS)
TIMES = np.interp(np.arange(0.3, TURNS[-1]), TURNS, SECONDS)
NOISE = np.random.default_rng(0).normal(size=len(TURNS))
TACHOMETERS = {
    "pulses": Tachometer(5.0 * (TURNS % 1 < 0.1) + 0.1 * NOISE, RATE),
    "a probe's dips": Tachometer(-8 - 2.0 * (TURNS % 1 < 0.05), RATE),
    "an encoder": Tachometer(np.sin(2 * np.pi * 30 * TURNS), RATE, pulses=30),
    "times": Tachometer(TIMES, None),
    "times, one missed and one stray": Tachometer(np.r_[np.delete(TIMES, 40), 3.005, np.nan], None),
    "rpm": Tachometer(RPM[::100] + 5 * NOISE[::100], RATE / 100),
    "hz": Tachometer(RPM / 60, RATE, unit="hz"),
}


def run_up(condition):
    """The shaft's own lines and the impacts follow `TURNS`, and the resonances stay."""
    steady = record(condition, shaft_levels=(), rumble_level=0, noise_level=0, seconds=4)
    impacts = np.interp(TURNS * 60 / PUMP.rpm, SECONDS, steady.signal)
    return record("normal", drift=0.7).signal + impacts


@pytest.mark.parametrize("kind", TACHOMETERS)
def test_every_kind_of_tachometer_gives_the_shafts_angle(kind):
    signal, rate, per_turn, _, unit = TACHOMETERS[kind]
    course, hertz = read_tachometer(signal, rate, per_turn, unit, 4)
    assert np.ptp(hertz * np.interp(SECONDS, *course) - TURNS) < 0.05


@pytest.mark.parametrize("values", [NOISE, 0 * NOISE, np.nan * NOISE])
def test_a_dead_tachometer_is_named_and_not_used(values):
    verdict = judged(record("outer"), tachometer=Tachometer(values, RATE))
    assert verdict.verdict == "outer"
    assert any("tachometer" in each for each in verdict.reasons)


@pytest.mark.parametrize("condition", ["normal", "inner", "outer"])
@pytest.mark.parametrize("facts", [{"rpm": None, "tachometer": TACHOMETERS["pulses"]}, {}])
def test_a_run_up(condition, facts):
    verdict = judged(record(condition), signal=run_up(condition), **facts)
    assert verdict.verdict == condition
    assert verdict.rpm == pytest.approx(PUMP.rpm, rel=0.005)


@pytest.mark.parametrize("condition", ["normal", "inner", "outer"])
@pytest.mark.parametrize("known", [(900, 2400), None])
def test_the_speed_is_found_in_a_range_or_with_none(condition, known):
    verdict = judged(record(condition), rpm=None, rpm_range=known)
    assert verdict.verdict == condition
    assert verdict.rpm == pytest.approx(PUMP.rpm, rel=0.001)


@pytest.mark.parametrize("preload", [0.1, 1])
def test_a_speed_at_which_another_fault_would_fit_is_denied(preload):
    """With an even load the fault has no sidebands, and only the shaft's tones deny the speed."""
    inner = record("inner", slip=0, preload=preload)
    verdict = judged(inner, rpm=PUMP.rpm * PUMP.orders.bpfi / PUMP.orders.bpfo)
    assert (verdict.verdict, verdict.faults, verdict.rpm) == ("uncertain", [], None)
    assert "grounds for 1750 rpm" in verdict.reasons[0]


@pytest.mark.parametrize("order", [0.43, 0.5])
def test_a_rub_or_a_belt_with_a_tone_of_its_own_does_not_deny_the_speed(order):
    tone = np.sin(2 * np.pi * order * PUMP.rpm / 60 * SECONDS)
    assert judged(plus(record("outer"), pulses(order, resonance=1200) + tone)).verdict == "outer"


@pytest.mark.parametrize(("drift", "is_followed"), [(0, False), (0.02, True), (0.1, True)])
def test_only_a_speed_that_may_have_changed_is_followed(drift, is_followed):
    with mock.patch.object(measurement, "follow", wraps=measurement.follow) as follow:
        assert judged(record("outer", drift=drift, shaft_levels=(1, 1, 1))).verdict == "outer"
    assert follow.called == is_followed


def test_plain_noise_is_not_followed():
    with mock.patch.object(measurement, "follow") as follow:
        assert judged(record("normal"), signal=NOISE, rpm=None).verdict == "unusable"
    assert not follow.called


def test_no_fault_moves_a_speed_that_was_measured():
    verdict = judged(record("outer", shaft_levels=()), rpm=1.07 * PUMP.rpm, rpm_tolerance=0)
    assert verdict.verdict == "uncertain"
    assert verdict.rpm == pytest.approx(1.07 * PUMP.rpm)


def test_a_speed_that_nothing_shows_is_said_to_be_unsettled():
    hidden = record("normal", shaft_levels=())
    assert "so 1750 rpm is taken" in judged(hidden).reasons[-1]
    lost = judged(hidden, rpm=None)
    assert (lost.verdict, lost.rpm) == ("uncertain", None)
    assert "speed cannot be found" in lost.reasons[0]


@pytest.mark.parametrize("swing", [0.04, 0.08])
def test_a_speed_that_hunts_never_clears_a_fault(swing):
    hunting = SECONDS + swing * np.sin(1.6 * SECONDS) / 1.6
    signal = np.interp(hunting, SECONDS, record("outer", fault_level=0.4).signal)
    assert judged(record("outer"), signal=signal).verdict in ("outer", "uncertain")


def test_a_tachometer_that_picks_up_the_mains_is_not_used():
    hum = Tachometer(np.sin(2 * np.pi * 50 * SECONDS), RATE)
    verdict = judged(record("outer"), signal=run_up("outer"), tachometer=hum)
    assert verdict.verdict == "outer"
    assert any("tachometer" in each for each in verdict.reasons)


def test_a_tachometer_with_unstated_pulses_does_not_double_the_speed():
    twice = Tachometer(np.arange(0, 4, 30 / PUMP.rpm), None)
    assert judged(record("normal"), tachometer=twice).rpm == pytest.approx(PUMP.rpm, rel=0.002)
    no_lines = judged(record("normal", shaft_levels=()), tachometer=twice)
    assert "the speed is in doubt" in no_lines.reasons[0]


def test_a_shaft_too_fast_for_the_sample_rate_gets_a_verdict():
    noise = record("normal", sample_rate=1000, resonances=(300.0,))
    assert judged(noise, rpm=9000, orders=None).verdict in ("uncertain", "unusable")
