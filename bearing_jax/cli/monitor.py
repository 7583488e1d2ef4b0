"""launch.py monitor MANIFEST_OR_FOLDER... --workdir=W [--report=page.html]

Follows each measuring point of a route, and gives its state: learning, ok, watch, alarm or no_data.
A folder holds a folder for each point. Run it again when there are new recordings: it reads only
those. The exit status is 3 if a point is in alarm, or was when it last gave data.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError

if TYPE_CHECKING:
    from bearing_jax.monitoring.status import Status

ALARM_STATUS = 3


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    for name, text in (
        ("workdir", "The folder that keeps the measurements from one run to the next."),
        ("report", "The HTML page to write. The default is report.html in the workdir."),
        ("model", "The workdir of a finished run. The default is the bundled model."),
    ):
        flags.DEFINE_string(name, None, text, flag_values=values)
    for name, text in (
        ("baseline", "Sound recordings, in place of each point's first: a manifest or folder."),
        ("repaired", "POINT@TIME, such as 'Pump 3@2025-03-31'. It starts a new reference."),
    ):
        flags.DEFINE_multi_string(name, None, f"{text} May be repeated.", flag_values=values)
    common.define_common_flags(values)
    common.define_cache_flag(values)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if not arguments:
        raise InputError("Name the manifest or the folder to monitor.")
    if values.workdir is None:
        raise InputError("Give --workdir, a folder that keeps the measurements between runs.")
    if values.model:
        common.apply_cache_flag(values)
    from bearing_jax.api.monitor import monitor
    from bearing_jax.monitoring.workdir import REPORT_FILE

    with _progress() as on_progress:
        statuses = monitor(
            arguments,
            values.workdir,
            baseline=values.baseline,
            repaired=[_repair(each) for each in values.repaired or ()],
            model=values.model,
            report=values.report,
            on_progress=on_progress,
            **common.hint_arguments(values),
        )
    if values.json:
        for each in statuses:
            history = [{"time": time, "state": state} for time, state in each.history]
            common.print_json(vars(each) | {"history": history})
    else:
        _print_table(statuses, values.report or str(Path(values.workdir, REPORT_FILE)))
    return ALARM_STATUS if any(each.has_alarm for each in statuses) else 0


def _repair(text: str) -> tuple[str, str]:
    name, _, time = text.rpartition("@")
    if not (name.strip() and time.strip()):
        raise InputError(f"--repaired is {text!r}. Give a point and a time: 'Pump 3@2025-03-31'.")
    return name, time.strip()


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    terminal = common.console(stderr=True)
    if not terminal.is_terminal:
        yield lambda done, total: None
        return
    with common.progress_bars(terminal) as bars:
        task = bars.add_task("Measuring", total=None, status="")
        yield lambda done, total: bars.update(task, completed=done, total=total)


def _print_table(statuses: Sequence["Status"], page: str) -> None:
    from rich.table import Column, Table

    from bearing_jax.report.text import one_line

    table = Table(Column("Point", overflow="fold"), "State", "What has happened")
    for each in statuses:
        lines = [each.summary, *(f"- {reason}" for reason in each.reasons if not each.is_quiet)]
        table.add_row(one_line(each.machine), each.state, "\n".join(map(one_line, lines)))
    common.console().print(table)
    common.console(stderr=True).print(f"Wrote {one_line(page)}", soft_wrap=True)
