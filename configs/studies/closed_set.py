"""Three closed-set methods on the twelve pairs of CWRU loads, with ten classes.

python launch.py study --config=configs/studies/closed_set.py --data_dir=D
"""

from bearing_jax import Study
from bearing_jax.api.configs import load_study


def get_config() -> Study:
    pairs = load_study("udtl_loads")
    pairs.base.loss.alignment_weight = 1.0
    return Study("closed_set", pairs.base, pairs.tasks, ["mean_teacher", "mcd", "mdd"], range(3))
