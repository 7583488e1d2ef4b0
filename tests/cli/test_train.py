import dataclasses
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from absl import flags

from bearing_jax.cli.config_flags import define_overrides, given_overrides
from bearing_jax.cli.main import main
from bearing_jax.cli.training_output import print_result
from bearing_jax.config import Config, LossConfig
from bearing_jax.data.names import standard_label
from tests.support import ROOT, command, tiny_recordings, write_manifest


def refusal(capsys, tmp_path, *arguments):
    assert main([*map(str, arguments), f"--workdir={tmp_path / 'run'}"]) == 2
    assert not (tmp_path / "run").exists()
    printed = capsys.readouterr()
    assert not printed.out and printed.err.count("error: ") == 1
    return printed.err


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--config.train.epoch=3", "choose from: epochs, min_steps"),
        ("--config.train.epochs=many", "config.train.epochs"),
        ("--config.train.epochs=-1", "config.train.epochs is -1"),
        ("--config.train.learning_rate=nan", "learning_rate is nan"),
        ("--config.loss.mu=2", "from 0 to 1"),
        ("--config.seed=None", "config.seed"),
        ("--config.finetune.frozen_blocks=a", "type must be tuple[int, ...]"),
        ("--config.augment.source_snr_db=0,1e999", "give a range in dB"),
        ("--config.method=magic", "choose one of source_only, dbda"),
        ("--config.model.name=magic", "choose one of attenresnet18"),
        ("--config.data.window=9000", "shorter than one window"),
        ("--config=default", "--config takes one value"),
        ("--source=absent.csv", "absent.csv"),
        ("--sample_rate=-1", "--sample_rate is -1"),
        ("--epochs=3", "epochs"),
        ("stray.csv", "Unexpected argument"),
    ],
)
def test_a_wrong_argument_gets_one_message(capsys, tmp_path, tiny_flags, argument, message):
    assert message in refusal(capsys, tmp_path, *tiny_flags, argument)


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [
        ("finetune.frozen_blocks", "0", (0,)),
        ("finetune.frozen_blocks", "0,1", (0, 1)),
        ("finetune.frozen_blocks", "()", ()),
        ("data.snr_db", "-4", -4.0),
        ("loss.mu", "None", None),
        ("train.eval_every", "none", None),
        ("name", "none", "none"),
    ],
)
def test_a_flag_sets_a_tuple_a_negative_number_or_none(path, text, value):
    values, argv = flags.FlagValues(), [f"--config.{path}={text}"]
    define_overrides(values, argv, Config(loss=LossConfig(mu=0.5)), "")
    values(["", *argv])
    assert given_overrides(values) == {path: value}


def test_wrong_data_get_one_message(capsys, tmp_path):
    def source(name, recordings):
        return f"--source={write_manifest(tmp_path / name, recordings)}"

    assert "only one class" in refusal(capsys, tmp_path, source("one", tiny_recordings(0)[:1]))
    holed = tiny_recordings(0)
    holed[1].signal[7000] = np.nan
    assert "normal0.npy: 1 of 8000" in refusal(capsys, tmp_path, source("holed", holed))
    unlabelled = [dataclasses.replace(each, label=None) for each in holed[::2]]
    assert "needs a label" in refusal(capsys, tmp_path, source("unlabelled", unlabelled))
    whole = source("whole", tiny_recordings(0))
    assert "Give --target" in refusal(capsys, tmp_path, whole, "--config.method=dbda")
    (tmp_path / "whole/outer0.npy").unlink()
    assert "outer0.npy" in refusal(capsys, tmp_path, whole)
    assert "no such config" in refusal(capsys, tmp_path, "--config=absent.py")
    assert "Give --data_dir" in refusal(capsys, tmp_path, "--config=attenresnet_cwru")


def test_a_misspelt_field_in_a_config_file_is_refused(capsys, tmp_path):
    lines = ["from bearing_jax import Config", "c = Config()", "c.train.epoch = 1"]
    (tmp_path / "mine.py").write_text("\n".join([*lines, "get_config = lambda: c"]))
    message = refusal(capsys, tmp_path, f"--config={tmp_path / 'mine.py'}")
    assert "config.train.epoch is not a setting" in message


def test_files_give_the_run_that_arrays_give(capsys, tmp_path, tiny_run, tiny_flags):
    shutil.copytree(tiny_run, tmp_path, dirs_exist_ok=True)
    assert main(["--config.seed=0", *tiny_flags[1:], f"--workdir={tmp_path}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["resumed_from_step"] == 48


def test_class_names_stay_text_in_the_table(capsys, tiny_run):
    print_result(json.loads((tiny_run / "result.json").read_text().replace("inner", "[/b]:x:")))
    assert "Recall: [/b]:x:" in capsys.readouterr().out


def test_a_missing_target_score_is_explained_only_if_there_is_a_target(capsys, tiny_run):
    unlabelled = json.loads((tiny_run / "result.json").read_text())
    del unlabelled["target"], unlabelled["source_only"]
    print_result(unlabelled)
    assert "no target score" in capsys.readouterr().out
    print_result(unlabelled | {"label_free": {}})
    assert "no target score" not in capsys.readouterr().out


def test_a_name_that_is_not_unicode_keeps_its_class_apart_and_prints(capsys, tiny_run):
    assert standard_label("B\udce9") == r"b\udce9"
    result = json.loads((tiny_run / "result.json").read_text())
    print_result(result | {"notes": ["pump\udce9.wav: it is clipped"]})
    assert ".wav: it is clipped" in capsys.readouterr().out


def test_help_does_not_wait_for_jax():
    script = (
        "import sys; from bearing_jax.cli.main import main; main(['--help']); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert "--workdir" in printed and "diagnose" in printed
    assert "jax" not in printed.splitlines()[-1].split()


def test_the_main_job_adapts_and_says_that_its_data_are_simulated(tmp_path):
    printed = subprocess.check_output(command(), cwd=tmp_path, text=True)
    (path,) = tmp_path.glob("runs/*/result.json")
    result = json.loads(path.read_text())
    assert result["target"]["accuracy"] > max(0.9, result["source_only"]["accuracy"])
    for text in (
        "simulated",
        "source_only",
        f"{result['source_only']['accuracy']:.2%}",
        "Macro-F1",
    ):
        assert text in printed


def test_spectra_on_a_device_per_core_do_not_deadlock(tmp_path):
    small = "--config.model.name=cnn", "--config.model.width=4", "--config.model.input=spectrum"
    flags = "--config.method=source_only", "--config.train.batch_size=128", "--nofigure"
    on_every_core = (
        "from bearing_jax.training import devices; devices._FLOPS_PER_CORE = 1;"
        "from bearing_jax.cli.main import main; main()"
    )
    arguments = [sys.executable, "-c", on_every_core, *small, *flags, f"--workdir={tmp_path}"]
    printed = subprocess.check_output([*arguments, "--json"], cwd=ROOT, timeout=300)
    assert json.loads(printed)["steps"] >= 128
