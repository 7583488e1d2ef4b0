"""Times contenders in turns. Each has a process of its own, for its threads and its peak memory."""

import importlib
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, NamedTuple

from benchmarks.cases import Case

SIDES = {"jax": "jax_side", "eager": "torch_side", "fused": "torch_side", "compiled": "torch_side"}
_TURN_SECONDS = 0.2


class Job(NamedTuple):
    run: Callable[[], Any]
    units: int = 1
    """How many steps one `run` takes."""
    first: Callable[[], Any] | None = None
    """A shorter run that compiles the same code."""


class Contender:
    def __init__(self, name: str) -> None:
        self.name = name
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def call(self, function: str, *arguments: Any) -> Future:
        """Runs a function of this contender's side in its process."""
        return self._process.submit(_call, self.name, function, *arguments)

    def start(self, case: Case, weights: Any) -> Future:
        """Gives the seconds to the first result, compilation included, and that result."""
        return self._process.submit(_start, self.name, case, weights)

    def turn(self) -> float:
        """Seconds per step or call."""
        return self._process.submit(_turn, self.name).result()

    def peak_bytes(self) -> int:
        """Of the GPU where there is one, else of the whole process."""
        return self.call("device_peak_bytes").result() or self._process.submit(_resident).result()

    def close(self) -> None:
        self._process.shutdown(wait=False)


_jobs: dict[str, Job] = {}


def _call(name: str, function: str, *arguments: Any) -> Any:
    return getattr(importlib.import_module(f"benchmarks.{SIDES[name]}"), function)(*arguments)


def _start(name: str, case: Case, weights: Any) -> tuple[float, Any]:
    _call(name, "synchronize", None)  # Imports are not compilation.
    started = time.perf_counter()
    job = _jobs[name] = _call(name, "prepare", case, name, weights)
    result = _call(name, "to_numpy", (job.first or job.run)())
    return time.perf_counter() - started, result


def _turn(name: str) -> float:
    job, calls = _jobs[name], 0
    synchronize = importlib.import_module(f"benchmarks.{SIDES[name]}").synchronize
    on_gpu = _call(name, "device_peak_bytes") is not None
    started = time.perf_counter()
    while not calls or time.perf_counter() - started < _TURN_SECONDS:
        # Calls queue up in growing bursts, so that waiting for a GPU is not what gets timed.
        for _ in range(calls // 2 + 1 if on_gpu else 1):
            result = job.run()
            calls += 1
        synchronize(result)
    return (time.perf_counter() - started) / (calls * job.units)


def _resident() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
