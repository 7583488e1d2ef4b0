"""The side that times a JAX loss's value and gradient, under `jit`."""

from typing import Any

import jax
import numpy as np

from bearing_jax.benchmarking.cases import Case, features, find_function, loss_of
from bearing_jax.benchmarking.race import Job


def prepare(case: Case, name: str, path: str) -> Job:
    function = find_function(path)
    both = jax.value_and_grad(lambda *arrays: loss_of(function, case, arrays), argnums=(0, 2))
    compiled, arrays = jax.jit(both), jax.device_put(features(case))
    return Job(lambda: compiled(*arrays))


def synchronize(result: Any) -> None:
    jax.block_until_ready(result)


def to_numpy(result: Any) -> list[np.ndarray]:
    return jax.device_get(jax.tree.leaves(result))


def device_peak_bytes() -> int | None:
    return (jax.local_devices()[0].memory_stats() or {}).get("peak_bytes_in_use")


def device() -> str:
    return jax.local_devices()[0].device_kind
