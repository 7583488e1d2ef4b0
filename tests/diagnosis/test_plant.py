"""What a plant adds to a recording, and what its engineer does not know."""

import dataclasses
import json
import re

import numpy as np
import pytest
import scipy.signal

from bearing_jax import diagnose
from bearing_jax.data.recording import Channel
from bearing_jax.diagnosis import limits, words
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.reasons import Why, because
from bearing_jax.physics.bearings import BEARINGS, Bearing
from bearing_jax.physics.geometries import order_densities
from bearing_jax.physics.interference import KINDS, Site
from bearing_jax.physics.kinematics import fault_orders
from bearing_jax.physics.simulator import ring
from tests.diagnosis.machines import PUMP, judged, plus, pulses, record, verdict_of

SHAFT_HZ = PUMP.rpm / 60
SIX_THREE = fault_orders(8, 17.46, 72.5)
"""Its BPFO is 3.04, and its BPFI 4.96."""


def deciding(recording):
    return judge(None, recording).reasons[0]


@pytest.mark.parametrize("order", [3, 5])
def test_pistons_beside_a_fault_order_are_the_shafts(order):
    why, details = deciding(plus(record("normal", orders=SIX_THREE), pulses(order)))
    assert (why, details["cause"], details["order"]) == (Why.HIDDEN_FAULT, "shaft", order)


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_a_fault_is_found_beside_pistons(fault):
    faulty = record(fault, orders=SIX_THREE, slip=0)
    assert verdict_of(plus(faulty, pulses(4, resonance=1200))) == fault


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_a_fault_that_slips_onto_a_shaft_harmonic_is_not_normal(fault):
    faulty = record(fault, orders=SIX_THREE, slip=0.011)
    assert verdict_of(plus(faulty, pulses(4, resonance=1200))) in (fault, "uncertain")


@pytest.mark.parametrize(("is_slipping", "expected"), [(True, "outer"), (False, "uncertain")])
def test_a_bearing_in_step_with_the_shaft_is_known_by_its_slips(is_slipping, expected):
    turns = np.arange(40_001) * SHAFT_HZ / PUMP.sample_rate
    slips = np.interp(turns, [10, 30], [0, 0.5 if is_slipping else 0])
    impacts = ring(PUMP, np.diff(np.floor(3 * turns + slips)))
    assert verdict_of(plus(record("normal", orders=SIX_THREE), impacts)) == expected


def test_twice_the_mains_at_a_fault_order_is_named_as_that():
    orders = PUMP.orders._replace(bpfo=1.005 * 100 / SHAFT_HZ)
    (verdict,) = diagnose(plus(record("normal", orders=orders), pulses(100 / SHAFT_HZ)))
    assert verdict.verdict == "uncertain"
    assert "twice the mains" in verdict.reasons[0]


@pytest.mark.parametrize("tooth", [5, 9, 12])
def test_a_belt_with_a_tooth_on_a_fault_order_is_no_fault_and_hides_none(tooth):
    belt = pulses(PUMP.orders.bpfo / tooth, resonance=1500)
    why, details = deciding(plus(record("normal"), belt))
    assert why is Why.SLOW_IMPACTS
    assert details["order"] == pytest.approx(PUMP.orders.bpfo / tooth, abs=0.005)
    assert verdict_of(plus(record("outer", slip=0), belt)) == "outer"


@pytest.mark.parametrize("kind", KINDS)
def test_no_interference_gives_a_wrong_name_or_clears_a_fault(kind):
    for seed, condition in enumerate(["normal", "inner", "outer"]):
        clean = record(condition, 2)
        site = Site(clean.signal, clean.sample_rate, SHAFT_HZ)
        signal, rate, _ = KINDS[kind](np.random.default_rng(seed), site, 1.7)
        found = judged(clean, signal=signal, sample_rate=rate).verdict
        assert found in (condition, "uncertain")


def test_a_filtered_signal_cannot_earn_normal():
    healthy = record("normal")
    noise = 1e-3 * np.random.default_rng(1).normal(size=len(healthy.signal))
    low = scipy.signal.sosfilt(scipy.signal.butter(8, 0.16, output="sos"), healthy.signal) + noise
    reason = deciding(dataclasses.replace(healthy, signal=low))
    assert reason.why is Why.NARROW_BAND
    assert 800 < reason.details["filled"] < 1600


@pytest.mark.parametrize("corner", [2600, 3300])
def test_nor_can_one_that_is_filtered_above_the_lowest_resonances(corner):
    healthy = record("normal", sample_rate=25_600)
    assert verdict_of(healthy) == "normal"
    low = scipy.signal.sosfilt(
        scipy.signal.butter(8, corner, output="sos", fs=25_600), healthy.signal
    )
    reason = deciding(dataclasses.replace(healthy, signal=low))
    assert reason.why is Why.FILTERED
    assert reason.details["corner"] == pytest.approx(corner, rel=0.2)


def test_deep_pistons_keep_a_machine_from_normal_unless_its_baseline_has_them():
    before, now = (plus(record("normal", seed=seed), 2 * pulses(8)) for seed in (0, 1))
    assert deciding(now).why is Why.DROWNED
    assert verdict_of(now, before) == "normal"


def test_a_ball_whose_rate_wanders_is_found_by_its_hump():
    wandering = record("ball", 10, jitter=0.06, fault_level=2)
    likeliest = judge(None, wandering).explanation.candidates[0]
    assert (likeliest.fault, likeliest.features.hump) == ("ball", 1)
    assert likeliest.probability > limits.SUSPECTED


def test_impacts_at_no_steady_rate_are_not_normal():
    rng = np.random.default_rng(0)
    rattle = ring(PUMP, (rng.random(40_000) < 0.004) * rng.normal(size=40_000))
    assert deciding(plus(record("normal"), rattle)).why is Why.IRREGULAR_IMPACTS


def test_a_longer_recording_finds_a_fainter_fault():
    found = [judged(record("outer", each, fault_level=0.2)) for each in (0.6, 40)]
    assert found[0].probabilities["outer"] < found[1].probabilities["outer"]
    assert found[0].verdict != "outer" == found[1].verdict


def test_the_length_that_is_asked_for_is_enough():
    needed = deciding(record("outer", 0.2)).details["needed"]
    assert needed == limits.shortest_seconds(PUMP.rpm, PUMP.sample_rate)
    assert verdict_of(record("outer", needed)) != "unusable"
    enough = deciding(record("normal", 0.4)).details["needed"]
    assert verdict_of(record("normal", enough)) == "normal"


def test_two_faults_are_reported_as_two():
    verdict = judged(plus(record("outer"), record("inner", seed=1, shaft_levels=()).signal))
    assert {each.fault for each in verdict.faults} == {"inner", "outer"}
    assert verdict.verdict == verdict.faults[0].fault
    assert sum(verdict.probabilities.values()) == pytest.approx(1)
    assert verdict.confidence == max(verdict.probabilities.values()) >= limits.NAMED


def test_the_fault_is_given_to_its_own_bearing_and_channel():
    fan = record("inner", orders=fault_orders(13, 9, 46))
    bearings = [Bearing("drive", PUMP.orders), Bearing("fan", fan.orders)]
    others = (
        Channel("y", fan.signal, fan.sample_rate),
        Channel("z", 0 * fan.signal, fan.sample_rate),
    )
    verdict = judged(record("normal").with_bearings(bearings), channel="x", other_channels=others)
    assert [(f.fault, f.bearing, f.channel) for f in verdict.faults] == [("inner", "fan", "y")]
    assert any("channel z is left out" in each for each in verdict.reasons)


@pytest.mark.parametrize("condition", ["normal", "inner", "outer"])
@pytest.mark.parametrize(
    ("bearing", "orders"),
    [(None, PUMP.orders), ("6309", SIX_THREE), ("NU 216", fault_orders(18, 15, 111.3))],
)
def test_a_bearing_of_unknown_geometry(bearing, orders, condition):
    signal = record(condition, orders=orders, slip=-0.003).signal
    (verdict,) = diagnose(signal, sample_rate=PUMP.sample_rate, rpm=PUMP.rpm, bearing=bearing)
    assert verdict.verdict == condition
    assert all(each.expected is None for each in verdict.faults)


@pytest.mark.parametrize("name", ["6203", "6205"])
def test_a_designation_narrows_the_orders_about_the_true_ones(name):
    for fault in ("inner", "outer"):
        order = BEARINGS[name].strikes(fault)
        narrowed = order_densities(Bearing(name).designation, order)
        assert narrowed[fault] > order_densities(None, order)[fault]
        assert max(("inner", "outer"), key=narrowed.get) == fault


@pytest.mark.parametrize("why", Why)
def test_every_reason_has_words_that_survive_json(why):
    templates = " ".join(words._WORDS[why])
    details = dict.fromkeys(re.findall(r"{(\w+):", templates), 1.5)
    details |= dict.fromkeys(["text", "name", "method", "said", "shown", "channel"], "x")
    details["problem"] = because(Why.TOO_DENSE, rpm=2)
    reason = json.loads(json.dumps([why, details | {"fault": "inner", "cause": "gears"}]))
    assert "None" not in words.sentence(reason) + words.next_step(reason)
    assert "baseline" not in words.next_step(reason)


@pytest.mark.parametrize("orders", [PUMP.orders._replace(bpfo=4.09), None])
def test_a_motors_field_at_a_fault_order_is_no_fault(orders):
    field = 1 + 0.8 * np.sin(2 * np.pi * 4.08 * SHAFT_HZ * np.arange(40_000) / PUMP.sample_rate)
    hum = field * ring(PUMP, np.random.default_rng(1).normal(size=40_000))
    assert judged(plus(record("normal"), hum), orders=orders).verdict in ("normal", "uncertain")


def test_a_dead_channel_keeps_a_point_from_normal():
    dead = Channel("y", np.zeros(40_000), PUMP.sample_rate)
    assert judged(record("normal"), channel="x", other_channels=(dead,)).verdict == "uncertain"
