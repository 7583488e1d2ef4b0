"""launch.py study [--config=C] [--data_dir=D | --source=S --target=T] [--workdir=W]

Trains every method on every task with every seed, and writes the table as CSV, Markdown and LaTeX.
Source-only runs beside the others. Run again, it trains only what is new, unfinished or failed.
"""

import sys

from absl import flags

from bearing_jax.api.configs import load_study
from bearing_jax.cli import common, training_flags
from bearing_jax.cli.config_flags import define_overrides, given_overrides, take_config_name


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    chosen = load_study(take_config_name(argv))
    text = (
        "A study's file, the name of a shipped one, or a plain config. Override a field for every "
        "run, as in --config.train.epochs=5."
    )
    define_overrides(values, argv, chosen.base, text)
    values["config"].study = chosen  # type: ignore[attr-defined]
    for name, text in (
        ("tasks", "Some of the study's tasks, separated by commas."),
        ("methods", "Some of its methods, or any others, such as dann,mmd."),
        ("seeds", "Such as 0,1,2, in place of the study's."),
    ):
        flags.DEFINE_list(name, None, text, flag_values=values)
    text = "More makes fewer runs train at once, which takes less memory."
    flags.DEFINE_integer("devices_per_run", 1, text, flag_values=values)
    training_flags.define(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    training_flags.start(values, arguments)
    from bearing_jax.api.study import study
    from bearing_jax.cli.kept_traces import kept_traces
    from bearing_jax.cli.study_output import print_results, progress_display

    with kept_traces(), progress_display() as on_progress:
        results = study(
            values["config"].study,  # type: ignore[attr-defined]
            tasks=values.tasks,
            methods=values.methods,
            seeds=values.seeds and [int(s) if s.isdecimal() else s for s in values.seeds],
            overrides=given_overrides(values),
            devices_per_run=values.devices_per_run,
            on_progress=on_progress,
            **training_flags.arguments(values),
        )
    if "cells" in results:
        (common.print_json if values.json else print_results)(results)
    if results["failed"]:
        sys.exit(f"error: {results['failed']} of the runs failed. The same command retries them.")
