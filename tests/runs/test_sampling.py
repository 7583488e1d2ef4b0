import jax
import numpy as np

from bearing_jax.config import TrainConfig
from bearing_jax.data.windows import cut_windows
from bearing_jax.runs.optimizer import make_schedule
from bearing_jax.runs.sampling import Sampler


def sampler(class_sizes, target_size=5, **settings):
    source = cut_windows([np.zeros(10 * size, "f4") for size in class_sizes], 10, 10)
    target = cut_windows([np.zeros(10 * target_size, "f4")], 10, 10)
    return Sampler(source, source.pieces, source.pieces, target, TrainConfig(**settings))


def test_an_epoch_uses_all_the_source_with_a_last_batch_of_one_and_five_target_windows():
    run = sampler([11, 11, 11], batch_size=16)
    assert run.steps_per_epoch == 3
    draws = run.draw(0, 3, 3)
    assert draws.starts.shape == (3, 2, 16)
    assert set(draws.starts[:, 0].ravel()) == set(range(0, 330, 10))
    assert set(draws.starts[:, 1].ravel()) == set(range(330, 380, 10))
    np.testing.assert_array_equal(draws.keywords["labels"], draws.starts[:, 0] // 110)


def test_zero_epochs_stand_for_enough_of_them():
    assert sampler([11, 11, 11], batch_size=16, epochs=0, min_steps=100).steps == 102


def test_classes_are_balanced():
    draws = sampler([40, 3, 17], batch_size=8).draw(0, 0, 15)
    assert np.bincount(draws.keywords["labels"].ravel()).tolist() == [40, 40, 40]


def test_a_step_is_the_same_wherever_its_call_starts():
    run = sampler([11, 7], batch_size=8)
    whole, late = run.draw(0, 0, 10), run.draw(0, 4, 6)
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a[4:], b), whole, late)
    assert len(np.unique(whole.seeds)) == whole.seeds.size


def test_the_learning_rate_falls_one_percent_every_five_epochs():
    run = sampler([8, 8], batch_size=8)
    rates = make_schedule(run.config, run.pace)(np.arange(21))
    np.testing.assert_allclose(rates, [3e-4] * 10 + [2.97e-4] * 10 + [2.9403e-4], rtol=1e-6)


def test_annealing_follows_half_a_cosine():
    run = sampler([8, 8], batch_size=8, epochs=2, anneal=True, learning_rate=1)
    rates = make_schedule(run.config, run.pace)(np.arange(4))
    np.testing.assert_allclose(rates, (1 + np.cos(np.pi * np.arange(4) / 4)) / 2, rtol=1e-6)
