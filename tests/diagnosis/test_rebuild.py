import numpy as np

from bearing_jax.diagnosis import bundled, rebuild
from bearing_jax.diagnosis.features import Features
from bearing_jax.diagnosis.lessons import RIGS, Lesson, Source, simulated_recording


def test_a_few_simulated_machines_fit_networks_of_the_shipped_shape():
    rng = np.random.default_rng(0)
    taught = (Lesson(simulated_recording(rng), Source.SIMULATED, None) for _ in range(30))
    examples = rebuild.gather_examples(taught)
    weights = rebuild.fit(examples, steps=100)
    shapes = [{k: v.shape for k, v in each.items()} for each in (weights, bundled.load_weights())]
    assert shapes[0] == shapes[1]
    said = bundled.logits(weights, np.array([each.features for each in examples])).mean(0) > 0
    truth = np.array([each.is_fault for each in examples])
    assert truth.any()
    assert np.mean(said == truth) > 0.95


def test_a_network_learns_nothing_from_the_rig_that_it_leaves_out():
    rng = np.random.default_rng(0)
    rows = [Features._make(each) for each in rng.normal(size=(40, len(Features._fields)))]

    def fitted(ims_is_faulty):
        others = [rebuild.Example(f, f.clarity > 0, Source.SIMULATED, None) for f in rows[:30]]
        scale = 5 if ims_is_faulty else 1
        moved = [Features._make(scale * np.array(each)) for each in rows[30:]]
        ims = [rebuild.Example(each, ims_is_faulty, Source.REAL, "ims") for each in moved]
        return rebuild.fit(others + ims, steps=30)["direct"]

    changed = np.abs(fitted(True) - fitted(False)).max((1, 2)) > 1e-5
    assert changed.tolist() == [rig != "ims" for rig in RIGS]
