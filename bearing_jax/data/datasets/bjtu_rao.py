"""Beijing Jiaotong University's bogie rig: the gearbox's bearing faults, in nine conditions."""

import re
from pathlib import Path, PurePath

from bearing_jax.data.datasets.dataset import (
    MAIN_MANIFEST,
    Dataset,
    Listing,
    PublishedFile,
    Row,
    common_columns,
)
from bearing_jax.data.loading import Survey
from bearing_jax.errors import InputError

_LABELS = {"G0": "normal", "G5": "inner", "G6": "outer", "G7": "ball"}
_SAMPLES = dict(enumerate(((hz, kn) for kn in (0, 10, -10) for hz in (20, 40, 60)), 1))
"""The motor's speed and the lateral load, by the number of the `Sample_` folder."""
_CHANNELS = tuple(f"CH{number}" for number in range(11, 17))
_RATE, _SECONDS = 64_000, 10
_LAYOUT = re.compile(r"m0_(g\d)_la0_ra0/sample_?([1-9])/data_gearbox[^/]*\.csv$")
_CONDITION = re.compile(r"(\d+)hz_([+-]?\d+)kn")


def _file(gearbox: str, sample: int) -> PublishedFile:
    code, (hz, kn) = f"M0_{gearbox}_LA0_RA0", _SAMPLES[sample]
    load = f"{kn:+}" if kn else "0"
    return PublishedFile(
        f"{code}/Sample_{sample}/data_gearbox_{code}_{hz}Hz_{load}kN.csv",
        {"gearbox": gearbox, "sample_rate": str(_RATE), "rpm": str(60 * hz), "load_kn": str(kn)},
    )


def _identity(path: PurePath) -> tuple[str | int, ...] | None:
    """The fault comes from the folder, because the codes in file names have typos."""
    layout = _LAYOUT.search(path.as_posix().lower())
    if layout is None:
        return None
    stated = _CONDITION.search(path.name.lower())
    return layout[1], *(map(int, stated.groups()) if stated else _SAMPLES[int(layout[2])])


def _review(survey: Survey) -> list[str]:
    if survey.channels != _CHANNELS:
        raise InputError(
            f"has the columns {', '.join(survey.channels)}, not CH11 to CH16. Use the 24-channel "
            "BJTU-RAO release: in the 21-channel one of PHM-Beijing 2024, CH16 is another sensor."
        )
    seconds = 0 if survey.signal is None else len(survey.signal) / _RATE
    is_short = seconds < 0.99 * _SECONDS
    return [f"lasts {seconds:.3g} s, not {_SECONDS} s; it may be cut short."] if is_short else []


def _row(file: PublishedFile, path: Path) -> Row:
    """No bearing: `rpm` is the motor's, and the faulty one may turn at 16/107 of that."""
    gearbox = file.facts["gearbox"]
    return common_columns(file, _LABELS[gearbox]) | {
        "channel": "CH16",
        "specimen": f"bjtu_rao_{gearbox}",
        "load_kn": file.facts["load_kn"],
    }


BJTU_RAO = Dataset(
    name="bjtu_rao",
    title="BJTU-RAO bogie data, gearbox bearings",
    terms="See the ReadMe that comes with the download. Cite the paper.",
    citation="BJTU-RAO Bogie Datasets, doi:10.1109/TII.2025.3553042",
    advice=(
        "BJTU-RAO is a manual download of 30 GB: see doi:10.1109/TII.2025.3553042. "
        "The 21-channel release of PHM-Beijing 2024 does not serve."
    ),
    listings=(Listing(MAIN_MANIFEST, tuple(_file(g, n) for g in _LABELS for n in _SAMPLES), _row),),
    identity=_identity,
    review=_review,
)
