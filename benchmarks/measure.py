"""Checks that the contenders agree, then measures them."""

import json
import multiprocessing
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from bearing_jax.benchmarking.race import FLOAT32_ERROR, Contender, Start, race, relative_errors
from benchmarks.cases import LOSSES, OTHER_JAX, SIDES, Case

# Rounding to bfloat16 flips some ReLUs and pools, which moves a gradient far more than a value.
_BFLOAT16_ERROR = {"value": 0.03, "gradient": 0.4}
_TORCH_LOSS_ROWS = 4096
"""Above this, PyTorch's whole kernel matrices need tens of gigabytes."""


def enter(name: str, other_python: str | None = None) -> Contender:
    """Only `OTHER_JAX` runs under the other Python."""
    if name != OTHER_JAX:
        return Contender(name, f"benchmarks.{SIDES[name]}")
    # A spawned process is handed this one's import path, which holds this Python's packages.
    own, ask = sys.path[:], "import json, sys; print(json.dumps(sys.path))"
    sys.path[:] = json.loads(subprocess.check_output([other_python, "-c", ask]))
    multiprocessing.set_executable(other_python)
    try:
        contender = Contender(name, f"benchmarks.{SIDES[name]}")
        contender.call("synchronize", None)  # The first call starts its process.
    finally:
        sys.path[:] = own
        multiprocessing.set_executable(sys.executable)
    return contender


def check_step(
    ours: Contender, network: str, precision: str, variants: Sequence[str]
) -> dict[str, dict[str, float]]:
    """The relative errors of the whole network's loss and gradient, against eager PyTorch."""
    case, theirs = Case("step", 16, 1000, network=network), enter("eager")
    weights = ours.call("initial_weights", case).result()
    results = {
        f"jax {each}": ours.call("step_gradients", case, each, weights)
        for each in sorted({"float32", precision})
    }
    for variant in sorted(set(variants) - {"eager"}):
        results[variant] = theirs.call("step_gradients", case, variant, weights)
    reference = theirs.call("step_gradients", case, "eager", weights).result()
    errors = {}
    for name, result in results.items():
        errors[name] = dict(
            zip(_BFLOAT16_ERROR, relative_errors(result.result(), reference), strict=True)
        )
        for part, error in errors[name].items():
            limit = FLOAT32_ERROR * 10 if name == "jax float32" else _BFLOAT16_ERROR[part]
            _require(error, limit, f"the step's {part} from {name}")
    theirs.close()
    return errors


def measure(
    helper: Contender,
    cases: Sequence[Case],
    variants: Sequence[str],
    other_python: str | None,
    rounds: int,
    at_once: int,
) -> Iterator[tuple[Case, dict[str, Any]]]:
    """`at_once` cases compile together, but only one contender runs while it is timed."""
    for first in range(0, len(cases), at_once):
        started = []
        for case in cases[first : first + at_once]:
            is_loss = case.work in LOSSES
            weights = None if is_loss else helper.call("initial_weights", case).result()
            names = ["jax", *([OTHER_JAX] if other_python else [])]
            names += [] if is_loss and case.rows > _TORCH_LOSS_ROWS else variants
            starts = {}
            for contender in (enter(name, other_python) for name in names):
                starts[contender] = contender.start(case, weights)
                if at_once == 1:
                    starts[contender].result()
            started.append((case, starts))
        ready = [(case, {c: f.result() for c, f in starts.items()}) for case, starts in started]
        for case, starts in ready:
            yield case, _race(case, starts, rounds)


def _race(case: Case, starts: dict[Contender, Start], rounds: int) -> dict[str, Any]:
    print(f"Timing {case}", file=sys.stderr, flush=True)
    (_, (_, ours)), *others = starts.items()
    if case.work != "step":  # Dropout differs between sides, so `check_step` covers it.
        limit = FLOAT32_ERROR if case.work in LOSSES else _BFLOAT16_ERROR["value"]
        for contender, (_, theirs) in others:
            _require(max(relative_errors(theirs, ours)), limit, f"{case} from {contender.name}")
    results = race(starts, rounds)
    for contender in starts:
        contender.close()
    return results


def _require(error: float, limit: float, what: str) -> None:
    if not error <= limit:
        raise SystemExit(f"The contenders disagree: {what} is off by {error:.2g}, over {limit}.")
