"""Which reader a file needs. Its first bytes decide, because extensions often mislead."""

import importlib
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from bearing_jax.data.readers.contents import Contents, check_size
from bearing_jax.data.readers.failures import parsing
from bearing_jax.data.readers.sensors import refuse_numbered_sensors
from bearing_jax.data.readers.stamps import with_start
from bearing_jax.data.readers.units import with_units
from bearing_jax.errors import InputError


class Format(NamedTuple):
    title: str
    module: str
    """Imported only when such a file is read."""
    signature: bytes
    suffixes: tuple[str, ...]
    package: str = ""
    """The library to install, if it is an optional one."""


MAT = Format("a MAT file", "mat", rb"MATLAB \d\.\d MAT-file", (".mat",), "pymatreader")
NUMPY = Format("a NumPy file", "npy", rb"\x93NUMPY|PK\x03\x04.{26}[^\0]*?\.npy", (".npy", ".npz"))
EXCEL = Format(
    "a spreadsheet", "excel", rb"PK\x03\x04|\xd0\xcf\x11\xe0", (".xlsx", ".xlsm", ".xlsb", ".ods")
)
TEXT = Format("a text table", "text", rb"(?!)", (".csv", ".tsv", ".xls"))
_UFF = rb"\s*?    -1 *\r?\n +(58b|(15|18|58|82|151|164|1858|24\d\d) *\r?\n(?! *[-\d.]+ *\r?\n))"
"""A -1 and a dataset's number, unless they open a column of numbers."""
FORMATS = (
    MAT,
    NUMPY,
    EXCEL,
    Format("a WAV file", "wav", rb"(RIFF|RF64)....WAVE|fLaC", (".wav", ".flac")),
    Format("Parquet", "parquet", rb"PAR1", (".parquet", ".pq"), "pyarrow"),
    Format("TDMS", "tdms", rb"TDSm", (".tdms",), "nptdms"),
    Format("UFF", "uff", _UFF, (".uff", ".unv", ".uff58")),
    Format("LVM", "lvm", rb"(\xef\xbb\xbf)?LabVIEW Measurement", (".lvm",)),
    TEXT,
)
SUFFIXES = {suffix: known for known in FORMATS for suffix in known.suffixes}
_ARCHIVES = (".zip", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")


def identify(path: Path) -> Format:
    """The file's format. Whatever is no other format is taken for text."""
    if path.exists() and not path.is_file():
        raise InputError("is not a file. Name a recording saved on disk.")
    with path.open("rb") as file:
        start = file.read(256)
    if not start:
        raise InputError("the file is empty. Copy or export it again.")
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", start, re.IGNORECASE):
        raise InputError("is a web page, as a failed download leaves. Fetch the file again.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("is a Git LFS pointer. Fetch the file itself with: git lfs pull")
    if path.suffix.lower() in _ARCHIVES:
        raise InputError("is a compressed archive. Unpack it first.")
    signed = (known for known in FORMATS if re.match(known.signature, start, re.DOTALL))
    return next(signed, SUFFIXES.get(path.suffix.lower(), TEXT))


def read(path: Path) -> Contents:
    """Everything in the file. Nothing is unpickled, and nothing is written."""
    known = identify(path)
    check_size(path.stat().st_size)
    with parsing(known.title, known.package):
        if known in (NUMPY, EXCEL) and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(sum(member.file_size for member in archive.infolist()))
        contents: Contents = importlib.import_module(f"{__package__}.{known.module}").read(path)
    series = [one for one in contents.series if len(one.values) > 1]
    if not series:
        raise InputError(f"read as {known.title}, it holds no samples. Export the waveform.")
    refuse_numbered_sensors(series)
    return with_start(with_units(contents._replace(series=series)))
