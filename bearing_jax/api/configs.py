"""Finds and runs config files."""

import runpy
from pathlib import Path

from bearing_jax.api.inputs import PathLike, as_path
from bearing_jax.config import Config
from bearing_jax.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the configs inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def load_config(name: PathLike = "default") -> Config:
    """Calls `get_config()` of a Python file, or of a shipped one such as "attenresnet_cwru"."""
    path = as_path(name)
    if not path.is_file():
        path = _SHIPPED / (path.as_posix().removeprefix("configs/").removesuffix(".py") + ".py")
    if not path.is_file():
        shipped = ", ".join(sorted(each.stem for each in _SHIPPED.glob("*.py")))
        raise InputError(f"{name}: no such config. Give a file, or one of: {shipped}.")
    try:
        config = runpy.run_path(str(path))["get_config"]()
    except Exception as error:  # It is the user's own code, so any failure is a mistake of input.
        raise InputError(
            f"{path}: calling its get_config() failed with {type(error).__name__}: {error}"
        ) from error
    if not isinstance(config, Config):
        raise InputError(f"{path}: get_config() must return a bearing_jax.Config.")
    return config
