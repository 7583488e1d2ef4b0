import dataclasses

import pytest

from bearing_jax import Config, InputError, Study, load_config
from bearing_jax.api.configs import load_study
from bearing_jax.methods import Method, dbda
from bearing_jax.studies.grid import lay_out
from bearing_jax.studies.lanes import Queue
from tests.support import ROOT

STUDY = Study(
    "sweep",
    Config(compare_source_only=True),
    tasks={"a": {"train.epochs": 1, "model.width": 2, "data.hop": 3}, "b": {}},
    methods={"narrow": {"model.width": 4, "train.epochs": 5}, "wide": {"model.width": 64}},
    published={("a", "wide"): 0.9, ("mean", "wide"): 0.8},
)


def plan(overrides=None, tasks=None, methods=None, seeds=None, **changes):
    return lay_out(dataclasses.replace(STUDY, **changes), overrides or {}, tasks, methods, seeds)


def columns(**choices):
    return {cell.column: cell for cell in plan(tasks=["a"], **choices).cells}


def test_settings_go_base_then_task_then_method_then_user():
    found = columns(overrides={"train.epochs": 7})
    assert [
        (name, each.config.method, each.config.model.width, each.config.train.epochs)
        for name, each in found.items()
    ] == [("source_only", "source_only", 2, 7), ("narrow", "dbda", 4, 7), ("wide", "dbda", 64, 7)]
    assert all(c.config.data.hop == 3 and not c.config.compare_source_only for c in found.values())
    assert STUDY.base == Config(compare_source_only=True)


def test_chosen_methods_keep_the_studys_own_baseline():
    own = Method("own", dbda().loss)
    written = {"plain": {"method": "source_only", "model.width": 4}, "wide": {"model.width": 64}}
    study = dataclasses.replace(STUDY, methods=written)
    cells = lay_out(study, {}, ["b"], ["wide", "dbda", own], None).cells
    assert [(each.column, each.config.method, each.config.model.width) for each in cells] == [
        ("plain", "source_only", 4),
        ("wide", "dbda", 64),
        ("dbda", "dbda", 32),
        ("own", "own", 32),
    ]
    assert cells[-1].method is own


def test_a_column_named_after_a_method_runs_it():
    study = Study("s", Config(method="source_only"), methods={"dbda": {"loss.mu": 0.5}})
    assert lay_out(study, {}, None, None, None).cells[-1].config.method == "dbda"


def test_a_published_mean_is_not_shown_for_a_part_of_the_tasks():
    assert plan().published == STUDY.published
    assert plan(tasks=["a"]).published == {("a", "wide"): 0.9}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"tasks": ["c"]}, "choose from: a, b"),
        ({"tasks": "a"}, "Give a list"),
        ({"methods": ["magic"]}, "choose from: source_only, narrow, wide"),
        ({"methods": ["wide", "wide"]}, "listed twice"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"seeds": [-1]}, "not a whole number"),
        ({"seeds": []}, "at least one"),
        ({"seeds": range(20_000)}, "the limit is"),
        ({"overrides": {"seed": 1}}, "--seeds"),
        ({"overrides": {"method": "dbda"}}, "--methods"),
        ({"overrides": {"train.epoch": 1}}, "choose from: epochs"),
        ({"overrides": {"loss.mu": 2}}, "Task a, method source_only: config.loss.mu"),
        ({"overrides": {"loss.muu": 0.5}}, "loss.muu is not a setting of any"),
        ({"published": {("a", "wdie"): 0.9}}, "no .task, method."),
        ({"published": {("a", "wide"): 90}}, "a fraction"),
    ],
)
def test_a_mistake_gets_one_message(choices, message):
    with pytest.raises(InputError, match=message):
        plan(**choices)


def test_every_shipped_study_is_found_by_name_and_plans():
    assert load_study("attenresnet_cwru").base == load_config("attenresnet_cwru")
    for path in (ROOT / "configs/studies").glob("[a-z]*.py"):
        assert lay_out(load_study(path.stem), {}, None, None, None).cells
        with pytest.raises(InputError, match="is a study"):
            load_config(path)


def test_a_colon_passes_an_argument_unless_a_file_has_that_name(tmp_path):
    for name, default in (("c.py", "short"), ("c.py:own", "file")):
        code = f"import bearing_jax\nget_config = lambda name={default!r}: bearing_jax.Config(name)"
        (tmp_path / name).write_text(code)
    names = [load_study(tmp_path / name).name for name in ("c.py", "c.py:paper", "c.py:own")]
    assert names == ["short", "paper", "file"]


def test_lanes_keep_to_their_own_method_and_then_help():
    queue = Queue((name, f"{name}{seed}") for name, n in (("a", 2), ("b", 4)) for seed in range(n))
    taken = [queue.next_for(turn % 2)[1] for turn in range(6)]
    assert taken == ["a0", "b0", "a1", "b1", "b2", "b3"] and queue.next_for(0) is None
