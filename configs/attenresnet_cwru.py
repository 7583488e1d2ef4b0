"""The AttenResNet18 paper's task A to C with its settings: CWRU from 0 hp to 2 hp, 0.007 in faults.

    python launch.py train --config=configs/attenresnet_cwru.py --data_dir=D --workdir=W

The paper reports 100%. Our scores are in docs/results.md.
"""

from bearing_jax.config import Config, DataConfig, DomainConfig


def get_config() -> Config:
    return Config(
        name="attenresnet_cwru",
        data=DataConfig(
            # The blank fault size selects the healthy record.
            source=DomainConfig("cwru", "load_hp=0 fault_size_in=0.007,"),
            target=DomainConfig("cwru", "load_hp=2 fault_size_in=0.007,"),
            window=3600,
            hop=600,
        ),
    )
