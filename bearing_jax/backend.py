"""What the hardware is, and every choice that depends on it."""

import functools
from dataclasses import dataclass
from pathlib import Path

import jax
import jax.numpy as jnp


@dataclass(frozen=True)
class Backend:
    """A platform, and the type in which a network keeps activations and matrix operands."""

    platform: str
    precision: str = "float32"

    @property
    def dtype(self) -> jnp.dtype:
        return jnp.dtype(self.precision)

    @property
    def on_cpu(self) -> bool:
        """XLA's CPU convolution, pooling and transposed products are slow, so we write our own."""
        return self.platform == "cpu"

    @property
    def fused_attention(self) -> bool:
        """cuDNN's attention takes only 16-bit operands."""
        return self.platform == "gpu" and self.precision == "bfloat16"

    @property
    def attention_scores(self) -> int:
        """How many attention scores are held at once: a CPU's cache, or a share of a GPU."""
        return 2**20 if self.on_cpu else 2**26

    @property
    def pair_tile(self) -> int:
        """The side of the largest piece of a distance matrix that a loss holds at once."""
        return 512 if self.on_cpu else 8192

    @property
    def inference_samples(self) -> int:
        """About how many samples go through the network together when it predicts."""
        return 2**16 if self.on_cpu else 2**20

    @property
    def samples_per_call(self) -> int:
        """Per domain: a few seconds of training, so that progress shows and Ctrl-C is heard."""
        return 2**21 if self.on_cpu else 2**28


def detect(precision: str = "auto") -> Backend:
    """The backend of JAX's default device."""
    if precision == "auto":
        precision = "bfloat16" if _has_bfloat16() else "float32"
    return Backend(jax.default_backend(), precision)


@functools.cache
def _has_bfloat16() -> bool:
    if jax.default_backend() == "cpu":
        cpu_info = Path("/proc/cpuinfo")
        return cpu_info.exists() and "avx512_bf16" in cpu_info.read_text()
    capability = getattr(jax.local_devices()[0], "compute_capability", "")
    return capability.split(".")[0].isdigit() and float(capability) >= 8
