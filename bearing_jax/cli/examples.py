"""launch.py examples FOLDER

Writes simulated recordings of a small plant into a new folder, to try the other commands on.
"""

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    common.define_common_flags(values, facts=())


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    if len(arguments) != 1:
        raise InputError("Name one new folder for the examples, such as demo.")
    from bearing_jax.data.examples import CONTENTS, write_examples
    from bearing_jax.data.inputs import as_path

    write_examples(folder := as_path(arguments[0]))
    if values.json:
        common.print_json({"folder": str(folder), "contents": CONTENTS})
    else:
        lines = (f"  {name:11}{text}" for name, text in CONTENTS.items())
        print(f"Wrote simulated recordings to {folder}:", *lines, sep="\n")
