"""MATLAB files: v4 to v7 through SciPy, and v7.3, which is HDF5, through pymatreader."""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from scipy.io import matlab

from bearing_jax.data.readers.arrays import from_arrays
from bearing_jax.data.readers.contents import MIN_WAVEFORM, Contents, check_size
from bearing_jax.errors import InputError

_MATRIX, _COMPRESSED = 14, 15
_ELEMENT_TYPES = {*range(1, 8), 9, *range(12, 19)}
_CELL_AND_STRUCT = (1, 2)
_COMPLEX = 0x800
_PARTS = dict.fromkeys(range(4, 16), 4) | {5: 6}
"""By class, the elements of a real matrix: flags, shape, name, data; and if sparse, indices."""
_HOLD_NO_SAMPLES = {"string", "categorical", "function_handle", "FileWrapper__"}
_EXPORT = (
    "Save the samples as a plain array, as with x = T.accel; save('x.mat', 'x'), "
    "or export them with writetable or writetimetable."
)


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        is_hdf5 = matlab.matfile_version(file)[0] == 2
    variables, classes = _read_hdf5(path) if is_hdf5 else _read_classic(path)
    contents = from_arrays(variables)
    unread = f"MATLAB objects ({', '.join(sorted(classes))}), which only MATLAB can read"
    # An object is stored as a handle of a few numbers, which are no channel.
    if classes and all(len(one.values) < MIN_WAVEFORM for one in contents.series):
        raise InputError(f"holds no waveform but {unread}. {_EXPORT}")
    if not contents.series:
        raise InputError(f"holds no numeric array. {_EXPORT}")
    notes = [f"it also holds {unread}"] if classes - _HOLD_NO_SAMPLES else []
    return contents._replace(notes=[*contents.notes, *notes])


def _read_classic(path: Path) -> tuple[dict[str, Any], set[str]]:
    """The variables, and the classes of the objects among them."""
    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 1:
            file.seek(126)
            _check_tags(file, "<" if file.read(2) == b"IM" else ">", path.stat().st_size)
        parts = [file]
        if (size := _declared_bytes(file)) is None:
            parts = [part for _, part in matlab.varmats_from_mat(file)]
            size = sum(_declared_bytes(part) or 0 for part in parts)
        check_size(size)
        loaded = [matlab.loadmat(part, simplify_cells=True) for part in parts]
    variables = {
        name: value
        for part in loaded
        for name, value in part.items()
        if not name.startswith("__") and not isinstance(value, matlab.MatlabOpaque)
    }
    has_objects = any("__function_workspace__" in part for part in loaded) or len(loaded) > 1
    return variables, set(_classes(loaded)) if has_objects else set()


def _declared_bytes(file: BinaryIO) -> int | None:
    """None if a variable is an object, which has no shape for SciPy to list."""
    with suppress(TypeError):
        return sum(8 * math.prod(shape) for _, shape, _ in matlab.whosmat(file))
    return None


def _classes(node: Any) -> Iterator[str]:
    if isinstance(node, matlab.MatlabOpaque):
        name = node.flat[0]["_Class" if "_Class" in (node.dtype.names or ()) else "s2"]
        yield name.decode() if isinstance(name, bytes) else str(name)
    elif isinstance(node, dict | list) or getattr(node, "dtype", None) == "O":
        children = node.values() if isinstance(node, dict) else getattr(node, "flat", node)
        for child in children:
            yield from _classes(child)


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


def _read_hdf5(path: Path) -> tuple[dict[str, Any], set[str]]:
    import h5py
    import pymatreader

    sizes, classes, ignored = [], set(), ["#subsystem#"]

    def note(name: str, node: Any) -> None:
        sizes.append(getattr(node, "nbytes", 0))
        stated = node.attrs.get("MATLAB_class", b"")
        if "MATLAB_object_decode" in node.attrs and not name.startswith("#subsystem#"):
            classes.add(stated.decode())
        elif stated == b"char" and sum(length > 1 for length in node.shape) > 1:
            ignored.append(name.rpartition("/")[2])  # pymatreader fails on a stack of texts.

    with h5py.File(path, "r") as file:
        file.visititems(note)
    check_size(sum(sizes))
    return _tidy(pymatreader.read_mat(path, ignore_fields=ignored)), classes


def _tidy(node: Any) -> Any:
    """pymatreader's order changes from run to run, and a channel's index must not."""
    if isinstance(node, list):
        return [_tidy(item) for item in node]
    if not isinstance(node, dict):
        return node
    fields = {name: _tidy(node[name]) for name in sorted(node)}
    lengths = {len(field) if isinstance(field, list) else 0 for field in fields.values()}
    if "name" in map(str.lower, fields) and len(lengths) == 1 and lengths != {0}:
        # An array of named structs comes as a struct of lists.
        return [dict(zip(fields, each, strict=True)) for each in zip(*fields.values(), strict=True)]
    return fields
