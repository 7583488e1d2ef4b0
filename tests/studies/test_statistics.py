import pytest
from scipy import stats

from bearing_jax.report.study_tables import picks_table, ranking
from bearing_jax.studies.statistics import holm
from bearing_jax.studies.summary import analysed
from tests.report.test_study_tables import FACTS, results_of


def test_holms_correction_of_a_worked_example():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])
    assert holm([0.6, 0.7]) == [1, 1] and holm([]) == []


def test_seeds_are_paired_and_a_failed_one_leaves_its_pair_out():
    base, new = [0.2, 0.5, 0.8, 0.1], [0.21, 0.52, 0.815, None]
    scores = {("a", "base"): base, ("a", "new"): new, ("a", "same"): base}
    reference, better, same = results_of(scores)["cells"]
    assert better["p"] == pytest.approx(stats.ttest_rel(new[:3], base[:3]).pvalue)
    assert (better["difference"], better["p_holm"]) == pytest.approx((0.015, 2 * better["p"]))
    assert (reference["p"], same["p"]) == (None, 1)


def test_equal_differences_are_no_proof():
    scores = {("a", "base"): [0.1, 0.2, 0.7], ("a", "new"): [0.4, 0.5, 1.0]}
    assert results_of(scores)["cells"][1]["p"] == 0.25


@pytest.mark.parametrize("seeds", [1, 9])
def test_more_seeds_do_not_count_as_more_tasks(seeds):
    scores = {
        (f"task {task}", method): [0.5 + gain * task] * seeds
        for task in range(1, 7)
        for method, gain in (("base", 0), ("new", 0.01))
    }
    assert results_of(scores)["cells"][-1]["p_holm"] == pytest.approx(2 / 2**6)


def test_each_label_free_score_picks_by_its_own_direction():
    names = ("method", "accuracy", "entropy", "density", "weighted_validation")
    rows = [("base", 0.6, 0.5, 0.1, 0.9), ("sure", 0.3, 0.1, 0.8, 0.9), ("fit", 0.9, 0.3, 0.9, 0.2)]
    runs = [{"task": "a", "seed": 0, **FACTS, **dict(zip(names, row, strict=True))} for row in rows]
    results = analysed(runs, {}, "accuracy", "base")
    assert [row[1] for row in picks_table(results)[1:]] == [
        *("30.00", "90.00", "45.00", "30.00"),
        *("60.00", "60.00", "90.00"),
    ]
    unlabelled = analysed([run | {"accuracy": None} for run in runs], {}, "accuracy", "base")
    assert [cell["best"] for cell in unlabelled["cells"]] == [False, True, False]
    assert [(row[1], row[-1]) for row in ranking(unlabelled)[1:]] == [
        ("sure", "1.5"),
        ("fit", "2.0"),
        ("base", "2.5"),
    ]
