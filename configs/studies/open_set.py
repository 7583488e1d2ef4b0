"""The twelve pairs of CWRU loads, where the source lacks the target's three ball faults.

python launch.py study --config=configs/studies/open_set.py --data_dir=D
"""

import itertools

from bearing_jax import Study, load_config


def get_config() -> Study:
    tasks = {
        f"{source} to {target} hp": {
            "data.source.where": f"load_hp={source} label=normal,inner,outer",
            "data.target.where": f"load_hp={target}",
        }
        for source, target in itertools.permutations(range(4), 2)
    }
    methods = {
        "source_only": {},
        "threshold": {"method": "source_only", "min_confidence": 0.9},
        "osbp": {"loss.alignment_weight": 1.0},
    }
    return Study("open_set", load_config("quick_cwru"), tasks, methods, range(3), metric="h_score")
