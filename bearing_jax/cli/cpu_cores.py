"""How many devices JAX makes of the CPU, which is a setting of the whole process."""

import contextlib
import os

import jax

from bearing_jax.backend import usable_cores


def use_cpu_cores() -> None:
    """Presents the CPU to JAX as several devices, unless JAX has started or the user has chosen.

    Each core then works through its own share of a batch. With one device, the cores split every
    operation and pass its operands between their caches.
    """
    in_xla_flags = "device_count" in os.getenv("XLA_FLAGS", "")
    chosen = in_xla_flags or jax.config.values["jax_num_cpu_devices"] >= 0
    if not chosen:
        with contextlib.suppress(RuntimeError):
            jax.config.update("jax_num_cpu_devices", usable_cores())
