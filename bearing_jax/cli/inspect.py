"""launch.py inspect FILE_OR_MANIFEST_OR_FOLDER... [--plot=signal.png]

Shows what the program sees in each recording: its channels, rate, length and quality.
"""

import dataclasses
from typing import TYPE_CHECKING

from absl import flags

from bearing_jax.cli import common
from bearing_jax.cli.streams import is_unread
from bearing_jax.errors import InputError

if TYPE_CHECKING:
    from bearing_jax.api.inspect import Inspection


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    text = "A PNG, SVG or PDF file for the waveform, the spectrum and the envelope spectrum."
    flags.DEFINE_string("plot", None, text, flag_values=values)
    common.define_common_flags(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("Name at least one recording, manifest or folder to inspect.")
    from bearing_jax.api.inspect import inspections
    from bearing_jax.data.inputs import make_hints

    for each in inspections(arguments, make_hints(**common.hint_arguments(values)), values.plot):
        if values.json:
            common.print_json(dataclasses.asdict(each))
        else:
            common.console().print(_summary(each), soft_wrap=True)
        if is_unread() and not values.plot:
            break


def _summary(found: "Inspection") -> str:
    rate, samples = found.sample_rate, found.samples
    seconds = f", {samples / rate:.4g} s" if rate and samples else ""
    rows = [
        ("channels", ", ".join(found.channels)),
        ("chosen", found.channel),
        ("sample rate", rate and f"{rate:.10g} Hz"),
        ("length", samples and f"{samples} samples{seconds}"),
        ("speed", found.rpm and f"{found.rpm:g} rpm"),
        ("speed", found.rpm_range and "{:g} to {:g} rpm".format(*found.rpm_range)),
        ("tachometer", found.tachometer),
        ("bearings", ", ".join(found.bearings)),
        ("unit", found.unit),
        ("rms", found.rms and f"{found.rms:.4g}"),
        ("usable", "yes" if found.usable else "no"),
        *(("warning", warning) for warning in found.warnings),
    ]
    return "\n".join([found.path, *(f"  {name:13}{value}" for name, value in rows if value)])
