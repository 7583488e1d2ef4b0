import csv
import dataclasses
import errno
import json
import os
import re
import shutil
import signal
import socket
import subprocess

import numpy as np
import pytest

from bearing_jax import InputError, Study, study
from bearing_jax.api import study as study_call
from bearing_jax.cli.main import main
from bearing_jax.methods import Method
from bearing_jax.runs.workdir import locked
from bearing_jax.studies import recipes
from bearing_jax.studies import run as study_run
from bearing_jax.study_config import LABEL_FREE
from benchmarks import summaries
from tests.cli.test_interruptions import stop_when
from tests.support import (
    command,
    on_cpu,
    saved_weights,
    tiny_config,
    tiny_recordings,
    write_manifest,
)


def get_config():
    base = tiny_config()
    base.data.source.dataset, base.train.eval_every = "rig0", 0
    base.train.epochs = 4
    tasks = {"near": {"data.target.dataset": "rig1"}, "far": {"data.target.dataset": "rig2"}}
    return Study("tiny", base, tasks, ["dbda"], (0, 1), {("near", "dbda"): 0.99})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder with data, a study's file, and the workdir `w` of that study."""
    root = tmp_path_factory.mktemp("study")
    for seed in range(3):
        write_manifest(root / f"rig{seed}", tiny_recordings(seed))
    (root / "tiny.py").write_text("from tests.api.test_study import get_config\n")
    study(get_config(), data_dir=root, workdir=root / "w")
    return root


@pytest.fixture
def root(finished, tmp_path):
    return shutil.copytree(finished, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def reads(monkeypatch):
    targets, read_task = [], study_call.read_task

    def counted(config, **arguments):
        targets.append(config.data.target.dataset)
        return read_task(config, **arguments)

    monkeypatch.setattr(study_call, "read_task", counted)
    return targets


def again(root, config=None, **options):
    return study(config or get_config(), data_dir=root, workdir=root / "w", figure=False, **options)


def saved(workdir):
    return json.loads((workdir / "results.json").read_text())


def flags(root, workdir):
    paths = {"config": root / "tiny.py", "data_dir": root, "workdir": workdir}
    return ["study", "--nofigure", *(f"--{name}={path}" for name, path in paths.items())]


def test_the_tables_hold_each_runs_own_score(finished):
    with (finished / "w/runs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 8 and {row["method"] for row in rows} == {"source_only", "dbda"}
    for row in rows:
        result = json.loads((finished / "w" / row["folder"] / "result.json").read_text())
        assert (result["method"], result["seed"]) == (row["method"], int(row["seed"]))
        assert float(row["accuracy"]) == result["target"]["accuracy"]
    assert "[99.00]" in (finished / "w/table.tex").read_text().replace("{[}", "[").replace(
        "{]}", "]"
    )
    assert (finished / "w/figure.png").read_bytes().startswith(b"\x89PNG")


def test_a_kept_summary_has_the_studys_scores_and_no_path(finished, monkeypatch):
    monkeypatch.chdir(finished)
    summary = summaries.summary_of(saved(finished / "w"), "tiny.py")
    assert summaries.as_results(summary)["cells"] == saved(finished / "w")["cells"]
    assert str(finished) not in json.dumps(summary)


def test_only_new_work_is_done(root, finished):
    results = again(root)
    assert (results["this_call"]["trained"], results["cells"]) == (
        0,
        saved(finished / "w")["cells"],
    )
    assert again(root, tasks=["far"], seeds=[1, 2])["this_call"]["trained"] == 2


def test_changed_data_and_settings_are_trained_afresh(root):
    before = again(root, seeds=[0])
    path = root / "rig2/inner2.npy"
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    np.save(path, np.load(path)[::-1])
    os.utime(path, ns=times)
    after = again(root, seeds=[0])
    changed = [
        a["folder"] != b["folder"] for a, b in zip(before["runs"], after["runs"], strict=True)
    ]
    assert changed == [False, False, True, True] and after["superseded"] == 2
    assert all((root / "w" / run["folder"] / "result.json").exists() for run in before["runs"])
    shorter = again(root, seeds=[0], tasks=["near"], overrides={"train.epochs": 1})
    assert [run["steps"] for run in shorter["runs"]] == [8, 8]
    assert "train.epochs=1" in (root / "w/table.md").read_text()


def test_tasks_beyond_the_memory_limit_are_read_again_in_turn(root, reads, monkeypatch):
    monkeypatch.setattr(recipes, "MAX_BYTES_HELD", 1)
    results = again(root, seeds=[7], methods=["source_only"], overrides={"train.epochs": 1})
    assert reads == ["rig1", "rig2", "rig2"] and not results["failed"]


def test_a_failed_run_is_shown_and_retried(root, monkeypatch, capsys):
    execute = study_run.execute

    def flaky(recipe, *arguments, **options):
        if recipe.record.config.method == "dbda":
            raise RuntimeError("out of luck")
        return execute(recipe, *arguments, **options)

    arguments = [*flags(root, root / "w"), "--tasks=near", "--seeds=0,5"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="1 of the runs failed"):
        patch.setattr(study_run, "execute", flaky)
        main(arguments)
    assert "Failed: near, dbda, seed 5. RuntimeError: out of luck" in capsys.readouterr().out
    assert "(1 failed)" in (root / "w/table.md").read_text()
    assert main([*arguments, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert (results["failed"], results["this_call"]["trained"]) == (0, 1)
    assert not any(root.glob("w/**/error.txt"))


def test_a_researchers_broken_method_costs_only_its_own_runs(root):
    broken = Method("mine", lambda batch, params, config: batch.nothing)
    results = again(root, methods=["dbda", broken], tasks=["near"], seeds=[0])
    assert [cell["failed"] for cell in results["cells"]] == [0, 0, 1]
    assert "batch.nothing" in next(root.glob("w/runs/near/mine/*/error.txt")).read_text()


def test_a_full_disk_stops_the_study_and_keeps_the_tables(root, finished, monkeypatch, capsys):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(study_run, "execute", full)
    assert main([*flags(root, root / "w"), "--seeds=8,9"]) == 1
    assert "No space left" in capsys.readouterr().err
    assert saved(root / "w") == saved(finished / "w")


def test_every_missing_dataset_is_named_before_any_training(root):
    tasks = {name: {"data.target.dataset": name} for name in ("rig1", "lost", "uestc")}
    with pytest.raises(InputError, match=r"(?s)Task lost: .*Task uestc: .*data uestc --data_dir"):
        study(Study("s", get_config().base, tasks), data_dir=root, workdir=root / "new")
    (root / "rig2/inner2.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(InputError, match=r"(?s)Task far: .*inner2\.npy"):
        study(get_config(), data_dir=root, workdir=root / "new")
    assert not (root / "new").exists()


def test_a_table_that_would_mislead_is_refused(root):
    with pytest.raises(InputError, match="tasks far and near would train on the same"):
        again(root, source=root / "rig0", target=root / "rig1")
    with pytest.raises(InputError, match="nothing to score"):
        again(root, overrides={"data.test_fraction": 0.0})


def test_a_target_without_labels_gets_the_same_label_free_scores(root, finished, capsys):
    manifest = root / "rig1/manifest.csv"
    manifest.write_text(re.sub(",(inner|normal|outer),", ",,", manifest.read_text()))
    assert main([*flags(root, root / "w"), "--tasks=near", "--seeds=0"]) == 0
    assert "mean rank" in capsys.readouterr().out
    results = saved(root / "w")
    assert results["metric"] == "entropy" and not results["picks"]
    for ours, labelled in zip(results["runs"], saved(finished / "w")["runs"][:4:2], strict=True):
        assert ours["accuracy"] is None
        for name in LABEL_FREE:
            assert ours[name] == pytest.approx(labelled[name], abs=1e-3)


def test_a_workdir_that_is_not_free_is_refused(root):
    with locked(root / "w"), pytest.raises(InputError, match="Another process"):
        again(root)
    with pytest.raises(InputError, match="holds the study 'tiny'"):
        again(root, dataclasses.replace(get_config(), name="other"))
    with pytest.raises(InputError, match=r"holds run\.json"):
        study(get_config(), data_dir=root, workdir=next(root.glob("w/runs/*/*/*")))


@on_cpu
def test_a_killed_study_ends_with_the_same_weights(finished, tmp_path):
    arguments = [*flags(finished, tmp_path), "--tasks=near"]
    for moment, signal_number, status in (
        ("runs/*/*/seed0*/checkpoints/*/16", signal.SIGINT, 130),
        ("runs/*/*/seed1*/checkpoints/*/16", signal.SIGKILL, -9),
    ):
        process = subprocess.Popen(command(*arguments))
        assert stop_when(moment, tmp_path, [process], signal_number) == [status]
    assert main(arguments) == 0
    runs = saved(tmp_path)["runs"]
    assert any(run["resumed_from_step"] for run in runs)
    for run in runs:
        ours, theirs = (saved_weights(each / run["folder"]) for each in (tmp_path, finished / "w"))
        np.testing.assert_array_equal(ours, theirs)


@on_cpu
def test_two_processes_divide_the_runs(finished, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        joining = [f"--coordinator=127.0.0.1:{probe.getsockname()[1]}", "--num_processes=2"]
    joining.append("--methods=source_only")
    folders = [tmp_path / "first", tmp_path / "second"]  # As on hosts that share no disk.
    pair = [
        subprocess.Popen(command(*flags(finished, folder), *joining, f"--process_id={index}"))
        for index, folder in enumerate(folders)
    ]
    assert [each.wait(300) for each in pair] == [0, 0]
    first, second = ({p.parent.name for p in f.glob("runs/*/*/*/result.json")} for f in folders)
    assert first and second and len(first) + len(second) == len(first | second) == 4
    results = study(
        get_config(), data_dir=finished, workdir=folders[0], methods=["source_only"], figure=False
    )
    assert results["this_call"]["trained"] == 0
    alone = saved(finished / "w")["cells"][::2]
    assert [cell["accuracies"] for cell in results["cells"]] == [c["accuracies"] for c in alone]
