"""The twelve pairs of CWRU loads, where the target has four of the source's ten classes.

    python launch.py study --config=configs/studies/partial.py --data_dir=D

They are the healthy bearing and the three faults of 0.007 in.
"""

import itertools

from bearing_jax import Study, load_config


def get_config() -> Study:
    tasks = {
        f"{source} to {target} hp": {
            "data.source.where": f"load_hp={source}",
            "data.target.where": f"load_hp={target} fault_size_in=0.007,",
        }
        for source, target in itertools.permutations(range(4), 2)
    }
    methods = {"dbda": {}, "pada": {"loss.alignment_weight": 1.0, "loss.warmup": 0.25}}
    return Study("partial", load_config("quick_cwru"), tasks, methods, range(3))
