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
