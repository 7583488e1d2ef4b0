"""launch.py data NAME --data_dir=D

Finds or downloads a public dataset, verifies it, and writes D/NAME/manifest.csv.
NAME is cwru, jnu, hit_spectraquest, uestc or bjtu_rao, which you place by hand.
"""

import dataclasses
import sys
from typing import TYPE_CHECKING

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError

if TYPE_CHECKING:
    from bearing_jax.data.datasets.fetch import FetchedDataset


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    for name, text in (
        ("data_dir", "The folder for datasets. Files already anywhere under it are used."),
        ("mirror", "An address to download from in place of the publisher's."),
    ):
        flags.DEFINE_string(name, None, text, flag_values=values)
    for name, default, text in (
        ("download", True, "Request what is missing. Stay offline with --nodownload."),
        ("verify", True, "Require the published checksums. --noverify goes by file name."),
        ("partial", False, "Write manifests of the files found, though some are missing."),
        ("json", False, "Print the outcome as one JSON object."),
    ):
        flags.DEFINE_bool(name, default, text, flag_values=values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    from bearing_jax.data.datasets.catalogue import DATASETS, dataset_named
    from bearing_jax.data.datasets.fetch import fetch_dataset

    if len(arguments) != 1:
        raise InputError(f"Name one dataset: {', '.join(DATASETS)}.")
    dataset = dataset_named(arguments[0])
    if not values.data_dir:
        raise InputError(f"Give --data_dir, the folder that is to hold {dataset.name}/.")
    if not values.json:
        print(f"{dataset.title}\nTerms: {dataset.terms}\nCite: {dataset.citation}", flush=True)
    fetched = fetch_dataset(
        dataset.name,
        values.data_dir,
        download=values.download,
        mirror=values.mirror,
        verify=values.verify,
        partial=values.partial,
        on_progress=lambda line: print(line, file=sys.stderr),
    )
    if values.json:
        common.print_json(dataclasses.asdict(fetched))
    else:
        print(_summary(fetched))


def _summary(fetched: "FetchedDataset") -> str:
    return "\n".join(
        [
            *(f"Missing: {path}" for path in fetched.missing),
            *fetched.notes,
            f"{fetched.files} files: {fetched.downloaded} downloaded now, "
            f"{fetched.verified} verified by checksum.",
            *(f"{path} lists {count} recordings." for path, count in fetched.manifests.items()),
        ]
    )
