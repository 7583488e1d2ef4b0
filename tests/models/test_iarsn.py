import numpy as np
from flax import nnx

from bearing_jax.models.shrinkage import APReLU, Shrinkage, soft_threshold

X = np.random.default_rng(0).standard_normal((6, 50, 4), "f4")


def test_soft_thresholding():
    x = np.array([-3, -1, 0, 0.5, 2], "f4")
    np.testing.assert_array_equal(soft_threshold(x, np.float32(1)), [-2, 0, 0, 0, 1])


def test_aprelu_keeps_the_positive_side_and_gives_each_window_and_channel_one_slope():
    slopes = np.asarray(APReLU(4, nnx.Rngs(0))(X)) / X
    np.testing.assert_array_equal(slopes[X > 0], 1)
    negative = np.ma.masked_where(X > 0, slopes)
    assert 0 < negative.min() < negative.max() < 1
    assert negative.ptp(1).max() < 1e-5 < negative.mean(1).std(0).min()


def test_each_threshold_lies_between_zero_and_its_channels_mean_magnitude():
    out = np.asarray(Shrinkage(4, nnx.Rngs(0))(X))
    thresholds = np.abs(X - out).max(1)
    assert (thresholds > 0).all()
    assert (thresholds < np.abs(X).mean(1)).all()
    np.testing.assert_allclose(out, soft_threshold(X, thresholds[:, None]), atol=1e-6)
