"""How a network's layers compute. Whether they train or predict is up to `train()` and `eval()`."""

from dataclasses import dataclass
from typing import Literal

import jax.numpy as jnp

from bearing_jax.backend import Backend, detect
from bearing_jax.errors import InputError


@dataclass(frozen=True)
class Mode:
    """The default is JAX's own operations in float32, which have every derivative."""

    precision: str = "float32"
    """The type of matrix operands: "float32" or "bfloat16"."""
    kernels: Literal["plain", "cpu", "accelerator", "cudnn"] = "plain"
    """All but the plain ones have hand-written gradients, for first-order training."""
    has_domains: bool = False
    """Whether a leading axis of domains comes before the windows. Batch norm keeps them apart."""

    def __post_init__(self) -> None:
        if self.precision not in ("float32", "bfloat16"):
            raise InputError(f"The precision {self.precision!r} is not float32 or bfloat16.")

    @classmethod
    def fastest(cls, precision: str = "auto", backend: Backend | None = None) -> "Mode":
        """For the hardware at hand. "auto" is bfloat16 where it has that type."""
        backend = backend or detect()
        if precision == "auto":
            precision = "bfloat16" if backend.has_bfloat16 else "float32"
        if backend.on_cpu:
            return cls(precision, "cpu")
        # cuDNN's attention takes only 16-bit operands, on a GPU that has them.
        fused = backend.platform == "gpu" and backend.has_bfloat16 and precision == "bfloat16"
        return cls(precision, "cudnn" if fused else "accelerator")

    @property
    def dtype(self) -> jnp.dtype:
        """Of activations. Only an accelerator gains by keeping them as narrow as the operands."""
        return jnp.dtype("float32" if self.kernels in ("plain", "cpu") else self.precision)


PLAIN = Mode()
