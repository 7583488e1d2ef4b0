"""MATLAB files: v4 to v7 through SciPy, and v7.3, which is HDF5, through pymatreader."""

import math
import struct
from pathlib import Path
from typing import Any, BinaryIO

from scipy.io import matlab

from bearing_jax.data.readers.arrays import from_arrays
from bearing_jax.data.readers.contents import Contents, check_size
from bearing_jax.errors import InputError

_MATRIX, _COMPRESSED = 14, 15
_ELEMENT_TYPES = {*range(1, 8), 9, *range(12, 19)}
_CELL_AND_STRUCT = (1, 2)
_COMPLEX = 0x800
_PARTS = dict.fromkeys(range(4, 16), 4) | {5: 6}
"""By class, the elements of a real matrix: flags, shape, name, data; and if sparse, indices."""


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        is_hdf5 = matlab.matfile_version(file)[0] == 2
    contents = from_arrays(_read_hdf5(path) if is_hdf5 else _read_classic(path))
    if not contents.series:
        raise InputError(
            "holds no numeric array. MATLAB's table, timetable and timeseries objects cannot be "
            "read: save the samples as a plain array, or export them with writetable."
        )
    return contents


def _read_classic(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 1:
            file.seek(126)
            _check_tags(file, "<" if file.read(2) == b"IM" else ">", path.stat().st_size)
        check_size(sum(8 * math.prod(shape) for _, shape, _ in matlab.whosmat(file)))
        variables = matlab.loadmat(file, simplify_cells=True)
    return {
        name: value
        for name, value in variables.items()
        if not name.startswith("__") and not isinstance(value, matlab.MatlabOpaque)
    }


def _check_tags(file: BinaryIO, byte_order: str, end: int) -> int:
    """Count the elements. SciPy crashes the whole process on a garbled type or a missing part."""
    count = 0
    while (start := file.tell() + 8) <= end:
        kind, size = struct.unpack(f"{byte_order}II", file.read(8))
        if kind >> 16:  # A small element holds its size and data within the tag.
            kind, size = kind & 0xFFFF, 0
        sound = kind in _ELEMENT_TYPES and start + size <= end
        if sound and kind == _MATRIX and size:
            flags, rows, columns = struct.unpack(f"{byte_order}8xI12xII", file.read(32))
            file.seek(start)
            parts = _PARTS.get(flags & 0xFF, 0) + bool(flags & _COMPLEX)
            sound = _check_tags(file, byte_order, start + size) >= parts
            # SciPy would allocate a garbled number of cells before it found them missing.
            sound &= flags & 0xFF not in _CELL_AND_STRUCT or rows * columns <= size
        if not sound:
            raise ValueError(f"the element at byte {start - 8} is broken")
        file.seek(start + size + (0 if kind == _COMPRESSED else -size % 8))
        count += 1
    return count


def _read_hdf5(path: Path) -> dict[str, Any]:
    import h5py
    import pymatreader

    sizes = []
    with h5py.File(path, "r") as file:
        file.visititems(lambda _, node: sizes.append(getattr(node, "nbytes", 0)))
    check_size(sum(sizes))
    return _sorted(pymatreader.read_mat(path, ignore_fields=["#subsystem#"]))


def _sorted(node: Any) -> Any:
    """pymatreader's order changes from run to run, and a channel's index must not."""
    if isinstance(node, dict):
        return {name: _sorted(node[name]) for name in sorted(node)}
    return [_sorted(item) for item in node] if isinstance(node, list) else node
