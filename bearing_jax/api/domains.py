"""Reads the source and target that a call or its config names."""

from pathlib import Path

from bearing_jax.api.inputs import Inputs, PathLike, gather
from bearing_jax.config import DataConfig, DomainConfig
from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.loading import load_all
from bearing_jax.data.recording import Recording
from bearing_jax.data.selection import label_by, select
from bearing_jax.data.sources import find_entries
from bearing_jax.errors import InputError


def read_domains(
    config: DataConfig,
    source: Inputs | None,
    target: Inputs | None,
    data_dir: PathLike | None,
    hints: Hints,
) -> tuple[list[Recording], list[Recording]]:
    """Given recordings replace the config's. One error names the bad files of both domains."""
    if source is None and not config.source.dataset:
        raise InputError(
            "There is no source to learn from. Give --source, or a --config that names a dataset."
        )
    domains = [
        _from_config(domain, config.label_by, data_dir, hints)
        if given is None
        else gather(given, hints)
        for given, domain in ((source, config.source), (target, config.target))
    ]
    loaded = iter(
        load_all([each for found in domains for each in found if isinstance(each, Entry)])
    )
    first, second = (
        [next(loaded) if isinstance(each, Entry) else each for each in found] for found in domains
    )
    return first, second


def _from_config(
    domain: DomainConfig, columns: str, data_dir: PathLike | None, hints: Hints
) -> list[Entry | Recording]:
    if not domain.dataset:
        return []
    if data_dir is None:
        raise InputError(
            f"This config reads the dataset {domain.dataset!r}. "
            f"Give --data_dir, the folder that holds {domain.dataset}/manifest.csv."
        )
    entries = select(find_entries(Path(data_dir) / domain.dataset, hints), domain.where)
    return list(entries if columns == "label" else label_by(entries, columns.split(",")))
