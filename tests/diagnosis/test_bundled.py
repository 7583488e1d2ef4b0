"""The bundled model, through `diagnose`."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest

from bearing_jax import InputError, Recording, diagnose
from bearing_jax.api.diagnose import findings
from bearing_jax.diagnosis import bundled
from bearing_jax.diagnosis.portable import signal_probabilities
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.kinematics import fault_orders
from bearing_jax.physics.simulator import CONDITIONS, slipped_orders
from benchmarks.diagnosis import lifeless_signals, outcome, read_rigs
from tests.diagnosis.machines import PUMP, plus, pulses, record, verdict_of
from tests.support import ROOT, write_manifest


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("orders", [BEARINGS["6205"], BEARINGS["6203"], fault_orders(13, 9, 46)])
@pytest.mark.parametrize("stated", [0.93, 1, 1.07])
def test_each_condition_is_named_for_any_bearing_at_a_wrong_speed(condition, orders, stated):
    recording = dataclasses.replace(record(condition, orders=orders), rpm=PUMP.rpm * stated)
    assert verdict_of(recording) == condition


@pytest.mark.parametrize("condition", ["inner", "outer"])
def test_perfectly_periodic_impacts_are_not_taken_for_tones(condition):
    steady = {"jitter": 0, "slip": 0, "scatter": 0, "between_samples": True}
    faint, *plain = (verdict_of(record(condition, fault_level=k, **steady)) for k in (0.3, 0.6, 3))
    assert faint in (condition, "uncertain")
    assert plain == [condition, condition]


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e4)])
def test_scale_and_offset_change_no_probability(scale, offset):
    recording = record("outer", fault_level=0.1)
    moved = dataclasses.replace(recording, signal=recording.signal * scale + offset)
    plain, found = diagnose([recording, moved])
    assert found.probabilities == pytest.approx(plain.probabilities, abs=1e-4)


def test_the_evidence_has_the_true_speed_and_the_slipped_order():
    recording = dataclasses.replace(record("outer"), rpm=1830)
    (finding,) = findings([recording], None)
    seen, slipped = finding.evidence, slipped_orders(PUMP).bpfo
    assert seen.rpm == pytest.approx(PUMP.rpm, rel=0.003)
    (fault,) = finding.verdict.faults
    assert (fault.order, fault.expected) == pytest.approx((slipped, PUMP.orders.bpfo), rel=0.002)
    assert seen.axis[seen.spectrum.argmax()] == pytest.approx(slipped, abs=0.02)
    assert seen.band[0] < 2600 < seen.band[1]


def test_strength_grows_with_the_fault():
    recordings = [record("outer", fault_level=level) for level in (0, 0.3, 1)]
    none, weak, strong = (f.explanation.strengths["outer"] for f in findings(recordings, None))
    assert none < 0.02 < weak < strong


def test_impacts_in_step_with_the_shaft_are_no_fault():
    assert verdict_of(plus(record("normal"), pulses(1))) == "normal"


def test_another_bearings_fault_is_neither_named_nor_normal():
    (verdict,) = diagnose(dataclasses.replace(record("outer"), orders=BEARINGS["ZA-2115"]))
    assert verdict.verdict == "uncertain"
    assert "match no fault of the bearing" in verdict.reasons[0]


def test_a_fault_in_a_tenth_of_the_recording_is_not_normal():
    parts = [record(each, 1, k).signal for k, each in enumerate([*["normal"] * 9, "outer"])]
    whole = dataclasses.replace(record("normal"), signal=np.concatenate(parts))
    assert verdict_of(whole) in ("outer", "uncertain")


@pytest.mark.parametrize("seed", range(4))
def test_noise_and_tones_are_never_a_fault(seed):
    signals = lifeless_signals(np.random.default_rng(seed), 40_000, 10_000)
    found = {
        k: verdict_of(dataclasses.replace(record("normal"), signal=v)) for k, v in signals.items()
    }
    assert set(found.values()) <= {"normal", "uncertain", "unusable"}
    assert found["white noise"] == found["noise and mains hum"] == "unusable"
    assert found["a pure tone"] == "uncertain"


def test_a_low_rate_cannot_earn_normal():
    (verdict,) = diagnose(record("normal", sample_rate=4000, rpm=700, resonances=(900.0,)))
    assert verdict.verdict == "uncertain"
    assert "holds only noise above" in verdict.reasons[0]


def test_too_few_revolutions_are_unusable():
    (verdict,) = diagnose(record("outer", 0.2))
    assert verdict.verdict == "unusable"
    assert "needs 0.24 s" in verdict.reasons[0]


@pytest.mark.parametrize("tooth", [5, 9])
def test_the_exported_steps_take_no_belt_for_a_fault(tooth):
    def outer(condition):
        belt = pulses(PUMP.orders.bpfo / tooth, resonance=1500)
        signal = plus(record(condition, slip=0), belt).signal.astype(np.float32)
        shares = signal_probabilities(
            signal - signal.mean(), PUMP.sample_rate, PUMP.rpm, PUMP.orders
        )
        return shares[bundled.CLASSES.index("outer")]

    assert outer("normal") < 0.21 < 0.9 < outer("outer")  # Each fault has a third of the doubt.


def test_the_model_is_small_and_loads_no_jax():
    assert bundled.WEIGHTS_FILE.stat().st_size < 1e6
    script = "import sys, bearing_jax.api.diagnose; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert "numpy" in done.stdout.split()
    assert not {"jax", "scipy.signal", "matplotlib"} & set(done.stdout.split())


class TestBaseline:
    def test_a_healthy_machine_at_another_speed_stays_normal(self):
        faster = record("normal", seed=1, rpm=2200, rumble_level=0.45, noise_level=0.4)
        assert diagnose(faster, baseline=record("normal"))[0].verdict == "normal"

    @pytest.mark.parametrize(
        ("change", "reason"),
        [({"rumble_level": 1.5}, "Hz it is"), ({"shaft_levels": (3.0,)}, "its RMS is")],
    )
    def test_a_change_without_a_signature_is_uncertain(self, change, reason):
        changed = record("normal", seed=1, **change)
        assert verdict_of(changed) == "normal"
        (verdict,) = diagnose(changed, baseline=record("normal"))
        assert verdict.verdict == "uncertain"
        assert reason in " ".join(verdict.reasons)

    def test_impacts_that_the_healthy_machine_has_too_are_no_doubt(self):
        before, now = (plus(record("normal", seed=k), 0.8 * pulses(2.3)) for k in (0, 1))
        assert verdict_of(now) == "uncertain"
        assert verdict_of(now, before) == "normal"

    @pytest.mark.parametrize("level", [0.25, 1])
    def test_a_new_fault_is_still_named(self, level):
        assert verdict_of(record("outer", seed=1, fault_level=level), record("normal")) == "outer"

    def test_a_bad_baseline_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="cannot be a baseline: the signal is flat"):
            diagnose(record("normal"), baseline=Recording(np.zeros(9000), 10_000))
        faulty = dataclasses.replace(record("inner"), label="inner")
        with pytest.raises(InputError, match="labelled inner"):
            diagnose(record("normal"), baseline=write_manifest(tmp_path / "all", [faulty]))


def test_the_three_real_rigs(data_dir):
    rigs = read_rigs(data_dir).values()
    scored, faint, ball = (
        [outcome(each.label, verdict_of(each)) for groups in rigs for each in groups[group]]
        for group in ("scored", "faint", "ball")
    )
    assert len(scored) == 58
    assert scored.count("right") >= 56
    assert scored.count("called normal") <= 1
    assert not {"false alarm", "misnamed"} & {*scored, *faint, *ball}
