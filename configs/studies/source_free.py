"""SHOT on the twelve pairs of CWRU loads: it adapts a source-only network with the target alone.

python launch.py study --config=configs/studies/source_free.py --data_dir=D
"""

from bearing_jax import Study
from bearing_jax.api.configs import load_study


def get_config() -> Study:
    pairs = load_study("udtl_loads")
    return Study("source_free", pairs.base, pairs.tasks, ["adabn", "shot"], range(3))
