"""Learn from two of three rigs, and score on the third, which shapes nothing in the run.

    python launch.py study --config=configs/studies/unseen_rig.py --data_dir=D

The classes are those that all three have: normal, inner and outer.
"""

from bearing_jax import Study, load_config
from bearing_jax.config import DataConfig, DomainConfig


def get_config() -> Study:
    base = load_config("quick_cwru")
    rigs = DomainConfig("cwru;uestc;hit_spectraquest", "label=normal,inner,outer")
    base.data = DataConfig(rigs, leave_out="dataset", shaped_by="source", window=2048, hop=512)
    base.loss.alignment_weight, base.loss.between_sources = 1.0, True
    methods = ["vrex", "groupdro", "mixstyle", "coral", "mmd", "dann"]
    return Study("unseen_rig", base, methods=methods, seeds=range(3), metric="balanced_accuracy")
