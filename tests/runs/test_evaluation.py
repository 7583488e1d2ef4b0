import numpy as np
import pytest
from sklearn import metrics

from bearing_jax.runs.evaluation import score


def test_scores_match_scikit_learn_over_the_classes_present():
    rng = np.random.default_rng(0)
    truth = rng.choice(["a", "b", "foreign"], 200, p=[0.7, 0.2, 0.1])
    predicted = np.where(
        (truth != "foreign") & (rng.random(200) < 0.6), truth, rng.choice([*"abc"], 200)
    )
    found, present = score(truth, predicted, ("a", "b", "c")), {"labels": ["a", "b", "foreign"]}
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    recalls = metrics.recall_score(truth, predicted, average=None, **present)
    assert list(found.recall.values()) == pytest.approx(recalls)
    assert found.balanced_accuracy == pytest.approx(recalls.mean())
    assert found.macro_f1 == pytest.approx(
        metrics.f1_score(truth, predicted, average="macro", **present)
    )


def test_the_h_score_joins_the_known_classes_mean_recall_and_the_unknown_windows_rejected():
    truth = np.array([*"aaaabb", *"xxxy"])
    predicted = np.array([*"aaa", "uncertain", *"ba", "uncertain", "uncertain", *"ab"])
    found, known, unknown = score(truth, predicted, ("a", "b", "uncertain")), 5 / 8, 2 / 4
    assert found.h_score == pytest.approx(2 * known * unknown / (known + unknown))
    assert (found.accuracy, found.recall["uncertain"]) == (0.6, unknown)
    assert score(truth, np.array([*"aaaabbaaaa"]), ("a", "b")).h_score == 0
    assert score(truth[:6], predicted[:6], ("a", "b", "uncertain")).h_score is None
