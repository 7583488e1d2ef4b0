"""University of Electronic Science and Technology of China: four bearings at four speeds."""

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

_FILES = published_files("uestc")
# The bearing is an ASAHI UCPH 20, whose geometry is not published. These are inferred from the
# envelope spectra.
_ORDERS = {"bpfo": "3.05", "bpfi": "4.95", "bsf": "1.99", "ftf": "0.381"}


def _part(file: PublishedFile) -> str:
    """Each recording is published as five consecutive files."""
    return Path(file.name).stem.rpartition("_")[2]


def _row(file: PublishedFile, path: Path) -> Row:
    label = file.facts["condition"]
    own = {"channel": "Data", **_ORDERS, "specimen": label, "part": _part(file)}
    return common_columns(file, label) | own


UESTC = Dataset(
    name="uestc",
    title="UESTC bearing data",
    terms="Free for fault detection research. Cite the paper.",
    citation="Liu et al., doi:10.1109/JSEN.2025.3635217",
    url=(
        "https://raw.githubusercontent.com/ChangLiu2024/UESTC-Bearing-Dataset/"
        "782c6ddddcd63e0ef97019dbfeec9887e36bca1e"
    ),
    listings=(
        Listing(MAIN_MANIFEST, tuple(file for file in _FILES if _part(file) == "1"), _row),
        Listing("all_parts.csv", _FILES, _row),
    ),
)
