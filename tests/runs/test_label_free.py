import numpy as np
import pytest

from bearing_jax.runs.evaluation import Evaluation
from bearing_jax.runs.label_free import density, entropy, importance, label_free_scores


def test_entropy_and_density_of_known_predictions():
    assert (entropy(np.eye(4)), entropy(np.full((3, 4), 0.25))) == pytest.approx((0, 1))
    # Each of 20 windows has 4 like it among the other 19.
    assert density(np.repeat(np.eye(4), 5, 0)) == pytest.approx(np.log(4) / np.log(19), abs=1e-5)


def test_importance_moves_the_sources_mean_to_the_targets():
    source, target = np.random.default_rng(0).normal(size=(2, 20_000, 3))
    shift = np.array([0.5, 0, -0.3])
    np.testing.assert_allclose(importance(source, target + shift) @ source, shift, atol=0.07)


def test_validation_counts_the_source_windows_that_resemble_the_target():
    features = np.linspace(-1, 1, 600)[:, None]
    logits = np.where(features > 0, [9.0, 0], [0, 9.0])
    source = Evaluation(None, features, np.full(600, "a"), None, logits)

    def score(shift):
        target = Evaluation(None, features + shift, None, None, logits)
        return label_free_scores(target, source, ("a", "b"))["weighted_validation"]

    assert score(3) > 0.95 and score(-3) < 0.01
    assert score(0) == pytest.approx(np.exp(-4.5), rel=0.01)
