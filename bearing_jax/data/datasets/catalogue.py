"""The public datasets, by name."""

from bearing_jax.data.datasets.bjtu_rao import BJTU_RAO
from bearing_jax.data.datasets.cwru import CWRU
from bearing_jax.data.datasets.dataset import Dataset
from bearing_jax.data.datasets.hit_spectraquest import HIT_SPECTRAQUEST
from bearing_jax.data.datasets.jnu import JNU
from bearing_jax.data.datasets.uestc import UESTC
from bearing_jax.errors import InputError

DATASETS = {each.name: each for each in (CWRU, JNU, HIT_SPECTRAQUEST, UESTC, BJTU_RAO)}


def dataset_named(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError(f"Unknown dataset {name!r}; choose one of {', '.join(DATASETS)}.")
    return DATASETS[name]
