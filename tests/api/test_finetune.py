import dataclasses
import json
import shutil

import numpy as np
import pytest

from bearing_jax import InputError, diagnose, load_model, train
from bearing_jax.cli.training_output import print_result
from bearing_jax.config import FinetuneConfig
from bearing_jax.data.labelled import labelled_part, labelled_recordings
from bearing_jax.data.task import build_task
from bearing_jax.methods.fine_tuning import outside_blocks
from tests.support import RATE, on_cpu, saved_weights, tiny_config, tiny_recordings


def finetuning(**settings):
    config = tiny_config()
    config.method, config.finetune = "finetune", FinetuneConfig(**settings)
    config.train.epochs, config.train.min_steps, config.train.eval_every = 0, 48, 0
    config.train.checkpoint_every = 0
    return config


def arrays(workdir, name):
    params, statistics = load_model(workdir).classifiers[name].host_weights()
    return params | statistics


def renamed(*labels):
    pairs = zip(tiny_recordings(2), labels, strict=True)
    return [dataclasses.replace(each, label=label) for each, label in pairs]


@pytest.fixture(scope="module")
def from_saved(tiny_run, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("from_saved")
    config = finetuning(start_from=str(tiny_run), windows_per_class=4)
    config.model.width, config.data.window = 64, 999  # The saved run's settings win.
    return workdir, train(config, target=renamed("a", "b", "c"), workdir=workdir)


def test_a_saved_run_learns_other_classes_from_a_few_windows(from_saved):
    workdir, result = from_saved
    assert (result["classes"], result["window"]) == (["a", "b", "c"], 256)
    assert (result["labelled_target_windows"], result["target"]["accuracy"]) == (12, 1)
    assert [each.verdict for each in diagnose(tiny_recordings(2), workdir)] == ["a", "b", "c"]


def test_a_run_without_a_source_is_drawn_and_printed(from_saved, capsys):
    workdir, result = from_saved
    print_result(result)
    printed = capsys.readouterr().out
    assert "Recall: a" in printed and "ource" not in printed
    assert (workdir / "figure.png").exists()


def test_learning_from_the_target_alone_needs_no_source(tmp_path):
    config = finetuning(pretrain=False)
    result = train(config, target=renamed("a", "b", None), workdir=tmp_path, figure=False)
    assert (result["classes"], result["target"]["accuracy"]) == (["a", "b"], 1)


def test_the_pre_trained_network_is_not_scored_on_classes_that_it_lacks(tmp_path):
    source, target = tiny_recordings(0), renamed(*"abc")
    result = train(finetuning(), source=source, target=target, workdir=tmp_path, figure=False)
    assert "target" in result and "source_only" not in result


def test_a_start_that_cannot_be_used_is_refused_and_left_alone(tiny_run, tmp_path):
    labelled = renamed(*"abc")

    def refusal(start, method="finetune", workdir=tmp_path / "new", target=labelled):
        with pytest.raises(InputError) as raised:
            config = dataclasses.replace(finetuning(start_from=start), method=method)
            train(config, target=target, workdir=workdir)
        assert not (tmp_path / "new").exists()
        return str(raised.value)

    start = shutil.copytree(tiny_run, tmp_path / "start")
    assert "start_from: " in refusal(tmp_path / "absent")
    assert "needs --config.method=finetune" in refusal(start, "auto")
    assert "Give --target" in refusal(start, target=None)
    assert "is the run that this one starts from" in refusal(start, workdir=start)
    assert json.loads((start / "run.json").read_text())["networks"][0] == "dbda"
    shutil.rmtree(start / "model/dbda")
    assert "not finished" in refusal(start)


def test_frozen_weights_and_statistics_stay_bit_identical(tiny_run, from_saved):
    before, after = arrays(tiny_run, "dbda"), arrays(from_saved[0], "finetune")
    frozen = {n for n in before if n.startswith(("blocks.0.", "blocks.1.", "blocks.2."))}
    assert {name for name in before if np.array_equal(before[name], after[name])} == frozen


def test_a_stem_is_frozen_with_the_first_block():
    params = dict.fromkeys(["stem.kernel", "blocks.0.kernel", "blocks.1.kernel", "head.kernel"])
    assert list(outside_blocks([0], params).values()) == [False, False, True, True]
    assert list(outside_blocks([1], params).values()) == [True, True, False, True]


@on_cpu
def test_pre_training_comes_first_and_no_other_labelled_sample_is_seen(tmp_path):
    target = tiny_recordings(2)
    changed = [
        # The part that trains keeps its mean and peak, which the preprocessing removes.
        dataclasses.replace(
            e, signal=np.r_[e.signal[:2000], -np.sort(-e.signal[2000:5600]), e.signal[5600:]]
        )
        for e in target
    ]
    config = finetuning(windows_per_class=4)
    parts = [
        labelled_part(build_task(target, each, config.data).target, 128, config.finetune)
        for each in (target, changed)
    ]
    np.testing.assert_allclose(*(np.sort(each.signal) for each in parts), atol=1e-6)

    result = train(config, source=tiny_recordings(0), target=target, workdir=tmp_path, figure=False)
    assert (result["steps"], result["target"]["accuracy"]) == (96, 1)
    assert "source_only" in result
    weights = saved_weights(tmp_path)
    again = train(config, source=tiny_recordings(0), target=target, workdir=tmp_path, figure=False)
    assert again["resumed_from_step"] == 96
    np.testing.assert_array_equal(saved_weights(tmp_path), weights)


@pytest.mark.parametrize(
    ("settings", "samples"),
    [
        ({}, [5600] * 4),
        ({"fraction": 0.1}, [560] * 4),
        ({"windows_per_class": 3}, [256, 512] + [768] * 2),
    ],
)
def test_the_labelled_part_is_spread_over_a_class_s_recordings(settings, samples):
    target = tiny_recordings(1) + renamed("inner", None, None)
    domain = build_task(tiny_recordings(0), target, tiny_config().data).target
    windows = labelled_part(domain, 8, FinetuneConfig(**settings))
    assert sorted(np.diff(np.r_[0, np.unique(windows.stops)])) == samples
    assert "" not in domain.labels_of(windows)
    profiled = labelled_recordings(domain, RATE, FinetuneConfig(**settings))
    assert sorted(len(each.signal) for each in profiled) == samples


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, (None, None, None), "no labelled recordings"),
        ({}, ("normal",) * 3, "only one class"),
        ({"windows_per_class": 22}, "abc", "has only 21 windows"),
        ({"frozen_blocks": (8,)}, "abc", r"network's blocks are \(0, 1"),
    ],
)
def test_what_cannot_be_fine_tuned_is_refused(tmp_path, settings, labels, message):
    with pytest.raises(InputError, match=message):
        source, target = tiny_recordings(0), renamed(*labels)
        train(finetuning(**settings), source=source, target=target, workdir=tmp_path / "run")
    assert not (tmp_path / "run").exists()
