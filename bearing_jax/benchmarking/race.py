"""Times contenders in turns. Each has a process of its own, for its threads and its peak memory.

A contender's side is a module with `prepare(case, name, given)`, which gives a `Job`, and with
`synchronize(result)`, `to_numpy(result)` and `device_peak_bytes()`.
"""

import importlib
import multiprocessing
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.benchmarking.cases import Case
from bearing_jax.memory import peak_host_bytes

FLOAT32_ERROR = 2e-3
"""Relative. Sums over many pairs in another order stay within it."""
_TURN_SECONDS = 0.2


class Job(NamedTuple):
    run: Callable[[], Any]
    units: int = 1
    """How many steps one `run` takes."""
    first: Callable[[], Any] | None = None
    """A shorter run that compiles the same code."""


class Start(NamedTuple):
    seconds: float
    """To the first result, compilation included."""
    result: list[np.ndarray]


class Contender:
    def __init__(self, name: str, side: str) -> None:
        self.name, self._side = name, side
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def call(self, function: str, *arguments: Any) -> Future:
        """Runs a function of this contender's side in its process."""
        return self._process.submit(_call, self._side, function, *arguments)

    def start(self, case: Case, given: Any) -> Future[Start]:
        return self._process.submit(_start, self._side, self.name, case, given)

    def turn(self) -> float:
        """Seconds per step or call."""
        return self._process.submit(_turn, self._side).result()

    def peak_bytes(self) -> int:
        """Of the GPU where there is one, else of the whole process."""
        on_device = self.call("device_peak_bytes").result()
        return on_device or self._process.submit(peak_host_bytes).result()

    def close(self) -> None:
        self._process.shutdown(wait=False)


def race(starts: Mapping[Contender, Start], rounds: int) -> dict[str, dict[str, Any]]:
    """Each contender's figures, by its name. One more round warms up."""
    turns = [[contender.turn() for contender in starts] for _ in range(1 + rounds)][1:]
    return {
        contender.name: {
            "median": statistics.median(seconds),
            "seconds": seconds,
            "compile_seconds": starts[contender].seconds,
            "peak_bytes": contender.peak_bytes(),
        }
        for contender, seconds in zip(starts, zip(*turns, strict=True), strict=True)
    }


def spread(figures: Mapping[str, Any]) -> float:
    """Half the range of a contender's turns, as a share of their median."""
    return (max(figures["seconds"]) - min(figures["seconds"])) / figures["median"] / 2


def relative_errors(found: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> list[float]:
    """Infinite for a value that is not a number. Where zero is expected, it is the plain error."""
    pairs = zip(found, expected, strict=True)
    errors = [np.linalg.norm(a - b) / (np.linalg.norm(b) or 1) for a, b in pairs]
    return np.nan_to_num(errors, nan=np.inf, posinf=np.inf).tolist()


_jobs: dict[str, Job] = {}


def _call(side: str, function: str, *arguments: Any) -> Any:
    return getattr(importlib.import_module(side), function)(*arguments)


def _start(side: str, name: str, case: Case, given: Any) -> Start:
    _call(side, "synchronize", None)  # Imports are not compilation.
    started = time.perf_counter()
    job = _jobs[side] = _call(side, "prepare", case, name, given)
    result = _call(side, "to_numpy", (job.first or job.run)())
    return Start(time.perf_counter() - started, result)


def _turn(side: str) -> float:
    job, calls = _jobs[side], 0
    synchronize = importlib.import_module(side).synchronize
    on_gpu = _call(side, "device_peak_bytes") is not None
    started = time.perf_counter()
    while not calls or time.perf_counter() - started < _TURN_SECONDS:
        # Calls queue up in growing bursts, so that waiting for a GPU is not what gets timed.
        for _ in range(calls // 2 + 1 if on_gpu else 1):
            result = job.run()
            calls += 1
        synchronize(result)
    return (time.perf_counter() - started) / (calls * job.units)
