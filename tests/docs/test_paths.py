"""Every command and code block of the two paths, and the README's code, run as they are written."""

import functools
import io
import json
import re
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from scipy.io import savemat

from bearing_jax import models
from bearing_jax.cli.main import main
from bearing_jax.data.datasets.catalogue import DATASETS
from bearing_jax.runs.registry import METHODS
from tests.data.datasets.publisher import noise, publishing
from tests.docs import reference
from tests.docs.walk import COLUMNS, ROOT, pictures, steps

SMALL = ["--config.model.width=4", "--config.train.min_steps=8", "--nofigure"]


@pytest.fixture
def take(tmp_path, monkeypatch, capsys):
    """A function from a step, and any further flags, to its exit status and its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", COLUMNS)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def take(step, *flags):
        status = 0
        if step.file:
            Path(step.file[0]).write_text(step.file[1], "utf-8")
        elif step.script:
            exec(step.script, {})
        else:
            status = main([*step.arguments, *flags])
        return status, capsys.readouterr().out

    with patch.dict(METHODS):
        yield take


def words(text):
    return set(re.findall(r"[^\W\d]+", text))


def test_the_engineer_s_path(take):
    page = ROOT / "docs/engineers.md"
    *untrained, teach, ask = steps(page)
    for step in untrained:
        status, printed = take(step)
        assert status == (3 if step.arguments[0] == "monitor" else 0)
        assert words(printed) == words(step.shown[2]), f"python -m tests.docs.walk {page}"
    assert f"```csv\n{Path('demo/today.csv').read_text()}```" in page.read_text("utf-8")
    assert all(Path(written).exists() for written, _ in pictures(page))

    (monitor,) = (step for step in untrained if step.arguments[0] == "monitor")
    status, printed = take(monitor, "--repaired=Pump DE@2025-03-25")
    assert status == 0 and "learning" in printed

    assert take(teach)[0] == 0
    assert json.loads(take(ask, "--json")[1])["verdict"] == "cavitation"


def cwru_of_noise():
    """By file name, a second and a half of each sensor."""
    contents = {}
    for seed, file in enumerate(DATASETS["cwru"].files):
        number, length = int(Path(file.name).stem), 3 * int(file.facts["sample_rate"]) // 2
        signals = noise(seed, 2, length).astype(np.float32)
        names = (f"X{number:03}_{end}_time" for end in ("DE", "FE"))
        savemat(saved := io.BytesIO(), dict(zip(names, signals, strict=True)), oned_as="column")
        contents[file.path] = saved.getvalue()
    return contents


@pytest.fixture
def _small_network(monkeypatch):
    """It compiles sooner. The loop of docs/extending.md is run with AttenResNet18 itself."""
    monkeypatch.setattr(models, "AttenResNet18", functools.partial(models.SmallCNN, width=4))


@pytest.mark.usefixtures("_small_network")
def test_the_researcher_s_path(take, monkeypatch):
    """The studies train a narrow network for a few steps, and the download is a stand-in."""
    first_run, download, table, loop, method, study, loss, benchmark = steps(
        ROOT / "docs/researchers.md"
    )
    assert first_run.arguments == []  # tests/cli/test_train.py runs that in full.

    with publishing(monkeypatch, "cwru", cwru_of_noise()):
        assert take(download)[0] == 0
    status, printed = take(table, *SMALL)
    assert status == 0 and {"finetune", "source_only"} <= words(printed)
    assert Path("runs/study-iarsn_loads/table.tex").exists()

    assert words(take(loop)[1]) == words(loop.shown[2])

    take(method)
    status, printed = take(study, *SMALL, "--methods=mean_gap")
    assert status == 0 and {"mean_gap", "source_only"} <= words(printed)

    take(loss)
    status, printed = take(benchmark, "--rounds=1")
    assert status == 0 and printed.count("yes") == 2


@pytest.mark.usefixtures("_small_network")
def test_the_readme_s_loop():
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(script, made := {})
    assert made["state"].step == made["step"] + 1 and np.isfinite(made["metrics"]["loss"])


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.reference(), reference.__doc__
