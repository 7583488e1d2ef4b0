import json
from pathlib import Path

import pytest

from bearing_jax import InputError
from bearing_jax.api.configs import load_study
from bearing_jax.studies.grid import lay_out
from bearing_jax.studies.results import conclude_study
from bearing_jax.studies.run import Run
from benchmarks import summaries
from benchmarks.results import filled, keep, pages
from tests.report.test_study_tables import FACTS
from tests.support import ROOT

CONFIG = """
from bearing_jax import Study

def get_config():
    tasks = {"clean": {}, "-4 dB": {"data.snr_db": -4.0}}
    return Study("toy", tasks=tasks, methods=["dbda", "mmd"], published={("clean", "dbda"): 0.9})
"""


@pytest.mark.parametrize("path", sorted(ROOT.glob("results/*.json")), ids=lambda path: path.stem)
def test_a_shipped_config_still_gives_its_summarys_settings(path):
    summary = json.loads(path.read_bytes())
    assert not summaries.differences(summary), f"Run it again: {summary['command']}"


def test_a_method_s_new_hyperparameter_outdates_a_summary():
    summary = json.loads((ROOT / "results/closed_set.json").read_bytes())
    for methods in summary["settings"]["cells"].values():
        del methods["mcd"]["loss.balance"]
    assert "loss.balance" in summaries.differences(summary)[0]


def test_the_pages_show_the_summaries():
    for page in pages(ROOT):
        text = page.read_text("utf-8")
        assert filled(text, ROOT) == text, "Run python -m benchmarks.results"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Concludes a study in the working folder from made-up outcomes, and keeps its summary."""
    monkeypatch.chdir(tmp_path)
    Path("toy.py").write_text(CONFIG)

    def kept(overrides):
        grid = lay_out(load_study("toy.py"), overrides, None, ["dbda"], [0, 1])
        runs = [Run(c, seed, f"{c}/{seed}") for c in grid.cells for seed in grid.seeds]
        note = {"notes": [f"{tmp_path}/a.wav is clipped."]}
        outcomes = {r.folder: {"accuracy": 0.5 + r.seed / 4, **FACTS, **note} for r in runs}
        outcomes[runs[-1].folder] = {"error": f"See {tmp_path}/error.txt"}
        conclude_study(tmp_path, grid, runs, outcomes, {}, figure=False)
        return keep(tmp_path, tmp_path, "toy.py").read_text()

    return kept


def test_a_summary_has_its_command_and_no_path(toy, tmp_path):
    text = toy({"train.epochs": 3, "augment.source_snr_db": (1.0, 2.0)})
    assert str(tmp_path) not in text
    assert json.loads(text)["command"] == (
        "python launch.py study --config=toy.py --data_dir=data --methods=source_only,dbda "
        "--seeds=0,1 --config.train.epochs=3 --config.augment.source_snr_db='(1.0, 2.0)'"
    )
    with pytest.raises(InputError, match="path of this machine"):
        toy({"data.source.dataset": str(tmp_path)})


def test_a_changed_config_or_default_is_noticed_and_a_new_setting_is_not(toy, tmp_path):
    summary = json.loads(toy({}))
    del summary["settings"]["shared"]["model.width"]
    assert not summaries.differences(summary)
    summary["settings"]["shared"]["train.decay"] = 0.5
    assert "train.decay was 0.5, and is now 0.99" in summaries.differences(summary)[0]
    Path("toy.py").write_text(CONFIG.replace("-4.0", "-2.0"))
    with pytest.raises(InputError, match=r"data\.snr_db was -4\.0, and is now -2\.0"):
        keep(tmp_path, tmp_path, "toy.py")


@pytest.mark.parametrize("tasks", [None, ["to 2"]])
def test_a_study_of_folds_is_checked_without_its_data(tmp_path, tasks):
    study = load_study("several_sources")
    grid = lay_out(study, {}, tasks, None, [0], lambda data: ["1", "2"])
    runs = [Run(cell, 0, str(cell)) for cell in grid.cells]
    outcomes = {run.folder: {"accuracy": 0.5, **FACTS} for run in runs}
    results = conclude_study(tmp_path, grid, runs, outcomes, {}, figure=False)
    summary = json.loads(keep(tmp_path, tmp_path).read_bytes())
    assert summaries.as_results(summary)["cells"] == results["cells"]
    assert f"--tasks='{','.join(results['tasks'])}'" in summary["command"]


def test_only_marked_text_is_written(toy, tmp_path):
    toy({})
    score = "We get <!-- score toy; clean; dbda -->{}<!-- end -->, by `<!-- score NAME -->`.\n"
    page = filled(score.format(99) + "<!-- table toy -->\nold\n<!-- end -->\nProse.", tmp_path)
    assert page.startswith(score.format("62.50 ± 17.68")) and page.endswith("-->\nProse.")
    assert "50.00, failed" in page and "90.00" in page and "\nold" not in page
    assert filled(page, tmp_path) == page
    with pytest.raises(InputError, match="needs its"):
        filled("<!-- table toy --> Prose. <!-- table toy --><!-- end -->", tmp_path)
