import csv
import io
import shutil
import subprocess

import pytest

from bearing_jax.cli.study_output import print_results
from bearing_jax.report.study_figure import study_figure
from bearing_jax.report.study_tables import overview, table_files
from bearing_jax.studies.summary import analysed, notes_on

FACTS = {
    "balanced_accuracy": 0.5,
    "chance": 0.25,
    "shares_specimens": True,
    "simulated": False,
    "seconds": 2.0,
    "step_bytes": 10**8,
    "hardware": "1 cpu device in float32",
}


def results_of(scores, published=None, metric="accuracy"):
    runs = [
        {"task": task, "method": method, "seed": seed}
        | ({"error": "Boom."} if accuracy is None else {"accuracy": accuracy, **FACTS})
        for (task, method), seeds in scores.items()
        for seed, accuracy in enumerate(seeds)
    ]
    return {
        "name": "name",
        "description": "",
        "methods": list(dict.fromkeys(method for _, method in scores)),
        "seeds": sorted({run["seed"] for run in runs}),
        **analysed(runs, published or {}, metric, runs[0]["method"]),
        "notes": notes_on(runs),
        "superseded": 0,
        "this_call": {"trained": 0, "at_once": 1, "seconds": 1, "peak_host_bytes": 10**9},
        "workdir": "w",
    }


def test_known_means_and_spreads():
    scores = {("a", "m"): [0.2, 0.4, 0.9], ("b", "m"): [0.6, 0.8, None]}
    results = results_of(scores, {("a", "m"): 0.5, ("b", "m"): 0.7})
    assert overview(results)[1:] == [
        ["a", "50.00 ± 36.06 [50.00]", "25.00", "yes"],
        ["b", "70.00 ± 14.14 (1 failed) [70.00]", "25.00", "yes"],
        ["mean", "50.00 ± 14.14 (1 failed) [60.00]", "25.00", "yes"],
    ]
    files = table_files(results)
    for name in ("table.md", "seeds.tex"):
        assert "60.00, 80.00, failed" in files[name]
    assert "Failed: b, m, seed 2. Boom." in files["table.md"]


def test_the_tables_show_the_studys_metric():
    results = results_of({("a", "m"): [0.2, 0.4]}, metric="balanced_accuracy")
    assert overview(results)[1][1] == "50.00 ± 0.00"
    assert results["cells"][0]["accuracies"] == [0.2, 0.4]
    assert "Balanced accuracy in " in table_files(results)["table.tex"]
    assert "no H-score" in results_of({("a", "m"): [0.2]}, metric="h_score")["runs"][0]["error"]


def test_a_mean_over_tasks_needs_every_task():
    results = results_of({("a", "m"): [1.0], ("b", "m"): [None]}, {("a", "m"): 0.5})
    assert (results["cells"][-1]["mean"], results["cells"][-1]["published"]) == (None, None)


def test_the_caption_has_no_path_or_warning_but_says_that_data_are_simulated():
    results = results_of({("a", "m"): [0.5, None]})
    results["notes"].append("/data/a.wav is clipped.")
    results["cells"][0]["simulated"] = True
    files = table_files(results)
    assert "simulated" in files["table.tex"]
    for note in ("/data/a.wav", "Boom"):
        assert note in files["table.md"] and note not in files["table.tex"]


def test_the_best_is_bold_and_a_significant_difference_has_a_star():
    scores = {"base": [0.5, 0.6, 0.7], "new": [0.8, 0.91, 0.99], "lucky": [1.0, None, None]}
    files = table_files(results_of({("a", name): each for name, each in scores.items()}))
    assert r"| new | **90.00** ± 9.54 \* |" in files["table.md"]
    assert files["table.tex"].count(r"\textbf") == 1
    assert r"new & \textbf{90.00} $\pm$ 9.54 {*}" in files["table.tex"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
@pytest.mark.parametrize("packages", ["booktabs,longtable", "booktabs,longtable,graphicx"])
def test_the_latex_compiles_and_shrinks_to_the_page(tmp_path, packages):
    names = ["base", "[50%] a_b & #1", r"*~^\bad{<|>}", "Größe é"]
    scores = {(t, m): [0.1 * i, 0.2 * i, None] for t in names for i, m in enumerate(names)}
    results = results_of(scores | {("base", "base"): [0.7, 0.8, 0.9]}, {("base", "base"): 0.5})
    files = table_files(results | {"description": " ".join(names)})
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
        f"\n{files['table.tex']}\\typeout{{Seeds}}{files['seeds.tex']}" + r"\end{document}",
        "utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "Missing character" not in log
    assert ("Overfull" in log.partition("\nSeeds\n")[0]) == ("graphicx" not in packages)


def test_names_stay_text_everywhere(capsys):
    task, method = "=1+1,\n|$\\bad{$", "[/b]_\x1b[2J"
    results = results_of({(task, method): [0.5, None], ("other", method): [0.5, 1.0]})
    files = table_files(results)
    for name in ("summary.csv", "runs.csv"):
        row = next(csv.DictReader(io.StringIO(files[name], newline="")))
        assert (row["task"], row["method"]) == (f"'{task}", method)
    assert r"| =1+1, \|\$\\bad{\$ |" in files["table.md"]
    assert all(r"\bad" not in files[name] for name in ("table.tex", "seeds.tex"))
    print_results(results)
    printed = capsys.readouterr().out
    assert "[/b]_" in printed and "\x1b" not in printed
    study_figure(results).savefig(io.BytesIO(), format="png")


@pytest.mark.parametrize(("tasks", "methods"), [(12, 3), (1, 10)])
def test_the_figure_has_every_seed_and_no_labels_overlap(tasks, methods):
    scores = {(f"t{t}", f"m{m}"): [0.7, 0.8, 0.9] for t in range(tasks) for m in range(methods)}
    results = results_of(scores)
    figure = study_figure(results)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    dots = sum(len(line.get_xdata()) for line in axes.lines if line.get_marker() == "o")
    assert dots == 3 * len(results["cells"])
    boxes = [label.get_window_extent() for label in axes.get_yticklabels()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
