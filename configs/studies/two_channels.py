"""The twelve pairs of CWRU loads, from the drive end's sensor alone and with the fan end's.

python launch.py study --config=configs/studies/two_channels.py --data_dir=D
"""

from bearing_jax import Study
from bearing_jax.api.configs import load_study


def get_config() -> Study:
    pairs = load_study("udtl_loads")
    methods = {
        f"{method}, {channel}": {"method": method, "data.channel": channel}
        for channel in ("DE", "DE+FE")
        for method in ("source_only", "dbda")
    }
    return Study("two_channels", pairs.base, pairs.tasks, methods, range(3))
