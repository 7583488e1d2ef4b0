"""Named arrays on disk. Orbax writes them, and TensorStore reads them."""

import contextlib
import errno
import hashlib
import math
import os
import shutil
import threading
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bearing_jax.errors import InputError
from bearing_jax.files import naming_full_disk

# Orbax keeps none of the data, and would load changed bytes as other weights.
_CHECKSUM = "crc32"
_OCDBT_MANIFEST = "manifest.ocdbt"
_OVERHEAD_BYTES = 2**20
# Orbax numbers its saves with one counter for the whole process, and a study saves from threads.
_ONE_AT_A_TIME = threading.Lock()


def save_arrays(folder: Path, tree: Any) -> None:
    """Saves a tree's leaves by name. The folder appears whole or not at all."""
    from orbax import checkpoint as orbax

    with writing(folder, arrays := to_save(tree)):
        set_aside(folder)
        handler, alone = orbax_options(folder)
        checkpointer = orbax.Checkpointer(handler, multiprocessing_options=alone)
        checkpointer.save(folder.resolve(), arrays)


def set_aside(folder: Path) -> None:
    """What did not load may yet be sound, as when the system was out of file handles."""
    if folder.exists():
        folder.rename(folder.with_name(f"unreadable-{folder.name}-{uuid.uuid4().hex[:8]}"))


def to_save(tree: Any) -> dict[str, np.ndarray]:
    arrays = _named(jax.tree.map(np.asarray, jax.device_get(tree)))
    return arrays | {_CHECKSUM: _checksum(arrays)}


@contextlib.contextmanager
def writing(folder: Path, arrays: Any = ()) -> Iterator[None]:
    """Around a call of Orbax, whose failed writes are `ValueError`s and each print a traceback."""

    def require_room() -> None:
        size = sum(each.nbytes for each in jax.tree.leaves(arrays)) + _OVERHEAD_BYTES
        if shutil.disk_usage(folder.parent).free < size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with naming_full_disk(folder), _ONE_AT_A_TIME:
        folder.parent.mkdir(parents=True, exist_ok=True)
        if arrays:
            require_room()
        try:
            yield
        except ValueError as error:
            require_room()
            raise OSError(f"Cannot write {folder}: {error}") from error


def load_arrays(folder: Path, like: Any) -> Any:
    """Loads NumPy arrays into the structure of `like`, whose leaves give the shapes."""
    expected = _named(like)
    try:
        found = _read(folder, {name: leaf.shape for name, leaf in expected.items()})
    except ValueError as error:
        raise InputError(
            f"{folder} is damaged or incomplete, or holds other arrays than its run describes."
        ) from error
    leaves = [found[name].astype(leaf.dtype, copy=False) for name, leaf in expected.items()]
    return jax.tree.unflatten(jax.tree.structure(like), leaves)


def _read(folder: Path, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Through TensorStore, which Orbax writes with.

    Orbax itself would read whatever paths and sizes the folder's own metadata name.
    """
    import tensorstore

    files: dict[str, Any] = {"driver": "file", "path": f"{folder.resolve()}/"}
    if (folder / _OCDBT_MANIFEST).exists():
        files = {"driver": "ocdbt", "base": files}
    store = tensorstore.KvStore.open(files).result()
    if store.read(f"{_CHECKSUM}/.zarray").result().state == "value":
        shapes = shapes | {_CHECKSUM: ()}
    spec = {"driver": "zarr", "fill_missing_data_reads": False}
    opening = [tensorstore.open(spec, kvstore=store / f"{name}/", read=True) for name in shapes]
    arrays = [each.result() for each in opening]
    for array, shape in zip(arrays, shapes.values(), strict=True):
        chunk = math.prod(side or 1 for side in array.chunk_layout.read_chunk.shape or ())
        if array.shape != shape or chunk > max(array.size, 1):
            raise ValueError("wrong shape")
    reading = [array.read() for array in arrays]
    found = {name: each.result() for name, each in zip(shapes, reading, strict=True)}
    if _CHECKSUM in found and found.pop(_CHECKSUM) != _checksum(found):
        raise ValueError("wrong checksum")
    return found


def array_digest(tree: Any) -> str:
    """The SHA-256 of a tree's arrays, with their names, types and shapes."""
    running = hashlib.sha256()
    for name, leaf in _named(tree).items():
        array = np.ascontiguousarray(leaf)
        running.update(f"{name} {array.dtype} {array.shape}".encode())
        running.update(array.reshape(-1).view(np.uint8).data)
    return running.hexdigest()


def _checksum(arrays: dict[str, Any]) -> np.ndarray:
    crc = 0
    for name in sorted(arrays):
        crc = zlib.crc32(np.asarray(arrays[name]).tobytes(), crc)
    return np.array(crc, np.uint32)


def _named(tree: Any) -> dict[str, Any]:
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): leaf
        for path, leaf in jax.tree.leaves_with_path(tree)
    }


def orbax_options(folder: Path) -> tuple[Any, Any]:
    """Its handler, and its options for one process to write without the others.

    Orbax's v1 functions cannot do that: they start by comparing the path with every process.
    """
    from orbax import checkpoint as orbax

    here = jax.process_index()
    alone = orbax.options.MultiprocessingOptions(primary_host=here, active_processes={here})
    options = alone if jax.process_count() > 1 else orbax.options.MultiprocessingOptions()
    # The faster layout globs the path, and saves nothing readable under a name with brackets.
    use_ocdbt = "[" not in str(folder.resolve())
    handler = orbax.PyTreeCheckpointHandler(
        use_ocdbt=use_ocdbt, use_zarr3=False, multiprocessing_options=options
    )
    return handler, options
