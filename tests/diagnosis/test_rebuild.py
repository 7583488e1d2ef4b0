import numpy as np

from bearing_jax.diagnosis import bundled, rebuild
from bearing_jax.diagnosis.features import Features
from bearing_jax.diagnosis.lessons import RIGS, Lesson, Source, simulated_recording


def test_a_few_simulated_machines_fit_a_model_of_the_shipped_shape():
    rng = np.random.default_rng(0)
    taught = (Lesson(simulated_recording(rng), Source.SIMULATED, None) for _ in range(30))
    examples = rebuild.gather_examples(taught)
    weights = rebuild.fit(examples)
    shapes = [{k: v.shape for k, v in each.items()} for each in (weights, bundled.load_weights())]
    assert shapes[0] == shapes[1]
    said = [bundled.answers(np.array(each.features), weights).prod() > 0.5 for each in examples]
    truth = np.array([each.is_fault for each in examples])
    assert truth.any()
    assert np.mean(said == truth) > 0.95


def test_a_pair_learns_nothing_from_the_rig_that_it_leaves_out():
    rng = np.random.default_rng(0)
    rows = [Features._make(each) for each in rng.normal(size=(40, len(Features._fields)))]
    others = [rebuild.Example(each, each.clarity > 0, Source.SIMULATED, None) for each in rows[:30]]

    def fitted(ims_is_faulty):
        ims = [rebuild.Example(each, ims_is_faulty, Source.REAL, "ims") for each in rows[30:]]
        return rebuild.fit(others + ims)["slopes"]

    changed = (fitted(True) != fitted(False)).any((1, 2))
    assert changed.tolist() == [rig != "ims" for rig in RIGS]
