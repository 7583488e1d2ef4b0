"""Harbin Institute of Technology: a SpectraQuest rig with race faults of three sizes."""

from pathlib import Path

from bearing_jax.data.datasets.dataset import (
    MAIN_MANIFEST,
    Dataset,
    Listing,
    PublishedFile,
    Row,
    common_columns,
    published_files,
)
from bearing_jax.data.names import full_label


def _row(file: PublishedFile, path: Path) -> Row:
    """It names no channel, as each file holds one variable under an arbitrary name."""
    specimen = file.facts["condition"]
    label = full_label(specimen.rstrip("0123456789"))
    return common_columns(file, label) | {"bearing": "6205", "specimen": specimen}


HIT_SPECTRAQUEST = Dataset(
    name="hit_spectraquest",
    title="Harbin Institute of Technology SpectraQuest bearing data",
    terms="Free for bearing fault classification. Cite the paper.",
    citation="Wang et al. 2022, doi:10.1088/1361-6501/ac7941",
    url=(
        "https://raw.githubusercontent.com/hitwzc/Bearing-datasets/"
        "12e46cd1b4a40f396c2bd6e245be5bafe18b1989"
    ),
    listings=(Listing(MAIN_MANIFEST, published_files("hit_spectraquest"), _row),),
)
