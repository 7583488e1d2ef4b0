"""launch.py benchmark --loss=mmd [--function=module:name] [--framework=torch] [--rows=N]

Checks a loss of your own against the plain formula, and times its value and gradient beside ours.
For mmd, coral and marginal it is called as f(source, target), and for dbda and conditional as
f(source, source_labels, target, target_labels, num_classes). It exits with 1 if they disagree.
"""

import importlib.util
import math
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from bearing_jax.benchmarking.cases import LOSSES, Case
from bearing_jax.benchmarking.compare import PLAIN_ROWS, SIDES, compare
from bearing_jax.benchmarking.race import FLOAT32_ERROR, spread
from bearing_jax.cli import common
from bearing_jax.errors import InputError
from bearing_jax.report.text import one_line

_MAX_ROWS, _MAX_WIDTH, _MAX_CLASSES, _MAX_ROUNDS = 32_768, 2048, 128, 1000


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    flags.DEFINE_enum("loss", "mmd", LOSSES, "The default is mmd.", flag_values=values)
    text = "Yours, as package.module:function or file.py:function. Without it, only ours runs."
    flags.DEFINE_string("function", None, text, flag_values=values)
    flags.DEFINE_enum("framework", "jax", SIDES, "Of your function.", flag_values=values)
    for name, default, lowest, highest, text in (
        ("rows", 256, 2, _MAX_ROWS, "Per domain (256)."),
        ("target_rows", None, 2, _MAX_ROWS, "The target's, if they differ."),
        ("width", 256, 1, _MAX_WIDTH, "Features of a row (256)."),
        ("classes", 4, 2, _MAX_CLASSES, "Of the labels (4)."),
        ("rounds", 5, 1, _MAX_ROUNDS, "Timed turns of each function, after one to warm up (5)."),
    ):
        flags.DEFINE_integer(name, default, text, lowest, highest, flag_values=values)
    common.define_common_flags(values, facts=())


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if arguments:
        raise InputError(f"Unexpected argument {arguments[0]!r}. Give a function as --function.")
    if not importlib.util.find_spec(values.framework):
        raise InputError("--framework=torch needs PyTorch: pip install torch")
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # The functions share one GPU.
    sys.path.append(str(Path.cwd()))  # An installed command would not look there.
    case = Case(values.loss, values.rows, values.width, values.classes, values.target_rows or 0)
    rows = compare(case, values.function, values.framework, values.rounds)
    if values.json:
        for row in rows:
            common.print_json(
                {key: None if each == math.inf else each for key, each in row.items()}
            )
    else:
        _print(case, rows)
    return 0 if all(row["agrees"] for row in rows) else 1


def _print(case: Case, rows: Sequence[Mapping[str, Any]]) -> None:
    from rich import box
    from rich.table import Column, Table

    lines = {
        "Time, ms": lambda row: f"{1e3 * row['median']:.4g} ±{spread(row):.0%}",
        "Over ours": lambda row: f"{row['median'] / rows[0]['median']:.2f}x",
        "First call, s": lambda row: f"{row['compile_seconds']:.2f}",
        "Peak, GB": lambda row: f"{row['peak_bytes'] / 1e9:.2f}",
        "Device": lambda row: row["device"],
        "Error of the value": lambda row: f"{row['value_error']:.1e}",
        "Error of the gradient": lambda row: f"{row['gradient_error']:.1e}",
        "Difference from ours": lambda row: f"{row['error_from_ours']:.1e}",
        "Agrees": lambda row: "yes" if row["agrees"] else "NO",
    }
    title = f"{case.rows} and {case.target_rows or case.rows} rows of {case.width}"
    names = (Column(one_line(row["function"]), justify="right", overflow="fold") for row in rows)
    table = Table(title, *names, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, text_of in lines.items():
        table.add_row(name, *map(text_of, rows))
    terminal = common.console()
    terminal.print(table)
    terminal.print(
        f"\nErrors are relative to bearing_jax.losses.plain.{case.work} on up to {PLAIN_ROWS} "
        f"rows, and the difference is on all rows. Each may be {FLOAT32_ERROR}."
    )
