import json

import pytest

from bearing_jax.cli.main import main
from tests.data.writers import RATE, SIGNAL, wav


def test_json(tmp_path, capsys):
    wav(tmp_path / "a.wav", SIGNAL, RATE)
    assert main(["inspect", str(tmp_path / "a.wav"), "--json", "--rpm=6000"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "path": str(tmp_path / "a.wav"),
        "channels": ["0"],
        "channel": "0",
        "sample_rate": RATE,
        "samples": 3000,
        "rms": pytest.approx(SIGNAL.std()),
        "rpm": 6000,
        "unit": None,
        "rpm_range": None,
        "tachometer": None,
        "bearings": [],
        "usable": True,
        "warnings": [],
    }


def test_a_name_stays_text_on_the_terminal_and_in_the_plot(tmp_path, capsys):
    path = tmp_path / r"[red]$\nope$ :smile:.wav"
    wav(path, SIGNAL, RATE)
    assert main(["inspect", str(path), f"--plot={tmp_path}/a.png"]) == 0
    shown = capsys.readouterr().out
    assert path.name in shown
    assert "51200 Hz" in shown
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_file(tmp_path, capsys):
    assert main(["inspect", str(tmp_path / "a.wav")]) == 2
    assert "a.wav: no such file" in capsys.readouterr().err
