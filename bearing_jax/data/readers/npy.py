"""NumPy's NPY and NPZ."""

from pathlib import Path

import numpy as np

from bearing_jax.data.readers.arrays import from_arrays
from bearing_jax.data.readers.contents import Contents
from bearing_jax.errors import InputError

_PICKLED = "holds pickled objects, which are never loaded. Save plain arrays with numpy.savez."


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
        except ValueError as error:
            if "Object arrays" in str(error):
                raise InputError(_PICKLED) from error
            # NumPy takes any unknown file for a pickle, and advises loading it as one.
            raise (
                ValueError("it has no NumPy header") if "pickle" in str(error) else error
            ) from None
        if not isinstance(loaded, np.ndarray):
            return _from_archive(loaded)
        if file.read(len(np.lib.format.MAGIC_PREFIX)) == np.lib.format.MAGIC_PREFIX:
            raise InputError(
                "holds several arrays, saved one after another. Join them and save them as one."
            )
        return from_arrays(loaded)


def _from_archive(archive: np.lib.npyio.NpzFile) -> Contents:
    arrays, pickled = {}, []
    for name in archive.files:
        try:
            arrays[name] = archive[name]
        except ValueError as error:
            if "Object arrays" not in str(error):
                raise
            pickled.append(name)
    contents = from_arrays(arrays)
    if pickled and not contents.series:
        raise InputError(_PICKLED)
    notes = [f"{name} is pickled, and was not read" for name in pickled]
    return contents._replace(notes=[*contents.notes, *notes])
