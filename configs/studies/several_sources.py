"""Three CWRU loads to the fourth, with ten classes. Each load is a domain.

python launch.py study --config=configs/studies/several_sources.py --data_dir=D
"""

from bearing_jax import Study, load_config
from bearing_jax.config import DomainConfig


def get_config() -> Study:
    base = load_config("quick_cwru")
    base.data.source, base.data.target = DomainConfig("cwru"), DomainConfig()
    base.data.leave_out = base.data.domain_by = "load_hp"
    methods = {"dbda": {}, "mfsan": {"loss.alignment_weight": 1.0}}
    return Study("several_sources", base, methods=methods, seeds=range(3))
