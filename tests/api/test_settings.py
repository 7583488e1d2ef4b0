"""Open sets, adaptation without the source, and folds, through the public calls."""

import dataclasses
import shutil

import jax
import numpy as np
import pytest

import bearing_jax
from bearing_jax import InputError, Recording, Study, load_model
from bearing_jax.config import DataConfig, DomainConfig, ModelConfig
from bearing_jax.data.domains import find_domains, find_folds
from bearing_jax.data.inputs import make_hints
from tests.support import RATE, on_cpu, saved_weights, tiny_config, tiny_recordings, tone


def config_for(method):
    config = tiny_config()
    config.method, config.model = method, ModelConfig("cnn", width=4, head_dropout=0.0)
    config.compare_source_only, config.augment.enabled = False, False
    config.loss.margin, config.loss.divisor = 0, 1
    config.train.learning_rate, config.train.eval_every, config.train.checkpoint_every = 0.02, 0, 0
    return config


def train(config, workdir, **data):
    return bearing_jax.train(config, workdir=workdir, figure=False, **data)


@pytest.fixture
def rigs(tmp_path):
    """Two rigs at two loads. They have one healthy bearing each, and rig b has no outer fault."""
    for rig, labels in (("a", ("inner", "normal", "outer")), ("b", ("inner", "normal"))):
        (tmp_path / rig).mkdir()
        rows = ["path,label,sample_rate,load,specimen"]
        for label in labels:
            for load in (0, 1):
                np.save(tmp_path / rig / f"{label}{load}.npy", tone(label, load + 2 * (rig == "b")))
                rows.append(f"{label}{load}.npy,{label},{RATE},{load}.0,{label}")
        (tmp_path / rig / "manifest.csv").write_text("\n".join(rows))
    return tmp_path


@pytest.mark.parametrize(("method", "confidence"), [("osbp", 0), ("source_only", 0.97)])
def test_an_unknown_class_is_scored_and_diagnosed_as_uncertain(method, confidence, tmp_path):
    config = config_for(method)
    config.min_confidence, config.train.epochs = confidence, 20
    config.compare_source_only, source = True, tiny_recordings(0)
    if method == "osbp":
        # At a boundary of 0.5, so small a task leaves the unknown's side to luck.
        config.loss.boundary, config.seed = 0.3, 3
    # OSBP takes what is unlike every class, and a threshold what lies between two.
    signal = tone("outer", 60) if method == "osbp" else tone("inner", 1) + tone("outer", 1)
    other = Recording(signal, RATE, "other", name="other")
    result = train(config, tmp_path, source=source, target=[*tiny_recordings(1), other])
    assert result["target"]["h_score"] > 0.8 and "h_score" not in result["source"]
    assert not any("disagrees" in note for note in result["notes"])
    unknown, known = bearing_jax.diagnose([other, source[0]], model=tmp_path)
    assert unknown.verdict == "uncertain" and "none of the classes" in unknown.reasons[0]
    assert known.verdict == "inner"
    bearing_jax.export(tmp_path, path := tmp_path / "model.jaxexport")
    call = jax.jit(jax.export.deserialize(bytearray(path.read_bytes())).call)
    unknown, known = (call(np.float32(each.signal)) for each in (other, source[0]))
    assert unknown["uncertain"] > 0.5 > known["uncertain"]


def test_shot_adapts_a_saved_run_with_unlabelled_recordings_alone(tmp_path):
    start, config = tmp_path / "start", config_for("shot")
    train(config_for("source_only"), start, source=tiny_recordings(0))
    config.finetune.start_from, config.compare_source_only = str(start), True
    target = tiny_recordings(2)
    unlabelled = [dataclasses.replace(each, label=None) for each in target]
    result = train(config, tmp_path / "scored", target=target)
    assert result["target"]["accuracy"] >= result["source_only"]["accuracy"] > 0.5
    assert "target" not in train(config, tmp_path / "blind", target=unlabelled)
    np.testing.assert_allclose(*(saved_weights(tmp_path / each) for each in ("scored", "blind")))
    after, before = (e.host_weights() for e in load_model(tmp_path / "blind").classifiers.values())
    np.testing.assert_array_equal(
        saved_weights(tmp_path / "blind", "source_only"), saved_weights(start)
    )
    for name, array in before.params.items():
        assert np.array_equal(array, after.params[name]) == name.startswith("head.")
    assert bearing_jax.diagnose(unlabelled[0], model=tmp_path / "blind")[0].verdict == "inner"
    shutil.rmtree(tmp_path / "blind/model/shot")
    train(config, tmp_path / "blind", target=unlabelled)
    assert sorted(each.name for each in (tmp_path / "blind/model").iterdir()) == [
        "shot",
        "source_only",
    ]


@on_cpu
def test_between_sources_no_target_shapes_the_run_by_its_speed_or_its_rate(rigs):
    config, source = config_for("coral"), [rigs / "a", rigs / "b"]
    config.data.window, config.data.window_seconds = 0, 0.064
    train(config, rigs / "alone", source=source)
    config.loss.between_sources = True
    slow = [dataclasses.replace(each, rpm=300) for each in tiny_recordings(5)]
    assert train(config, rigs / "scored", source=source, target=slow)["window"] == 256
    np.testing.assert_array_equal(saved_weights(rigs / "alone"), saved_weights(rigs / "scored"))
    coarse = Recording(tone("inner", 5, rate=RATE / 2), RATE / 2, "inner")
    with pytest.raises(InputError, match=r"lower .*sample_rate"):
        train(config, rigs / "refused", source=source, target=[coarse])


def test_one_setting_leaves_out_a_rig_a_load_or_a_bearing(rigs):
    def data(column, fold=""):
        return DataConfig(DomainConfig("a;b"), leave_out=column, fold=fold)

    folds = {
        c: find_folds(data(c), None, rigs, make_hints()) for c in ("dataset", "load", "specimen")
    }
    # Without its one outer fault, the source could not learn that class.
    bearings = ["a/inner", "a/normal", "b/inner", "b/normal"]
    assert folds == {"dataset": ["a", "b"], "load": ["0", "1"], "specimen": bearings}
    rest, fold = find_domains(data("specimen", "b/inner"), None, None, rigs, make_hints())
    assert [e.path.parts[-2:] for e in fold] == [("b", "inner0.npy"), ("b", "inner1.npy")]
    assert len(rest) == 8
    with pytest.raises(InputError, match="leave out from: 0, 1"):
        find_domains(data("load"), None, None, rigs, make_hints())
    with pytest.raises(InputError, match="no class has two values"):
        find_folds(data("label"), None, rigs, make_hints())


def test_a_study_runs_every_fold(rigs):
    study = Study("folds", config_for("source_only"), seeds=[0])
    arguments = {"source": rigs / "a", "workdir": rigs / "study", "figure": False}
    results = bearing_jax.study(study, overrides={"data.leave_out": "load"}, **arguments)
    assert (results["tasks"], results["failed"]) == (["to 0", "to 1"], 0)
    assert all(run["shares_specimens"] for run in results["runs"])


def test_a_network_takes_several_channels_by_name_from_training_to_diagnosis(tmp_path):
    def write(name, **columns):
        table = np.stack(list(columns.values()), 1)
        header = ",".join(f"{name}_{each}" for each in columns)
        np.savetxt(tmp_path / f"{name}.csv", table, delimiter=",", header=header, comments="")
        return tmp_path / f"{name}.csv"

    # Only the fan end tells the classes apart.
    rows, same = ["path,label"], tone("normal", 9)
    for label in ("inner", "outer"):
        rows.append(f"{write(label, DE=same, FE=tone(label, 0)).name},{label}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    config, facts, run = config_for("source_only"), {"sample_rate": RATE}, tmp_path / "run"
    config.augment.enabled, config.train.epochs, source = True, 15, tmp_path / "manifest.csv"
    result = train(config, run, source=source, channel=["DE", "FE"], **facts)
    assert result["source"]["accuracy"] == 1
    files = [
        write("swapped", BA=tone("inner", 3), FE=tone("outer", 0), DE=same),
        write("single", DE=same),
        write("dead", DE=same, FE=0 * same),
    ]
    swapped, single, dead = bearing_jax.diagnose(files, model=run, **facts)
    assert swapped.probabilities["outer"] > 0.9
    assert (single.verdict, dead.verdict) == ("unusable", "unusable")
    assert "takes 2 of its channels" in single.reasons[0]
    config.data.channel = "DE+FE"
    assert next(iter(bearing_jax.batches(config, source=source, **facts)))["source"].shape[2] == 2
    with pytest.raises(InputError, match="takes 2 of its channels"):
        train(config, tmp_path / "mixed", source=source, target=tiny_recordings(1), **facts)
    with pytest.raises(InputError, match="takes several"):
        bearing_jax.export(run, tmp_path / "model.bin")
