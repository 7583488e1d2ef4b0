"""A user's loss beside ours: how far each is from the plain formula, and how fast it is."""

import contextlib
import dataclasses
from typing import Any

from bearing_jax.benchmarking.cases import Case
from bearing_jax.benchmarking.race import FLOAT32_ERROR, Contender, Start, race, relative_errors
from bearing_jax.errors import InputError

SIDES = {name: f"bearing_jax.benchmarking.{name}_loss" for name in ("jax", "torch")}
PLAIN_ROWS = 64
"""The plain form holds a difference for each pair of rows, so it checks no more than these."""


def compare(case: Case, function: str | None, framework: str, rounds: int) -> list[dict[str, Any]]:
    """A row for ours, and one for the function at that import path."""
    ours = Contender(f"bearing_jax.losses:{case.work}", SIDES["jax"])
    others = [Contender(function, SIDES[framework])] if function not in (None, ours.name) else []
    small = dataclasses.replace(
        case, rows=min(case.rows, PLAIN_ROWS), target_rows=min(case.target_rows, PLAIN_ROWS)
    )
    with contextlib.ExitStack() as held:
        for contender in (ours, *others):
            held.callback(contender.close)
        # Theirs starts first, so that a mistake in it shows at once.
        starts = {each: _start(each, case, each.name) for each in (*others, ours)}
        figures = race(starts, rounds)
        # The checks come last, or the plain form's memory would count as ours.
        plain = _start(ours, small, f"bearing_jax.losses.plain:{case.work}").result
        rows = []
        for each in (ours, *others):
            checked = starts[each] if small == case else _start(each, small, each.name)
            value, *gradients = relative_errors(checked.result, plain)
            errors = {
                "value_error": value,
                "gradient_error": max(gradients),
                "error_from_ours": max(relative_errors(starts[each].result, starts[ours].result)),
            }
            rows.append(
                {"function": each.name, "device": each.call("device").result()}
                | figures[each.name]
                | errors
                | {"agrees": max(errors.values()) <= FLOAT32_ERROR}
            )
        return rows


def _start(contender: Contender, case: Case, path: str) -> Start:
    try:
        return contender.start(case, path).result()
    except Exception as error:  # It is the user's own code, or the user's shapes.
        cause = str(error).strip().partition("\n")[0][:300]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(
            f"{path} failed ({kind}{cause}). See --help for its arguments and --framework."
        ) from error
