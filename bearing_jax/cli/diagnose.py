"""launch.py diagnose FILE_OR_MANIFEST_OR_FOLDER... [--model=W] [--report=page.html]

Gives each recording a verdict: a class name, "uncertain" or "unusable". Without --model it uses the
bundled model, which does best with speed and bearing: diagnose pump.wav --rpm=1480 --bearing=6205
"""

import dataclasses
from typing import TYPE_CHECKING

from absl import flags

from bearing_jax.cli import common
from bearing_jax.cli.streams import is_unread
from bearing_jax.errors import InputError

if TYPE_CHECKING:
    from bearing_jax.diagnosis.verdict import Verdict


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    for name, text in (
        ("model", "The workdir of a finished run. The default is the bundled model."),
        ("report", "An HTML page to write, with the evidence for each verdict."),
        ("csv", "A CSV file to write, with a row for each recording."),
    ):
        flags.DEFINE_string(name, None, text, flag_values=values)
    text = "Healthy recordings of the same machine: a file, manifest or folder"
    flags.DEFINE_multi_string("baseline", None, text, flag_values=values)
    common.define_common_flags(values)
    common.define_cache_flag(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("Name at least one recording, manifest or folder to diagnose.")
    if values.model is not None:  # The bundled model compiles nothing, and need not wait for JAX.
        common.apply_cache_flag(values)
    from bearing_jax.api.diagnose import verdicts
    from bearing_jax.data.inputs import make_hints

    hints = make_hints(**common.hint_arguments(values))
    found = verdicts(arguments, values.model, hints, values.baseline, values.report, values.csv)
    if values.json:
        for verdict in found:
            common.print_json(dataclasses.asdict(verdict))
            if is_unread() and not (values.report or values.csv):
                break
        return
    from rich.table import Column, Table

    from bearing_jax.report.summary import confidence
    from bearing_jax.report.text import one_line

    listed = list(found)
    has_velocity = any(each.velocity_mm_s is not None for each in listed)
    headings = ["Verdict", "Confidence", *(["mm/s"] if has_velocity else []), "Reasons"]
    table = Table(Column("Recording", overflow="fold"), *headings)
    for each in listed:
        velocity = [_velocity(each)] if has_velocity else []
        cells = each.path, each.verdict, confidence(each), *velocity, "; ".join(each.reasons)
        table.add_row(*map(one_line, cells))
    common.console().print(table)
    for path in filter(None, (values.report, values.csv)):
        common.console(stderr=True).print(f"Wrote {one_line(path)}", soft_wrap=True)


def _velocity(verdict: "Verdict") -> str:
    if verdict.velocity_mm_s is None:
        return ""
    return f"{verdict.velocity_mm_s:.3g}" + (f", zone {verdict.zone}" if verdict.zone else "")
