"""`--config=FILE` and its overrides, such as `--config.train.epochs=5`."""

import argparse
import dataclasses

from absl import flags
from ml_collections import config_flags

from bearing_jax.api.configs import load_config
from bearing_jax.config import Config
from bearing_jax.errors import InputError

_HELP = (
    "A config file, or the name of a shipped one. Override any field of it, as in "
    "--config.train.epochs=5, --config.method=source_only or --config.seed=1."
)


def define_config_flag(values: flags.FlagValues, argv: list[str]) -> None:
    """Takes `--config` itself out of `argv`, so that overrides may stand on either side of it."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--config", "-config", default="default")
    try:
        chosen, argv[:] = parser.parse_known_args(argv)
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from error
    config = load_config(chosen.config)
    for argument in argv:
        flag, _, path = argument.partition("=")[0].partition(".")
        if flag in ("--config", "--noconfig"):
            _require_field(config, path)
    config_flags.DEFINE_config_dataclass(
        "config", config, _HELP, flag_values=values, sys_argv=["", *argv]
    )


def _require_field(config: Config, path: str) -> None:
    section: object = config
    for name in path.split("."):
        known = list(vars(section)) if dataclasses.is_dataclass(section) else []
        if name not in known:
            choices = f" In place of {name!r}, choose from: {', '.join(known)}." if known else ""
            raise InputError(f"--config.{path} is not a setting.{choices}")
        section = getattr(section, name)
