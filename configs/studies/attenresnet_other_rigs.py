"""The AttenResNet18 paper's cross-machine setting, with two other rigs in BJTU-RAO's place.

    python launch.py study --config=configs/studies/attenresnet_other_rigs.py --data_dir=D

On the short schedule, expect half the windows or more to be misnamed.
`attenresnet_other_rigs.py:paper` has the paper's schedule.
"""

from bearing_jax import Study, load_config


def get_config(schedule: str = "short") -> Study:
    base = load_config(f"attenresnet_uestc:{schedule}")
    base.train.eval_every, base.train.keep_features = 0, False
    tasks = {
        "C to UESTC": {},
        # HIT SpectraQuest has no ball fault.
        "C to HIT SpectraQuest": {
            "data.source.where": f"{base.data.source.where} label=normal,inner,outer",
            "data.target.dataset": "hit_spectraquest",
        },
    }
    return Study("attenresnet_other_rigs", base, tasks)
