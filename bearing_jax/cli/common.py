"""Flags and output that several commands share."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from absl import flags

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_FACTS = {
    "sample_rate": "In Hz.",
    "rpm": "Shaft speed: a nameplate's figure such as 1480, or a range such as 900..1800.",
    "rpm_tolerance": "In percent, for a speed that was measured.",
    "tachometer": "The channel that holds pulses, the times of pulses, or the speed.",
    "pulses": "Of the tachometer in a revolution. The default is 1.",
    "channel": "A name, a dotted path into a struct, or an index from 0.",
    "bearing": "A designation such as 6205 or NU216, or a geometry.",
    "orders": "BPFO,BPFI,BSF,FTF in multiples of shaft speed.",
    "bearings": "A file with your own table of designations.",
    "unit": "Of the signal: g, m/s2, mm/s, in/s or V.",
    "sensitivity": "Of the sensor, for a signal in volts, such as 100mV/g.",
    "machine_class": "1-rigid, 1-flexible, 2-rigid, 2-flexible, or three limits in mm/s.",
}
"""The help for each of `data.facts.Facts`, which reads their values."""
_REPEATABLE = ("channel", "bearing", "orders")


def define_common_flags(values: flags.FlagValues, facts: Iterable[str] = _FACTS) -> None:
    """What a file may not say about itself, and the form of the output."""
    for name in facts:
        if name in _REPEATABLE:
            text = f"{_FACTS[name]} May be repeated."
            flags.DEFINE_multi_string(name, None, text, flag_values=values)
        else:
            flags.DEFINE_string(name, None, _FACTS[name], flag_values=values)
    flags.DEFINE_bool("json", False, "Print one JSON object per line.", flag_values=values)


def hint_arguments(values: flags.FlagValues) -> dict[str, Any]:
    return {name: values[name].value for name in _FACTS}


def define_cache_flag(values: flags.FlagValues) -> None:
    text = "Keep compiled code in your cache folder. Turn it off with --nocompile_cache."
    flags.DEFINE_bool("compile_cache", True, text, flag_values=values)


def apply_cache_flag(values: flags.FlagValues) -> None:
    if values.compile_cache:
        from bearing_jax.cli.compile_cache import enable_compile_cache

        enable_compile_cache()


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def console(*, stderr: bool = False) -> "Console":
    """A terminal on which file names and labels stay text, and are never read as markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress_bars(terminal: "Console") -> "Progress":
    """Each of its tasks needs a `status` field."""
    from rich import progress as bars

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[status]}"),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=terminal,
        refresh_per_second=2,
    )
