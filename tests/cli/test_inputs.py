"""Names, rows and flags as every command takes them."""

import io
import json
import sys

import numpy as np
import pytest
import soundfile

from bearing_jax.cli.main import main
from tests.report.machine import RATE, RPM, simulated


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day [1]").mkdir()
    for name in ("run10.wav", "run2.wav", "day [1]/泵.wav"):
        soundfile.write(name, np.random.default_rng(0).normal(0, 0.1, (8000, 2)), 8000)
    return tmp_path


def inspected(capsys, *arguments):
    assert main(["inspect", *arguments, "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    "arguments",
    [
        ["diagnose", "run2.wav", "--rpm=900", "--rpm=1800"],
        ["diagnose", "run2.wav", "--report=a.html", "--report", "b.html"],
        ["inspect", "run2.wav", "--tachometer=0", "--tachometer=1"],
        ["train", "--config.seed=1", "--config.seed=2"],
        ["study", "--seeds=0", "--seeds=1"],
    ],
)
def test_a_flag_that_takes_one_value_is_not_given_two(capsys, arguments):
    assert main(arguments) == 2
    assert "takes one value, and is given 2 times" in capsys.readouterr().err


def test_each_channel_flag_counts(capsys):
    found = inspected(capsys, "run2.wav", "--channel=1", "--channel=0")
    assert [each["channel"] for each in found] == ["1", "0"]


def test_a_pattern_that_the_shell_left_alone(capsys):
    found = inspected(capsys, "*.wav", "day [1]/?.wav")
    assert [each["path"] for each in found] == ["run2.wav", "run10.wav", "day [1]/泵.wav"]
    assert main(["inspect", "*.flac"]) == 2
    assert "*.flac: no such file" in capsys.readouterr().err


def test_a_name_that_the_console_cannot_show(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    assert main(["diagnose", "day [1]", "--channel=0", "--rpm=1800", "--bearing=6205"]) == 0
    assert rb"\u6cf5" in console.buffer.getvalue()


def test_an_impossible_row_is_unusable_and_the_rest_are_read(capsys, folder):
    (folder / "route.csv").write_text(
        "path,channel,bpfo,bpfi,bsf,ftf\nrun2.wav,0,107,162,70,11.9\nrun10.wav,0,3.58,5.42,2.36,0.4"
    )
    impossible, other = inspected(capsys, "route.csv")
    assert (impossible["usable"], other["usable"]) == (False, True)
    assert "route.csv: row 2: No bearing has the orders" in impossible["warnings"][0]


@pytest.mark.parametrize("flags", [[], ["--channel=0", "--channel=1"]])
def test_a_fault_on_one_channel_is_not_lost_to_the_last(capsys, flags):
    np.save("both.npy", np.c_[simulated("outer"), simulated("normal")])
    facts = f"--sample_rate={RATE}", f"--rpm={RPM}", "--bearing=6205"
    assert main(["diagnose", "both.npy", *facts, *flags, "--json"]) == 0
    verdict = json.loads(capsys.readouterr().out)
    assert (verdict["verdict"], verdict["faults"][0]["channel"]) == ("outer", "0")
