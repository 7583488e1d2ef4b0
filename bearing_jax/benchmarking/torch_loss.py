"""The side that times a PyTorch loss's value and gradient, as it is written."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from bearing_jax.benchmarking.cases import Case, features, find_function, loss_of
from bearing_jax.benchmarking.race import Job

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def prepare(case: Case, name: str, path: str) -> Job:
    return Job(value_and_gradient(find_function(path), case))


def value_and_gradient(function: Callable[..., Any], case: Case) -> Callable[[], list[Any]]:
    arrays = tensors(features(case))
    inputs = arrays[0].requires_grad_(), arrays[2].requires_grad_()

    def run() -> list[Any]:
        value = loss_of(function, case, arrays)
        return [value.detach(), *torch.autograd.grad(value, inputs)]

    return run


def tensors(arrays: tuple[np.ndarray, ...]) -> list[Any]:
    return [
        torch.tensor(x, dtype=torch.long if x.dtype.kind == "i" else None).to(DEVICE)
        for x in arrays
    ]


def synchronize(result: Any) -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def to_numpy(result: Any) -> list[np.ndarray]:
    return [each.detach().cpu().numpy() if torch.is_tensor(each) else each for each in result]


def device_peak_bytes() -> int | None:
    return torch.cuda.max_memory_allocated() if DEVICE == "cuda" else None


def device() -> str:
    return torch.cuda.get_device_name() if DEVICE == "cuda" else DEVICE
