"""Keeps XLA from fusing across a value, under any `jax.jit` and with no compiler option."""

from typing import Any

import jax
from jax.experimental.xla_metadata import set_xla_metadata

from bearing_jax.backend import detect


def barrier(x: Any) -> Any:
    """Computed once and written out, where XLA would compute it again inside each reader."""
    if not detect().on_cpu:
        return jax.lax.optimization_barrier(x)
    # JAX 0.10 drops a CPU's barriers before it fuses, but keeps a call that may not be inlined.
    with set_xla_metadata(inlineable="false"):
        return _call_of_barrier(x)


_call_of_barrier = jax.jit(jax.lax.optimization_barrier)
