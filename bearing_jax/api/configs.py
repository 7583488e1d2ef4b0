"""Finds and runs config files."""

import os
import runpy
import sys
from pathlib import Path

from bearing_jax.config import Config
from bearing_jax.data.inputs import PathLike, as_path
from bearing_jax.errors import InputError
from bearing_jax.study_config import Study

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the configs inside the package; a checkout has them beside it.
_SHIPPED = PACKAGE / "configs" if (PACKAGE / "configs").is_dir() else PACKAGE.parent / "configs"
_files_run: set[Path] = set()


def load_config(name: PathLike = "default") -> Config:
    """Calls `get_config()` of a Python file, or of a shipped one such as "attenresnet_cwru".

    With "name:paper", it calls `get_config("paper")`.
    """
    config = _load(name, [_SHIPPED])
    if isinstance(config, Study):
        raise InputError(f"{name} is a study. Run it with the study command.")
    return config


def load_study(name: PathLike = "default") -> Study:
    """The same for a study. A plain config is a study of one task and one method."""
    return as_study(_load(name, [_SHIPPED / "studies", _SHIPPED]))


def as_study(config: Config | Study) -> Study:
    return config if isinstance(config, Study) else Study(config.name, config)


def has_run_own_config() -> bool:
    """Whether this process has loaded one that is not shipped."""
    return not all(each.is_relative_to(_SHIPPED) for each in _files_run)


def _find(name: PathLike, folders: list[Path]) -> Path | None:
    given = as_path(name)
    file = given.as_posix().removesuffix(".py") + ".py"
    shipped = [*(folder / file for folder in folders), _SHIPPED / file.removeprefix("configs/")]
    return next(filter(Path.is_file, [given, *shipped]), None)


def _load(name: PathLike, folders: list[Path]) -> Config | Study:
    path, arguments = _find(name, folders), []
    file, _, variant = os.fspath(name).rpartition(":")
    if path is None and file:
        path, arguments = _find(file, folders), [variant]
    if path is None:
        shipped = ", ".join(each.stem for folder in folders for each in sorted(folder.glob("*.py")))
        raise InputError(f"{name}: no such config. Give a file, or one of: {shipped}.")
    _files_run.add(path.resolve())
    sys.path.insert(0, folder := str(path.resolve().parent))  # As for a script.
    try:
        config = runpy.run_path(str(path))["get_config"](*arguments)
    except Exception as error:  # It is the user's own code, so any failure is a mistake of input.
        raise InputError(
            f"{path}: calling its get_config() failed with {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(folder)
    if not isinstance(config.base if isinstance(config, Study) else config, Config):
        raise InputError(
            f"{path}: get_config() must return a bearing_jax.Config, or a Study with one as base."
        )
    return config
