"""The losses in PyTorch: plain with a loop over classes, and tuned with static shapes."""

import torch
from torch import Tensor
from torch.nn import functional


def i_softmax(logits: Tensor, labels: Tensor) -> Tensor:
    labelled = labels[:, None] == torch.arange(logits.shape[1], device=logits.device)
    lowered = torch.where(logits > 0, logits / 3, logits * 3) - 16
    return functional.cross_entropy(torch.where(labelled, lowered, logits), labels)


def _kernel(rows: Tensor, tuned: bool) -> Tensor:
    rows = rows - rows.mean(0).detach()
    norms = rows.square().sum(1)
    distances = (norms[:, None] + norms - 2 * _gram(rows, tuned)).clamp_min(0)
    bandwidth = 2 * norms.sum().detach() / (len(rows) - 1)
    if not tuned:
        return sum(torch.exp(-distances / (bandwidth * 2.0**i)) for i in range(-2, 3))
    kernels = [torch.exp(distances * (-0.25 / bandwidth))]
    for _ in range(4):
        kernels.append(kernels[-1].square())
    return sum(kernels[1:], kernels[0])


class _SymmetricGram(torch.autograd.Function):
    """x x^T for a loss whose gradient in it is symmetric: one product backward instead of two."""

    @staticmethod
    def forward(context: torch.autograd.function.FunctionCtx, rows: Tensor) -> Tensor:
        context.save_for_backward(rows)
        return rows @ rows.mT

    @staticmethod
    def backward(context: torch.autograd.function.FunctionCtx, gradient: Tensor) -> Tensor:
        return 2 * (gradient @ context.saved_tensors[0])


def _gram(rows: Tensor, tuned: bool) -> Tensor:
    return _SymmetricGram.apply(rows) if tuned else rows @ rows.mT


def _covariance(rows: Tensor, tuned: bool = False) -> Tensor:
    return _gram((rows - rows.mean(0)).T, tuned) / (len(rows) - 1)


def _signs(source: Tensor, target: Tensor) -> Tensor:
    n, m = len(source), len(target)
    return torch.cat([source.new_full((n,), 1 / n), source.new_full((m,), -1 / m)])


def mmd(source: Tensor, target: Tensor, tuned: bool) -> Tensor:
    signs = _signs(source, target)
    return (_kernel(torch.cat([source, target]), tuned) * signs[:, None] * signs).sum()


def coral(source: Tensor, target: Tensor, tuned: bool) -> Tensor:
    difference = _covariance(source, tuned) - _covariance(target, tuned)
    return difference.square().sum() / (4 * source.shape[1] ** 2)


def dbda(
    source: Tensor,
    source_labels: Tensor,
    target: Tensor,
    target_labels: Tensor,
    classes: int,
    tuned: bool,
) -> Tensor:
    rows, labels = torch.cat([source, target]), torch.cat([source_labels, target_labels])
    signs = _signs(source, target)
    weighted = _kernel(rows, tuned) * signs[:, None] * signs
    marginal = weighted.sum() + coral(source, target, tuned)
    spread = (_class_coral_static if tuned else _class_coral_loop)(rows, labels, signs, classes)
    conditional = (weighted * (labels[:, None] == labels)).sum() + spread / (4 * rows.shape[1] ** 2)
    mu = (marginal / (marginal + conditional + 1e-8)).detach()
    return (1 - mu) * conditional + mu * marginal


def _class_coral_loop(rows: Tensor, labels: Tensor, signs: Tensor, classes: int) -> Tensor:
    total = rows.new_zeros(())
    for label in range(classes):
        groups = [(labels == label) & side for side in (signs > 0, signs < 0)]
        if min(group.sum() for group in groups) >= 2:
            first, second = (signs[group].sum() * _covariance(rows[group]) for group in groups)
            total = total + (first + second).square().sum()
    return total


def _class_coral_static(rows: Tensor, labels: Tensor, signs: Tensor, classes: int) -> Tensor:
    group = 2 * labels + (signs < 0)
    members = (group == torch.arange(2 * classes, device=rows.device)[:, None]).float()
    counts = members.sum(1)
    centred = rows - (members @ rows.detach() / counts.clamp_min(1)[:, None])[group]
    enough = torch.minimum(counts[group], counts[group ^ 1]) >= 2
    weights = signs * enough * counts[group] / (counts[group] - 1).clamp_min(1)
    if len(rows) < 2 * classes * rows.shape[1]:  # Whichever form takes fewer operations.
        same = labels[:, None] == labels
        return (_gram(centred, True).square() * same * weights[:, None] * weights).sum()
    by_class = members.view(classes, 2, -1).sum(1) * weights
    return ((by_class[:, None] * centred.T) @ centred).square().sum()
