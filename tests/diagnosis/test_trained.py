"""When a trained network's name may be believed."""

import dataclasses
import itertools
import json
from types import SimpleNamespace

import numpy as np
import pytest

from bearing_jax import Recording
from bearing_jax.diagnosis.familiar import summarise, with_known_facts
from bearing_jax.diagnosis.reasons import Why, because
from bearing_jax.diagnosis.rejection import Rejection
from bearing_jax.diagnosis.rules import Decision, Outcome
from bearing_jax.diagnosis.trained import Opinion, conditions_in, decide
from bearing_jax.dsp.profile import profile
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.simulator import CONDITIONS, Machine, simulate
from bearing_jax.runs.record import read_record
from benchmarks.diagnosis import lifeless_signals
from tests.support import ROOT

RATE = 10_000
RIG = Machine(RATE, 1750, BEARINGS["6205"], resonances=(2600.0,), rumble_level=1, noise_level=0.1)
OTHER_MACHINE = dataclasses.replace(RIG, resonances=(400.0, 900.0))


def record(machine, condition, seed=0):
    return Recording(simulate(machine, condition, 2, np.random.default_rng(seed)), RATE, condition)


SOURCE = [record(RIG, each) for each in CONDITIONS]
TARGET = [record(OTHER_MACHINE, each) for each in CONDITIONS]
FAMILIAR = json.loads(json.dumps(summarise(SOURCE, TARGET)))


def sure(label):
    shares = {each: float(each == label) for each in CONDITIONS}
    outcome = Outcome.NORMAL if label == "normal" else Outcome.FAULT
    return Decision(label, outcome, [because(Why.NOTE, text="so")], shares)


BLIND = Decision(
    "uncertain", Outcome.BLIND, [because(Why.NO_SPEED)], dict.fromkeys(CONDITIONS, 0.25)
)


def verdict(said, recording, physics=None, classes=CONDITIONS, familiar=FAMILIAR, anchored=()):
    """`said` maps each network to the name that all its windows give."""
    logits = {k: 50 * np.eye(len(classes))[[classes.index(v)] * 5] for k, v in said.items()}
    adapted = next(iter(said)) != "source_only"
    model = SimpleNamespace(
        classes=classes, classifiers=said, adapted=adapted, familiar=familiar, anchored=anchored
    )
    model.rejection = Rejection()
    seen = profile(recording.signal, RATE)
    return decide(Opinion(model, logits, seen, physics or BLIND)).name


def test_a_witness_must_agree_unless_the_fault_orders_do():
    inner, split = record(RIG, "inner", 1), {"dbda": "inner", "source_only": "outer"}
    assert verdict({"dbda": "inner", "source_only": "inner"}, inner) == "inner"
    assert verdict(split, inner) == "uncertain"
    assert verdict(split, inner, sure("inner")) == "inner"


def test_an_adapted_network_alone_names_nothing():
    assert verdict({"dbda": "inner"}, record(RIG, "inner", 1)) == "uncertain"
    assert verdict({"source_only": "inner"}, record(RIG, "inner", 1)) == "inner"


@pytest.mark.parametrize("said", ["normal", "inner"])
def test_the_lines_of_another_fault_overrule_any_network(said):
    assert verdict({"source_only": said}, record(RIG, said, 1), sure("outer")) == "uncertain"


def test_a_fault_without_a_signature_is_named_only_on_the_machine_it_was_learnt_on():
    both = {"dbda": "ball", "source_only": "ball"}
    assert verdict(both, record(RIG, "ball", 1), sure("normal")) == "ball"
    assert verdict(both, record(OTHER_MACHINE, "normal", 1), sure("normal")) == "uncertain"
    assert verdict(both, record(OTHER_MACHINE, "normal", 1)) == "uncertain"


def test_no_lines_do_not_clear_what_is_like_a_fault_that_had_none():
    rough = dataclasses.replace(record(OTHER_MACHINE, "normal"), label="ball")
    familiar, said = summarise([SOURCE[0], rough], []), {"source_only": "normal"}
    for machine, expected in ((RIG, "normal"), (OTHER_MACHINE, "uncertain")):
        recording = record(machine, "normal", 1)
        assert verdict(said, recording, sure("normal"), familiar=familiar) == expected


@pytest.mark.parametrize(
    ("anchors", "physics", "expected"),
    [
        ({"inner"}, "outer", "outer"),
        ({"inner"}, "normal", "inner"),
        ({"inner"}, "ball", "inner"),
        (set(), "outer", "inner"),
    ],
)
def test_a_sure_fault_fixes_only_an_anchored_networks_name(anchors, physics, expected):
    method = "anchored"
    classes = ("inner", "normal", "outer")
    model = SimpleNamespace(classes=classes, anchored=anchors, familiar=None, adapted=True)
    seen = profile(SOURCE[1].signal, RATE)
    model.rejection = Rejection()
    opinion = Opinion(model, {method: np.tile([50.0, 0, 0], (5, 1))}, seen, sure(physics))
    assert {classes[each] for each in opinion.windows.argmax(1)} == {expected}
    is_overruled = because(Why.NETWORK_OVERRULED, name="inner") in decide(opinion).reasons
    assert is_overruled == (expected == "outer")
    np.testing.assert_allclose(opinion.windows.sum(1), 1)


def test_a_networks_normal_must_pass_the_check_of_physics():
    said, healthy = {"source_only": "normal"}, record(RIG, "normal", 1)
    doubt = BLIND._replace(outcome=Outcome.DOUBT)
    assert verdict(said, healthy, sure("normal")) == "normal"
    assert verdict(said, healthy, doubt) == "uncertain"
    assert verdict(said, healthy, BLIND) == "uncertain"


@pytest.mark.parametrize("physics", [sure("normal"), BLIND])
@pytest.mark.parametrize("witness", ["normal", "inner"])
def test_a_fault_that_adapting_invents_on_a_healthy_target_is_not_named(witness, physics):
    familiar = summarise(SOURCE, [record(OTHER_MACHINE, "normal")])
    said, healthy = {"dbda": "inner", "source_only": witness}, record(OTHER_MACHINE, "normal", 1)
    assert verdict(said, healthy, physics, familiar=familiar) == "uncertain"


def test_anchored_names_hold_on_its_target_unless_that_looks_healthy():
    assert (
        verdict({"anchored": "inner"}, record(OTHER_MACHINE, "inner", 1), anchored={"inner"})
        == "inner"
    )
    healthy = record(OTHER_MACHINE, "normal", 1)
    assert (
        verdict({"anchored": "inner"}, healthy, sure("normal"), anchored={"inner"}) == "uncertain"
    )


@pytest.mark.parametrize("anchors", [set(), {"outer"}])
def test_a_name_that_no_anchor_fixed_is_not_trusted_for_the_methods_sake(anchors):
    inner = record(OTHER_MACHINE, "inner", 1)
    assert verdict({"anchored": "inner"}, inner, anchored=anchors) == "uncertain"


@pytest.mark.parametrize("name", CONDITIONS)
@pytest.mark.parametrize("physics", [None, sure("normal"), sure("outer")])
def test_a_witness_that_disagrees_never_turns_uncertain_into_a_name(name, physics):
    distinct = summarise([SOURCE[1], dataclasses.replace(TARGET[2], label="outer")], [])
    other = "inner" if name != "inner" else "outer"
    for familiar, recording in itertools.product([FAMILIAR, distinct, None], SOURCE + TARGET):
        alone = verdict({"dbda": name}, recording, physics, familiar=familiar)
        split = verdict({"dbda": name, "source_only": other}, recording, physics, familiar=familiar)
        assert split in (alone, "uncertain")


@pytest.mark.parametrize("said", CONDITIONS)
def test_noise_and_tones_resemble_nothing(said):
    for signal in lifeless_signals(np.random.default_rng(0), 20_000, RATE).values():
        assert verdict({"source_only": said}, Recording(signal, RATE)) == "uncertain"


def test_a_run_without_a_summary_still_refuses_noise_and_tones():
    for kind, signal in lifeless_signals(np.random.default_rng(0), 20_000, RATE).items():
        found = verdict({"source_only": "inner"}, Recording(signal, RATE), familiar=None)
        assert found == "uncertain" or kind == "a band of noise"


def test_own_classes_are_overruled_only_where_the_model_knows_the_fault():
    said, recording = {"source_only": "worn"}, record(RIG, "outer", 1)
    assert verdict(said, recording, sure("outer"), ("good", "worn"), None) == "worn"
    assert verdict(said, recording, sure("outer"), ("outer_2mm", "worn"), None) == "uncertain"


@pytest.mark.parametrize(
    ("name", "conditions"),
    [
        ("inner_0.007", {"inner"}),
        ("B007", {"ball"}),
        ("healthy", {"normal"}),
        ("inner+outer", {"inner", "outer"}),
        ("lack_of_grease", set()),
        ("3", set()),
    ],
)
def test_conditions_in_a_name(name, conditions):
    assert conditions_in(name) == conditions


def test_the_summary_does_not_read_the_targets_labels():
    unlabelled = [dataclasses.replace(each, label=None) for each in TARGET]
    assert summarise(SOURCE, unlabelled) == FAMILIAR


def test_a_witness_yields_to_a_plain_likeness_with_the_labelled_recordings():
    familiar = summarise([SOURCE[1], dataclasses.replace(TARGET[2], label="outer")], [])
    inner = record(RIG, "inner", 1)
    assert verdict({"dbda": "inner", "source_only": "outer"}, inner, familiar=familiar) == "inner"
    swapped = {"dbda": "outer", "source_only": "inner"}
    assert verdict(swapped, inner, familiar=familiar) == "uncertain"


def test_a_run_lends_its_speeds_and_bearings_only_to_a_recording_that_has_none():
    known = [dataclasses.replace(SOURCE[0], rpm=rpm, orders=RIG.orders) for rpm in (1000, 1500)]
    familiar = json.loads(json.dumps(summarise(known[:1], known[1:])))
    bare = with_known_facts(familiar, SOURCE[1])
    assert bare.rpm_range == pytest.approx((880, 1680))
    assert [each.orders for each in bare.bearings] == [RIG.orders]
    own = dataclasses.replace(SOURCE[1], rpm=3000, orders=BEARINGS["6203"])
    assert with_known_facts(familiar, own) is own


def test_a_run_of_format_1_holds_no_sentence_once_read():
    record = read_record(ROOT / "tests/runs/fixtures/format1_cnn")
    profiles = [each for group in record.familiar.values() for each in group]
    assert {each["lifeless"] for each in profiles} == {"tone"}
    assert with_known_facts(record.familiar, SOURCE[0]) is SOURCE[0]
