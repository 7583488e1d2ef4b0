"""launch.py diagnose FILE_OR_MANIFEST_OR_FOLDER... --model=W

Gives each recording a verdict: a class name, "uncertain" or "unusable".
"""

import dataclasses

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    flags.DEFINE_string("model", None, "The workdir of a finished run.", flag_values=values)
    common.define_common_flags(values)
    common.define_cache_flag(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("Name at least one recording, manifest or folder to diagnose.")
    if values.model is None:
        raise InputError("Give --model, the workdir of a finished train run.")
    common.apply_cache_flag(values)
    from bearing_jax.api.diagnose import verdicts
    from bearing_jax.api.inputs import make_hints

    found = verdicts(arguments, values.model, make_hints(**common.hint_arguments(values)))
    if values.json:
        for verdict in found:
            common.print_json(dataclasses.asdict(verdict))
        return
    from rich.table import Column, Table

    table = Table(Column("Recording", overflow="fold"), "Verdict", "Confidence", "Reasons")
    for each in found:
        confidence = f"{each.confidence:.1%}" if each.probabilities else ""
        table.add_row(each.path, each.verdict, confidence, "; ".join(each.reasons))
    common.console().print(table)
