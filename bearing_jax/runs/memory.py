"""Refuses a step that the machine cannot hold, from XLA's plan and before anything is allocated."""

import contextlib
from pathlib import Path
from typing import Any

import psutil

from bearing_jax.errors import InputError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_HOST_SHARE = 0.75
"""Of the free memory, which a plan may take. It leaves out the CPU kernels' scratch space."""
_SHRINKAGE = 0.9
"""A plan does not shrink quite in proportion to the batch."""


def planned_bytes(compiled: Any) -> int:
    """On each device, with the arguments."""
    plan = compiled.memory_analysis()
    return plan.argument_size_in_bytes + plan.temp_size_in_bytes


def host_bytes() -> int:
    """That are free now, within any limit on this process's container."""
    free = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # No container, or "max".
            free.append(int(Path(path).read_bytes()) - psutil.Process().memory_info().rss)
    return min(free)


def require_room(compiled: Any, devices: list[Any], batch_size: int) -> None:
    """`devices` are this process's. A CPU's all draw on one memory."""
    limit = (devices[0].memory_stats() or {}).get("bytes_limit")
    needed = planned_bytes(compiled) * (1 if limit else len(devices))
    if needed <= (room := limit or _HOST_SHARE * host_bytes()):
        return
    fits = 2 ** int(batch_size * _SHRINKAGE * room / needed).bit_length() // 2
    remedy = f"Use --config.train.batch_size={fits}, or" if fits >= 2 else "No batch size fits. Use"
    raise InputError(
        f"A step of {batch_size} windows needs {needed / 1e9:.3g} GB of memory, and "
        f"there is room for {room / 1e9:.3g}. {remedy} a shorter --config.data.window."
    )
