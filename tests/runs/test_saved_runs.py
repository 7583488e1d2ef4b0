"""Runs that earlier versions saved, and runs from strangers."""

import json
import os
import shutil

import jax
import numpy as np
import pytest
import tensorstore

from bearing_jax import InputError, diagnose, load_model, train
from bearing_jax.config import ModelConfig
from bearing_jax.runs import record
from bearing_jax.runs.arrays import load_arrays, save_arrays
from bearing_jax.runs.history import read_history
from tests.runs.make_fixture import FIXTURES, probabilities
from tests.support import TONES, tiny_config, tiny_recordings

SAVED = FIXTURES / "format1_cnn"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "run")


def edit(run, path, value):
    fields = section = json.loads((run / "run.json").read_text())
    *parents, last = path.split(".")
    for name in parents:
        section = section[name]
    if value is ...:
        del section[last]
    else:
        section[last] = value
    (run / "run.json").write_text(json.dumps(fields))


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format*")), ids=lambda folder: folder.name)
def test_a_saved_run_gives_the_probabilities_that_it_gave(folder):
    expected = np.array(json.loads((folder / "expected.json").read_text()))
    assert expected.max(1).min() < 0.95
    np.testing.assert_allclose(probabilities(folder), expected, atol=1e-3)


def test_a_saved_run_names_its_classes():
    verdicts = diagnose(tiny_recordings(1), SAVED)
    assert [max(each.probabilities, key=each.probabilities.get) for each in verdicts] == list(TONES)
    # A tone in noise does not pass the check of `normal`.
    assert [each.verdict for each in verdicts] == ["inner", "uncertain", "outer"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def train_again(workdir, **settings):
    config = tiny_config()
    config.model, config.train.precision = ModelConfig("cnn", width=4), "float32"
    vars(config.train).update(settings)
    data = {"source": tiny_recordings(0), "target": tiny_recordings(1)}
    return train(config, workdir=workdir, figure=False, **data)


def test_a_finished_run_of_format_1_is_scored_and_left_as_it_is(run):
    before = contents(run)
    result = train_again(run, epochs=20)
    assert (result["resumed_from_step"], result["target"]["accuracy"]) == (160, 1)
    assert before.items() <= contents(run).items()


def test_an_unfinished_run_of_format_1_goes_on_and_keeps_its_files(tmp_path):
    run = shutil.copytree(FIXTURES / "unfinished_format1", tmp_path / "run")
    before = contents(run)
    curves = before.pop(run / "metrics.jsonl")
    assert train_again(run)["resumed_from_step"] == 16
    assert before.items() <= contents(run).items()
    assert (run / "metrics.jsonl").read_bytes().startswith(curves)
    losses = [row["source_loss"] for row in read_history(run) if row["network"] == "dbda"]
    assert len(losses) == 48 and np.mean(losses[16:24]) < np.mean(losses[:8])
    assert load_model(run).classes == tuple(TONES)


@pytest.mark.parametrize(("path", "value"), [("code", "0f"), ("networks", ["ddtln"])])
def test_a_run_of_format_1_whose_code_may_differ_is_refused_and_kept(run, path, value):
    edit(run, path, value)
    before = contents(run)
    with pytest.raises(InputError, match="holds a different run"):
        train_again(run, epochs=20)
    assert before.items() <= contents(run).items()


def test_a_record_without_the_newer_fields_is_the_same_adapted_run(run):
    for path in ("adapted", "familiar", "code", "config.finetune", "config.data.snr_db"):
        edit(run, path, ...)
    assert load_model(run).adapted
    old, new = record.read_record(run), record.read_record(SAVED)
    assert record.differences(old, new) == []
    new.config.data.snr_db = -4.0
    assert record.differences(old, new) == ["config.data.snr_db is None there and -4.0 here"]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("networks", ["../../elsewhere"], "not that of a method"),
        ("networks", ["/elsewhere"], "not that of a method"),
        ("networks", [], "1 to 16 networks"),
        ("networks", ["dbda"] * 10_000, "1 to 16 networks"),
        ("networks", "dbda", "Expected `array`"),
        ("classes", ["a", "a", "b"], "each named once"),
        ("classes", [0, 1, 2], "Expected `str`"),
        ("classes", list("abcd"), "other arrays than its run describes"),
        ("config", None, "Expected `object`"),
        ("config.model.name", "os.system", "Cannot open the run.*register_network"),
        ("config.model.width", 10**9, "width is 1000000000"),
        ("config.model.width", 1024, "other arrays than its run describes"),
        ("config.model.width", "4", r"config\.model\.width"),
        ("config.train.precision", "object", "choose one of auto"),
        ("preprocessing.window", 10**12, "out of range"),
        ("preprocessing.sample_rate", 1e300, "out of range"),
        ("preprocessing.sample_rate", float("nan"), "out of range"),
        ("preprocessing.band_limit", 1e-9, "out of range"),
        ("preprocessing.hop", ..., "missing required field"),
        ("familiar", {"inner": [{"levels": "x", "lifeless": None}]}, "Expected `array`"),
        ("data", {"source": [{}]}, "missing required field"),
        ("format_version", "1", "damaged"),
    ],
)
def test_a_record_with_a_wrong_type_or_size_is_refused(run, path, value, message):
    edit(run, path, value)
    with pytest.raises(InputError, match=message):
        load_model(run)


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, " " * 2**20 + "{}"], ids=len)
def test_a_file_that_is_no_record_is_refused(run, text, monkeypatch):
    monkeypatch.setattr(record, "MAX_RECORD_BYTES", 2**20)
    (run / "run.json").write_text(text)
    with pytest.raises(InputError, match="larger than 1 MiB" if "{" in text else "is damaged"):
        load_model(run)


@pytest.mark.skipif(os.name != "posix", reason="makes links and pipes")
@pytest.mark.parametrize("part", ["run.json", "model", "model/dbda/manifest.ocdbt"])
def test_links_and_pipes_are_not_followed(run, tmp_path, part):
    (run / part).symlink_to((run / part).rename(tmp_path / "outside"))
    with pytest.raises(InputError, match="is a link or a special file"):
        load_model(run)
    (run / part).unlink()
    os.mkfifo(run / part)
    with pytest.raises(InputError, match="is a link or a special file"):
        load_model(run)


def test_a_link_to_the_whole_run_is_followed(tmp_path):
    (tmp_path / "latest").symlink_to(SAVED)
    assert load_model(tmp_path / "latest").classes == tuple(TONES)


def test_what_orbax_would_be_told_to_load_is_not_read(run):
    for path in run.glob("model/*/_*METADATA"):
        path.write_text(path.read_text().replace("params.", "../").replace("np.ndarray", "pickle"))
    np.testing.assert_array_equal(probabilities(run), probabilities(SAVED))


def test_tensorstore_keeps_the_paths_of_a_manifest_inside_its_folder(run):
    files = tensorstore.KvStore.open({"driver": "file", "path": f"{run}/model/"}).result()
    for key in ("../run.json", str(run / "run.json")):
        with pytest.raises(ValueError, match="Invalid key"):
            files.read(key).result()


@pytest.mark.parametrize(
    "change", [{"shape": [10**12]}, {"chunks": [10**12]}, {"filters": [{"id": "pickle"}]}, None]
)
def test_an_array_that_claims_another_size_or_lacks_its_data_is_refused(tmp_path, change):
    folder, tree = tmp_path / "[unpacked]", {"kernel": np.arange(3.0)}
    save_arrays(folder, tree)
    shutil.rmtree(folder / "crc32")
    assert load_arrays(folder, tree)["kernel"].tolist() == [0, 1, 2]
    header = folder / "kernel/.zarray"
    if change:
        header.write_text(json.dumps(json.loads(header.read_text()) | change))
    else:
        (folder / "kernel/0").unlink()
    with pytest.raises(InputError, match="damaged"):
        load_arrays(folder, tree)


def test_weights_that_are_not_finite_are_refused(run):
    weights = load_model(run).classifiers["dbda"].host_weights()
    save_arrays(run / "model/dbda", jax.tree.map(lambda each: each * np.nan, weights))
    with pytest.raises(InputError, match="not finite"):
        load_model(run)
