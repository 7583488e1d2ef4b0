import jax
import numpy as np

from bearing_jax.config import TrainConfig
from bearing_jax.data.windows import cut_windows
from bearing_jax.training.schedule import Schedule


def schedule(class_sizes, target_size=5, **settings):
    source = cut_windows([np.zeros(10 * size, "f4") for size in class_sizes], 10, 10)
    target = cut_windows([np.zeros(10 * target_size, "f4")], 10, 10)
    return Schedule(source, source.pieces, target, TrainConfig(**settings), seed=0)


def test_an_epoch_uses_all_the_source_with_a_last_batch_of_one_and_five_target_windows():
    run = schedule([11, 11, 11], batch_size=16)
    assert run.steps_per_epoch == 3
    plan = run.plan(3, 3)
    assert plan.starts.shape == (3, 2, 16)
    assert set(plan.starts[:, 0].ravel()) == set(range(0, 330, 10))
    assert set(plan.starts[:, 1].ravel()) == set(range(330, 380, 10))
    np.testing.assert_array_equal(plan.labels, plan.starts[:, 0] // 110)


def test_zero_epochs_stand_for_enough_of_them():
    assert schedule([11, 11, 11], batch_size=16, epochs=0, min_steps=100).steps == 102


def test_classes_are_balanced():
    plan = schedule([40, 3, 17], batch_size=8).plan(0, 15)
    assert np.bincount(plan.labels.ravel()).tolist() == [40, 40, 40]


def test_a_step_is_the_same_wherever_its_call_starts():
    run = schedule([11, 7], batch_size=8)
    whole, late = run.plan(0, 10), run.plan(4, 6)
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a[4:], b), whole, late)
    assert len(np.unique(whole.seeds)) == whole.seeds.size


def test_the_learning_rate_falls_one_percent_every_five_epochs():
    rates = schedule([8, 8], batch_size=8).plan(0, 21).learning_rate
    np.testing.assert_allclose(rates, [3e-4] * 10 + [2.97e-4] * 10 + [2.9403e-4], rtol=1e-6)
