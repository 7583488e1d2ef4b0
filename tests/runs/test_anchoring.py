from dataclasses import replace

import pytest

from bearing_jax import InputError, load_config, train
from bearing_jax.api.tasks import read_task
from bearing_jax.config import DataConfig
from bearing_jax.data.entry import Hints
from bearing_jax.data.simulated import simulated_domains
from bearing_jax.data.task import build_task
from bearing_jax.diagnosis.familiar import summarise
from bearing_jax.methods import anchored
from bearing_jax.physics.bearings import BEARINGS, Bearing
from bearing_jax.runs.anchoring import choose_method, find_anchors
from tests.support import tiny_recordings


def anchors_of(task):
    source = summarise(task.source.labelled_originals(), ())
    return find_anchors(anchored(), task, lambda: source)[0]["anchors"]


def test_physics_may_not_read_a_target_without_the_noise_that_training_gets():
    known = {"rpm": 1800, "orders": BEARINGS["6205"]}
    target = [replace(each, **known) for each in tiny_recordings(1)]
    data = DataConfig(window=256, snr_db=-4)
    task = build_task(tiny_recordings(0), target, data)
    assert choose_method("auto", task)[0] == "dbda"
    with pytest.raises(InputError, match="without the noise"):
        anchors_of(task)


def test_with_no_target_auto_learns_from_the_source_alone():
    method, (note,) = choose_method(
        "auto", build_task(tiny_recordings(0), [], DataConfig(window=256))
    )
    assert (method, "no target" in note) == ("source_only", True)


def simulated_task(source=lambda each: each, target=lambda each: each):
    first, second = simulated_domains()
    return build_task(
        list(filter(None, map(source, first))), list(map(target, second)), DataConfig()
    )


def test_anchors_come_from_the_signal_and_not_from_the_target_s_labels():
    truth = [each["label"] for each in simulated_task().target.recordings]
    task = simulated_task(target=lambda each: replace(each, label="inner"))
    assert (choose_method("auto", task)[0], anchors_of(task)) == ("anchored", truth)


def test_a_range_of_speeds_and_a_designation_are_enough_to_anchor():
    def roughly(each):
        known = replace(each, rpm=None, rpm_range=(0.8 * each.rpm, 1.2 * each.rpm))
        return known.with_bearings([Bearing("6206", None)])

    task = simulated_task(target=roughly)
    pairs = zip(task.target.recordings, anchors_of(task), strict=True)
    named = {each["label"]: anchor for each, anchor in pairs if anchor}
    assert choose_method("auto", task)[0] == "anchored"
    assert {"inner", "outer"} <= named.keys() and list(named) == list(named.values())


def test_a_class_that_the_source_lacks_is_no_anchor():
    task = simulated_task(source=lambda each: None if each.label == "ball" else each)
    pairs = zip(task.target.recordings, anchors_of(task), strict=True)
    assert [each["label"] for each, anchor in pairs if anchor is None] == ["ball"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": lambda each: replace(each, rpm=None)}, "no speed"),
        ({"target": lambda each: replace(each, orders=None)}, "no bearing"),
        ({"source": lambda each: replace(each, label=f"{each.label}_7")}, "is not one of"),
    ],
)
def test_without_the_facts_auto_is_dbda_and_anchored_is_refused(change, cause):
    method, (note,) = choose_method("auto", task := simulated_task(**change))
    assert method == "dbda"
    assert cause in note
    with pytest.raises(InputError, match=cause):
        anchors_of(task)


def test_a_fault_without_lines_is_not_anchored_as_normal_on_its_own_rig(data_dir):
    config = load_config("attenresnet_cwru")
    task, _ = read_task(config, None, None, data_dir, Hints())
    pairs = zip(task.target.recordings, anchors_of(task), strict=True)
    found = {each["label"]: anchor for each, anchor in pairs}
    assert found == {"normal": "normal", "inner": "inner", "outer": "outer", "ball": None}


def test_anchored_names_a_mostly_healthy_target_that_lacks_classes(tmp_path):
    config = load_config("anchored_quick")
    config.model.width, config.compare_source_only = 16, False
    source, target = simulated_domains()
    lopsided = [each for each in target if each.label in ("normal", "inner")] + target[:1] * 4
    result = train(config, source=source, target=lopsided, workdir=tmp_path, figure=False)
    assert result["target"]["recall"] == {"inner": 1, "normal": 1}
