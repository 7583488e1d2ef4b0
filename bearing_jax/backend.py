"""What the hardware is, and the settings that depend on it."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

_MAX_CORES = 8
_AMPERE = 8
"""The first compute capability with bfloat16, and with cuDNN's attention."""


@dataclass(frozen=True)
class Backend:
    platform: str
    has_bfloat16: bool = False

    @property
    def on_cpu(self) -> bool:
        return self.platform == "cpu"

    @property
    def compiler_options(self) -> dict[str, Any]:
        if not self.on_cpu:
            # Tuning Triton products is slow, and cuBLAS is as fast.
            return {"xla_gpu_enable_triton_gemm": False}
        return {
            "xla_cpu_prefer_vector_width": 512,
            # A threaded FFT blocks its thread until others help it, so one per core is a deadlock.
            "xla_cpu_multi_thread_eigen": False,
            # A device that waits 40 s for another would end the process, as after Ctrl-Z.
            "xla_cpu_collective_call_terminate_timeout_seconds": 10**7,
        }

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
        """Per domain: seconds of training, so that progress shows and Ctrl-C is heard.

        Shorter calls cost more, because each allocates its scratch memory afresh.
        """
        return 2**23 if self.on_cpu else 2**28


def usable_cores() -> int:
    """How many of the CPU's cores work side by side, each on its own batch or its own run."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_CORES)


def host_device() -> Any:
    """The CPU, unless the user has hidden it from JAX."""
    platforms = jax.config.values["jax_platforms"] or "cpu"
    return jax.local_devices(backend="cpu" if "cpu" in platforms else None)[0]


@functools.cache
def detect() -> Backend:
    """The backend of JAX's default device."""
    platform = jax.default_backend()
    if platform == "cpu":
        cpu_info = Path("/proc/cpuinfo")
        return Backend(platform, cpu_info.exists() and "avx512_bf16" in cpu_info.read_text())
    major = getattr(jax.local_devices()[0], "compute_capability", "").split(".")[0]
    return Backend(platform, major.isdigit() and int(major) >= _AMPERE)
