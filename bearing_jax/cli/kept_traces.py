"""Lets a command reuse the traces of an earlier start, where nothing unseen can have changed."""

import contextlib
import hashlib
import os
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

import jax

from bearing_jax.api.configs import PACKAGE, has_run_own_config
from bearing_jax.files import digest
from bearing_jax.runs import traces
from bearing_jax.runs.record import library_versions

_SWAY_TRACES = ("JAX_", "XLA_", "FLAX_")


def kept_traces() -> contextlib.AbstractContextManager[Any]:
    """They lie beside the compiled code. A process that runs the user's Python keeps none."""
    folder = jax.config.values["jax_compilation_cache_dir"]
    if not (folder and Path(folder).is_dir()) or has_run_own_config() or _has_own_modules():
        return contextlib.nullcontext()
    sources = [*sorted(PACKAGE.rglob("*.py")), Path(sys.modules["__main__"].__file__ or "")]
    # On Windows, the main module of an installed command lies inside its launcher.
    code = hashlib.sha256(b"".join(map(Path.read_bytes, filter(Path.is_file, sources)))).hexdigest()
    environment = {name: each for name, each in os.environ.items() if name.startswith(_SWAY_TRACES)}
    context = [code, environment, library_versions(), jax.default_backend(), sys.version]
    return traces.keeping(Path(folder), digest(context))


def _has_own_modules() -> bool:
    paths = [*map(sysconfig.get_path, ("stdlib", "scripts")), *site.getsitepackages()]
    ours = (*paths, site.getusersitepackages(), str(PACKAGE), str(PACKAGE.parent / "launch.py"))
    files = [vars(each).get("__file__") for each in list(sys.modules.values()) if each]
    is_interactive = not hasattr(sys.modules["__main__"], "__file__")
    folders = tuple(os.path.realpath(each) + os.sep for each in ours)
    found = (os.path.realpath(file) + os.sep for file in files if file)
    return is_interactive or not all(each.startswith(folders) for each in found)
