"""Named arrays on disk. This is the only module that knows Orbax."""

from pathlib import Path
from typing import Any

import jax
import numpy as np

from bearing_jax.errors import InputError


def save_arrays(folder: Path, tree: Any) -> None:
    """Saves a tree's leaves by name. The folder appears whole or not at all."""
    _checkpointer(folder).save(folder.resolve(), _named(jax.device_get(tree)))


def load_arrays(folder: Path, like: Any) -> Any:
    """Loads NumPy arrays into the structure of `like`, whose leaves give the shapes."""
    expected = _named(like)
    try:
        found = _checkpointer(folder).restore(folder.resolve())
        leaves = [np.asarray(found[name], leaf.dtype) for name, leaf in expected.items()]
    except Exception as error:  # Orbax and TensorStore report damage with many types.
        raise InputError(f"{folder} is damaged or incomplete ({type(error).__name__}).") from error
    if [leaf.shape for leaf in leaves] != [leaf.shape for leaf in expected.values()]:
        raise InputError(f"{folder} holds arrays of other shapes than its run describes.")
    return jax.tree.unflatten(jax.tree.structure(like), leaves)


def _named(tree: Any) -> dict[str, Any]:
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): leaf
        for path, leaf in jax.tree.leaves_with_path(tree)
    }


def _checkpointer(folder: Path) -> Any:
    """Every process of a run has the whole state, so one reads and writes without the others.

    Orbax's v1 functions cannot do that: they start by comparing the path with every process.
    """
    from orbax import checkpoint as orbax

    here = jax.process_index()
    alone = orbax.options.MultiprocessingOptions(primary_host=here, active_processes={here})
    options = alone if jax.process_count() > 1 else orbax.options.MultiprocessingOptions()
    # The faster layout globs the path, and saves nothing readable under a name with brackets.
    use_ocdbt = "[" not in str(folder.resolve())
    handler = orbax.PyTreeCheckpointHandler(use_ocdbt=use_ocdbt, multiprocessing_options=options)
    return orbax.Checkpointer(handler, multiprocessing_options=options)
