"""The manual's examples and the shipped configs, run or checked as they are written."""

import json
import re
import runpy
import shlex
from unittest.mock import patch

import numpy as np
import pytest

from bearing_jax import InputError
from bearing_jax.api.configs import load_study
from bearing_jax.cli.main import COMMANDS, main
from bearing_jax.config import Config, LossConfig
from bearing_jax.hyperparameters import DEFAULTS
from bearing_jax.runs.registry import METHODS, NETWORKS, own_hyperparameters
from bearing_jax.studies.grid import lay_out
from bearing_jax.study_config import locate
from tests.support import ROOT, saved_weights

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFIGS = sorted((ROOT / "configs").rglob("*.py"))


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_the_examples_of_extending_do_what_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(ROOT / "docs/extending.md", "python")
    assert len(examples[0].splitlines()) < 25
    assert all(len(each.splitlines()) < 40 for each in examples)
    (tmp_path / "mine.py").write_text("\n".join(examples))
    with patch.dict(METHODS), patch.dict(NETWORKS):
        made = runpy.run_path("mine.py")
    assert made["accuracy"] > 0.7
    assert len(set(made["five"]["loss"].tolist())) == 5
    assert made["penalty"]["alignment"] > 0
    _, light, heavy = (saved_weights(f"runs/teacher/{e['folder']}") for e in made["swept"]["runs"])
    assert not np.array_equal(light, heavy)
    assert "moments" in (tmp_path / "runs/moments/table.tex").read_text()
    results = json.loads((tmp_path / "runs/moments/results.json").read_text())
    assert (len(results["runs"]), results["failed"]) == (9, 0)


def check_settings(text):
    """A hyperparameter belongs to a built-in method, or to a factory that the text defines."""
    for path in re.findall(r"--config\.([\w.]*\w)(?![\w.])", text):
        section, name = locate(Config(), path)
        if isinstance(section, LossConfig) and not re.search(rf"def .*\b{name}=", text):
            assert any(name in own_hyperparameters(each) | DEFAULTS for each in METHODS), path


@pytest.mark.parametrize("typo", ["typo", "train.epoch", "loss.muu", "data.source.wher"])
def test_a_misspelt_setting_would_be_noticed(typo):
    with pytest.raises((InputError, AssertionError)):
        check_settings(f"python launch.py --config.{typo}=1")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_links_commands_and_configs_exist(page, capsys):
    check_settings(text := page.read_text())
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    lines = "".join(blocks(page, "sh|bash")).replace("\\\n", " ").splitlines()
    for words in (shlex.split(line, comments=True) for line in lines if "launch.py" in line):
        command = next((word for word in words if word in COMMANDS), "train")
        assert main([command, "--help"]) == 0
        known = capsys.readouterr().out + "--help"
        for flag, _, value in (word.partition("=") for word in words if word.startswith("--")):
            assert "--" + flag[2:].partition(".")[0].removeprefix("no") in known, flag
            is_shipped = "NAME" not in value and f"# {value}\n" not in text
            if flag == "--config" and is_shipped:
                load_study(value)


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme]


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_plans_and_opens_with_its_command(path):
    check_settings(text := path.read_text())
    assert "python launch.py" in text
    for variant in ("", ":paper", ":short") if "schedule: str" in text else ("",):
        cells = lay_out(load_study(path.stem + variant), {}, None, None, None).cells
        assert all(cell.config.model.name in NETWORKS for cell in cells)
        if variant == ":paper":
            assert {(c.config.train.epochs, c.config.train.batch_size) for c in cells} == {
                (100, 256)
            }
