"""Jiangnan University: a fan's roller bearings, at three speeds."""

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

# The IARSN paper's Table 7: each fault at each speed, and one of the three healthy records.
_IARSN_CLASSES = [
    *((label, rpm) for rpm in ("600", "800", "1000") for label in ("inner", "ball", "outer")),
    ("normal", "800"),
]
_IARSN_NUMBERS = {condition: str(number) for number, condition in enumerate(_IARSN_CLASSES, 1)}


def _row(file: PublishedFile, path: Path) -> Row:
    label = file.facts["condition"]
    return common_columns(file, label) | {
        "specimen": f"jnu_{label}",
        "iarsn_class": _IARSN_NUMBERS.get((label, file.facts["rpm"]), ""),
    }


JNU = Dataset(
    name="jnu",
    title="Jiangnan University bearing data",
    terms="No licence is stated. Cite the paper.",
    citation="Li et al. 2013, doi:10.3390/s130608013",
    url="https://raw.githubusercontent.com/ClarkGableWang/JNU-Bearing-Dataset/main",
    listings=(Listing(MAIN_MANIFEST, published_files("jnu"), _row),),
)
