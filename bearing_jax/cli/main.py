"""Chooses a command, parses its flags, and turns errors into a message and an exit status."""

import gc
import importlib
import sys
import textwrap
from collections.abc import Sequence

from absl import flags

from bearing_jax.cli.streams import outliving_readers
from bearing_jax.errors import DivergedError, InputError

# Each is a module here with `define_flags(values, argv)` and `run(values, arguments)`,
# which may return an exit status.
COMMANDS = {
    "train": "Train on a labelled source, adapt to a target, score and save. The default command.",
    "study": "Run tasks by methods by seeds, and write the table.",
    "diagnose": "Give a verdict for each recording, with the bundled model or a saved one.",
    "monitor": "Follow each measuring point of a route, and say which need attention.",
    "inspect": "Show what the program sees in a file: channels, rate, length and quality.",
    "examples": "Write simulated recordings to try the other commands on.",
    "data": "Find or download a public dataset, verify it, and write its manifest.",
    "export": "Write a model, with its preprocessing, as a serialised jax.export function.",
    "benchmark": "Check a loss of your own against its formula, and time it beside ours.",
}
_HELP = {"-h", "-help", "--help", "--helpshort", "--helpfull", "help"}


@outliving_readers()
def main(argv: Sequence[str] | None = None) -> int:
    """Runs the program on `argv`, which leaves out its name, and returns the exit status."""
    # The collector would keep scanning the lasting objects that imports and tracing make.
    gc.set_threshold(100_000, 50)
    if hasattr(sys.stdout, "reconfigure"):
        # A console or a pipe on Windows cannot show every file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except InputError as error:
        return _fail(2, error)
    except flags.Error as error:
        return _fail(2, f"{error}. See --help.")
    except (DivergedError, OSError) as error:
        return _fail(1, error)
    except KeyboardInterrupt:
        return _fail(
            130, "Interrupted. Training and monitoring resume when the command is run again."
        )


def _dispatch(argv: list[str]) -> int:
    # Only the first word can be the command: a later "data" or "train" may be a folder.
    named = argv.pop(0) if argv and not argv[0].startswith("-") and argv[0] != "help" else None
    if named and named not in COMMANDS:
        raise InputError(f"Unknown command {named!r}; choose one of {', '.join(COMMANDS)}.")
    command = importlib.import_module(f"bearing_jax.cli.{named or 'train'}")
    values = flags.FlagValues()
    if _HELP & set(argv[:1] + [each for each in argv if each.startswith("-")]):
        command.define_flags(values, [])
        print(_usage(command.__doc__ or "", values, with_commands=not named))
        return 0
    command.define_flags(values, argv)
    arguments = values(["bearing-jax", *argv])[1:]
    _refuse_repeats(values)
    return command.run(values, arguments) or 0


def _refuse_repeats(values: flags.FlagValues) -> None:
    """absl would keep the last value, and drop the others in silence."""
    for flag in map(values.__getitem__, values):
        if flag.present > 1 and not (flag.boolean or isinstance(flag, flags.MultiFlag)):
            raise InputError(f"--{flag.name} takes one value, and is given {flag.present} times.")


def _usage(description: str, values: flags.FlagValues, with_commands: bool) -> str:
    commands = [f"  {name:11}{summary}" for name, summary in COMMANDS.items()]
    options = [
        textwrap.fill(f"  --{name:20}{_help(values[name])}", width=100, subsequent_indent=" " * 24)
        for name in values
    ]
    overview = ["Commands (each has its own --help):", *commands, ""] if with_commands else []
    return "\n".join([*overview, description.strip(), "", "Flags:", *options])


def _help(flag: flags.Flag) -> str:
    """Without the line that absl adds to a flag that may be repeated."""
    return (flag.help or "").partition(";\n")[0]


def _fail(status: int, message: object) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
