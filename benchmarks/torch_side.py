"""PyTorch's entries for each case.

"eager" is float32, as the field writes it. "fused" adds channels-last convolutions, fused attention
and Adam, static-shape losses, bfloat16 where the hardware has it, and CUDA graphs. "compiled" adds
`torch.compile`, and "autotuned" its max-autotune mode. The report calls the fastest "tuned".
"""

import ctypes
import platform
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch._inductor.config
from torch import Tensor

from bearing_jax.benchmarking import torch_loss
from bearing_jax.benchmarking.race import Job
from bearing_jax.benchmarking.torch_loss import DEVICE
from benchmarks import cases, torch_losses
from benchmarks.cases import Case
from benchmarks.torch_network import NETWORKS, Network

synchronize, to_numpy = torch_loss.synchronize, torch_loss.to_numpy
device_peak_bytes = torch_loss.device_peak_bytes

_BFLOAT16 = (
    torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
)
# `_graphed` records the whole step, and one CUDA graph cannot hold another.
_COMPILE_MODES = {"compiled": "default", "autotuned": "max-autotune-no-cudagraphs"}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_INFERENCE_SAMPLES = 2**23 if DEVICE == "cuda" else 2**17


def prepare(case: Case, variant: str, weights: Any) -> Job:
    torch.backends.cudnn.benchmark = True
    if variant != "eager" and platform.libc_ver()[0] == "glibc":
        # Keeps freed tensors in the heap, which spares each step its page faults.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    if case.work in cases.LOSSES:
        return _loss(case, variant)
    return (_step if case.work == "step" else _inference)(case, variant, weights)


def step_gradients(case: Case, variant: str, weights: Any) -> list[np.ndarray]:
    """The loss and its gradient, without dropout. Float32 here is not cuDNN's rounded kind."""
    torch.backends.cudnn.allow_tf32 = False
    network = NETWORKS[case.network](weights, tuned=variant != "eager", dropout=False).to(DEVICE)
    loss = _objective(network, case, variant)()
    loss.backward()
    return [loss.detach().cpu().numpy(), network.gradient()]


def _optimised(function: Callable[..., Any], variant: str) -> Callable[..., Any]:
    if variant not in _COMPILE_MODES:
        return function
    return torch.compile(function, dynamic=False, mode=_COMPILE_MODES[variant])


def _graphed(run: Callable[[], Any], variant: str) -> Callable[[], Any]:
    """On a GPU, records the whole of `run` once and replays it."""
    if DEVICE == "cpu":
        return run
    if variant == "eager":
        run()  # cuDNN's search for kernels takes tens of gigabytes that no later call needs.
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        return run
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            run()
    with torch.cuda.graph(graph, stream=stream):
        result = run()

    def replay() -> Any:
        graph.replay()
        return result

    replay.inputs = run  # The graph reads their memory, so they must outlive it.
    return replay


def _objective(network: Network, case: Case, variant: str) -> Callable[[], Tensor]:
    """The batch is ready on the device: PyTorch is not charged for cutting or augmenting it."""
    windows, labels = torch_loss.tensors(cases.windows(case))
    tuned, forward = variant != "eager", _optimised(network, variant)

    def loss(logits: Tensor, source: Tensor, target_logits: Tensor, target: Tensor) -> Tensor:
        pseudo_labels = target_logits.argmax(1)
        return (
            torch_losses.i_softmax(logits, labels)
            + 0.1 * torch_losses.i_softmax(target_logits, pseudo_labels)
            + torch_losses.dbda(source, labels, target, pseudo_labels, case.classes, tuned)
        )

    def supervised(logits: Tensor, features: Tensor) -> Tensor:
        return torch_losses.i_softmax(logits, labels)

    loss = _optimised(loss if case.adapts else supervised, variant)

    def objective() -> Tensor:
        with torch.autocast(DEVICE, torch.bfloat16, tuned and _BFLOAT16, cache_enabled=False):
            outputs = [*forward(windows[0]), *(forward(windows[1]) if case.adapts else ())]
        return loss(*outputs)

    return objective


def _step(case: Case, variant: str, weights: Any) -> Job:
    tuned = variant != "eager"
    network = NETWORKS[case.network](weights, tuned).to(DEVICE)
    options = {"fused": True, "capturable": DEVICE == "cuda"} if tuned else {}
    optimizer = torch.optim.Adam(network.parameters(), 3e-4, **options)
    objective = _objective(network, case, variant)

    def run() -> list[Tensor]:
        optimizer.zero_grad()
        loss = objective()
        loss.backward()
        optimizer.step()
        return [loss.detach()]

    return Job(_graphed(run, variant))


def _inference(case: Case, variant: str, weights: Any) -> Job:
    """From NumPy windows to NumPy logits, as `predict` does, in batches that suit the device."""
    tuned = variant != "eager"
    dtype = torch.bfloat16 if tuned and _BFLOAT16 else torch.float32
    network = NETWORKS[case.network](weights, tuned).to(DEVICE).eval().requires_grad_(False)
    if tuned:
        network.fold()
    network.to(dtype)
    torch._inductor.config.freezing = True
    windows = torch.tensor(cases.windows(case)[0][0])
    size = -(-case.rows // -(-windows.numel() // _INFERENCE_SAMPLES))
    batch = torch.zeros(size, case.width, device=DEVICE)

    def logits() -> Tensor:
        return network(torch.nn.functional.layer_norm(batch, batch.shape[1:]).to(dtype))[0]

    with torch.no_grad():
        forward = _graphed(_optimised(logits, variant), variant)

    # Through pinned memory, the host prepares the next part while a GPU works on this one.
    staged = torch.empty_like(windows, pin_memory=True) if tuned and DEVICE == "cuda" else windows

    @torch.no_grad()
    def run() -> list[np.ndarray]:
        parts = []
        for part, pinned in zip(windows.split(size), staged.split(size), strict=True):
            batch[: len(part)].copy_(pinned.copy_(part), non_blocking=True)
            parts.append(forward()[: len(part)].clone())
        return [torch.cat(parts).cpu().numpy()]

    return Job(run)


def _loss(case: Case, variant: str) -> Job:
    function = getattr(torch_losses, case.work)
    loss = _optimised(lambda *arguments: function(*arguments, variant != "eager"), variant)
    return Job(_graphed(torch_loss.value_and_gradient(loss, case), variant))
