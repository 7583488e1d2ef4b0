import importlib.util
import json
import sys

import numpy as np
import pytest

from bearing_jax.benchmarking.cases import find_function
from bearing_jax.benchmarking.race import relative_errors
from bearing_jax.cli.main import main
from bearing_jax.errors import InputError

SHAPES = ["benchmark", "--loss=coral", "--width=8", "--rounds=1"]
CORAL = """
def coral(source, target):
    s, t = (x - x.mean(0) for x in (source, target))
    gap = s.T @ s / (len(s) - 1) - t.T @ t / (len(t) - 1)
    return (gap**2).sum() / (4 * s.shape[1] ** 2)

def cut_off(source, target):
    import jax
    return coral(source, jax.lax.stop_gradient(target))
"""


@pytest.fixture(autouse=True)
def _own_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "my_losses.py").write_text(CORAL)


def test_a_right_value_with_a_wrong_gradient_is_caught(capsys):
    assert main([*SHAPES, "--rows=80", "--function=my_losses:cut_off", "--json"]) == 1
    ours, theirs = map(json.loads, capsys.readouterr().out.splitlines())
    assert ours["agrees"] and not theirs["agrees"] and theirs["median"] > 0
    assert theirs["value_error"] < 1e-5 and theirs["gradient_error"] == pytest.approx(1)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
def test_a_pytorch_function_in_a_file_agrees(capsys):
    assert main([*SHAPES, "--rows=9", "--function=my_losses.py:coral", "--framework=torch"]) == 0
    assert capsys.readouterr().out.count("yes") == 2


def test_a_function_that_is_not_there_is_named(capsys):
    assert main([*SHAPES, "--function=my_losses:absent"]) == 2
    assert "my_losses:absent failed" in capsys.readouterr().err
    with pytest.raises(InputError, match="no function"):
        find_function("my_losses.py:absent")


def test_a_result_that_is_no_number_never_agrees():
    assert relative_errors([np.nan, 0.0, 3.0], [1.0, 0.0, 2.0]) == [np.inf, 0, 0.5]
