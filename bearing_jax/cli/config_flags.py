"""`--config=FILE` and its overrides, such as `--config.train.epochs=5`."""

import argparse
import ast
import copy
import typing
from typing import Any

from absl import flags
from ml_collections import config_flags

from bearing_jax.api.configs import load_config
from bearing_jax.config import Config, LossConfig
from bearing_jax.errors import InputError
from bearing_jax.study_config import locate

_HELP = (
    "A config file, or the name of a shipped one. Override any field of it, as in "
    "--config.train.epochs=5, --config.method=source_only or --config.seed=1."
)


def define_config_flag(values: flags.FlagValues, argv: list[str]) -> None:
    define_overrides(values, argv, load_config(take_config_name(argv)), _HELP)


def take_config_name(argv: list[str]) -> str:
    """Takes `--config` itself out of `argv`, so that overrides may stand on either side of it."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--config", "-config", action="append", default=[])
    try:
        chosen, argv[:] = parser.parse_known_args(argv)
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from error
    if len(chosen.config) > 1:
        raise InputError(f"--config takes one value, and is given {len(chosen.config)} times.")
    return next(iter(chosen.config), "default")


def define_overrides(values: flags.FlagValues, argv: list[str], config: Config, text: str) -> None:
    """Makes `values.config` a copy of `config` with the overrides in `argv`."""
    fixed = []
    for argument in argv:
        flag, _, path = argument.partition("=")[0].partition(".")
        section = locate(config, path)[0] if flag in ("--config", "--noconfig") else None
        if not isinstance(section, LossConfig):
            fixed.append(argument)
        elif f"config.{path}" not in values:
            values[f"config.{path}"] = _Hyperparameter(values, path)
    config_flags.DEFINE_config_dataclass(
        "config", copy.deepcopy(config), text, flag_values=values, sys_argv=["", *fixed]
    )
    for path in _overridden_paths(values):
        section, name = locate(config, path)
        if not isinstance(section, LossConfig) and type(None) in typing.get_args(
            type(section).__annotations__.get(name)
        ):
            values[f"config.{path}"].parser = _OrNone(values[f"config.{path}"].parser)


def given_overrides(values: flags.FlagValues) -> dict[str, Any]:
    """The parsed overrides, by dotted path."""
    return {path: getattr(*locate(values.config, path)) for path in _overridden_paths(values)}


def _overridden_paths(values: flags.FlagValues) -> list[str]:
    return [name.removeprefix("config.") for name in values if name.startswith("config.")]


class _Hyperparameter(flags.Flag):
    """ml_collections knows only the fields of a dataclass. These are read as Python values."""

    def __init__(self, values: flags.FlagValues, path: str) -> None:
        super().__init__(flags.ArgumentParser(), None, f"config.{path}", None, "A hyperparameter.")
        self._values, self._path = values, path

    def parse(self, argument: Any) -> None:
        super().parse(argument)
        word = argument.capitalize()
        try:
            value = ast.literal_eval(word if word in ("None", "True", "False") else argument)
        except (ValueError, SyntaxError):
            value = argument
        config: Any = self._values["config"].value
        setattr(*locate(config, self._path), value)


class _OrNone(flags.ArgumentParser):
    """ml_collections parses only the number of a field that may also be None."""

    def __init__(self, parser: flags.ArgumentParser) -> None:
        self._parser = parser

    def parse(self, argument: str) -> Any:
        return None if argument.lower() == "none" else self._parser.parse(argument)
