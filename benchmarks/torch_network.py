"""AttenResNet18 and IARSN in PyTorch, on bearing_jax's weights."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Network(nn.Module):
    """Plain, it has one-dimensional convolutions and an explicit attention matrix.

    Tuned, it has channels-last convolutions, fused attention and cheap dropout masks on the CPU.
    """

    def __init__(self, weights: tuple[dict, dict], tuned: bool, dropout: bool = True) -> None:
        super().__init__()
        self.tuned, self.rates = tuned, (0.35, 0.5) if dropout else (0.0, 0.0)
        self.folded = False
        for name, value in weights[0].items():
            tensor = torch.tensor(np.asarray(value).T, dtype=torch.float32).contiguous()
            if tuned and tensor.ndim == 3:
                tensor = tensor[:, :, None].contiguous(memory_format=torch.channels_last)
            self.register_parameter(name.replace(".", "/"), nn.Parameter(tensor))
        for name, value in weights[1].items():
            self.register_buffer(name.replace(".", "/"), torch.tensor(np.asarray(value)))

    def gradient(self) -> np.ndarray:
        """In bearing_jax's order and layout."""
        by_name = {name.replace("/", "."): each.grad for name, each in self.named_parameters()}
        return np.concatenate([by_name[name].cpu().numpy().T.ravel() for name in sorted(by_name)])

    @torch.no_grad()
    def fold(self) -> None:
        """For inference: moves each batch norm into its convolution."""
        kernels = [name for name, _ in self.named_parameters() if name.endswith("/conv/kernel")]
        for name in (each.removesuffix("/conv/kernel") for each in kernels):
            mean, variance, scale, bias = self._norm_arrays(f"{name}/norm")
            gain = scale * torch.rsqrt(variance + 1e-5)
            getattr(self, f"{name}/conv/kernel").mul_(gain[:, None, None, None])
            bias.sub_(mean * gain)
        self.folded = True

    def _conv(self, name: str, x: Tensor, stride: int = 1, bias: Tensor | None = None) -> Tensor:
        kernel = getattr(self, f"{name}/kernel")
        if self.tuned:
            return functional.conv2d(x, kernel, bias, (1, stride), (0, kernel.shape[-1] // 2))
        return functional.conv1d(x, kernel, bias, stride, kernel.shape[-1] // 2)

    def _norm_arrays(self, name: str) -> list[Tensor]:
        return [getattr(self, f"{name}/{x}") for x in ("mean", "variance", "scale", "bias")]

    def _conv_norm(self, name: str, x: Tensor, stride: int) -> Tensor:
        if self.folded:
            return self._conv(f"{name}/conv", x, stride, getattr(self, f"{name}/norm/bias"))
        return self._norm(f"{name}/norm", self._conv(f"{name}/conv", x, stride))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.batch_norm(x, *self._norm_arrays(name), self.training)


class AttenResNet18(Network):
    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        if self.tuned:
            x = windows[:, None, :, None].permute(0, 3, 1, 2)
            x = self._conv_norm("stem", x, 2).relu().contiguous(memory_format=torch.channels_last)
            x = functional.max_pool2d(x, (1, 3), (1, 2), (0, 1))
        else:
            x = functional.max_pool1d(self._conv_norm("stem", windows[:, None], 2).relu(), 3, 2, 1)
        for index in range(8):
            name, stride = f"blocks/{index}", 2 if index in (2, 4, 6) else 1
            branch = self._dropout(
                self._conv_norm(f"{name}/first", x, stride).relu(), self.rates[0]
            )
            shortcut = x if stride == 1 else self._conv_norm(f"{name}/shortcut", x, stride)
            x = (self._conv_norm(f"{name}/second", branch, 1) + shortcut).relu()
            if index in (1, 7):
                x = self._attention("early_attention" if index == 1 else "late_attention", x)
        features = _over_time(x)
        dropped = functional.dropout(features, self.rates[1], self.training)
        head = getattr(self, "head/kernel"), getattr(self, "head/bias")
        return functional.linear(dropped.to(head[0].dtype), *head).float(), features

    def _dropout(self, x: Tensor, rate: float) -> Tensor:
        if not (self.tuned and self.training and rate and x.is_cpu):
            return functional.dropout(x, rate, self.training)
        # PyTorch's CPU generator is serial, so draw eight bits an element instead of 64.
        bits = torch.randint(-(2**63), 2**63 - 1, (x.numel() // 8,)).view(torch.uint8)
        keep = bits.view(len(x), 1, -1, x.shape[1]).permute(0, 3, 1, 2) >= round(256 * rate)
        return x * (keep.to(x.dtype) * (1 / (1 - rate)))

    def _attention(self, name: str, x: Tensor) -> Tensor:
        query, key, value = (
            self._conv(f"{name}/{part}", x, bias=getattr(self, f"{name}/{part}_bias", None))
            .flatten(2)
            .mT
            for part in ("query", "key", "value")
        )
        if self.tuned and value.shape[-1] <= 128:  # The wide layer is short, and faster unfused.
            padding = (0, value.shape[-1] - key.shape[-1])
            heads = functional.pad(query, padding), functional.pad(key, padding), value.contiguous()
            fused = functional.scaled_dot_product_attention(*(h[:, None] for h in heads), scale=1.0)
            attended = fused[:, 0]
        else:
            attended = torch.softmax(query @ key.mT, -1) @ value
        attended = attended[:, None].permute(0, 3, 1, 2) if self.tuned else attended.mT
        return x + getattr(self, f"{name}/gamma") * attended


class IARSN(Network):
    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        x = windows[:, None, :, None].permute(0, 3, 1, 2) if self.tuned else windows[:, None]
        for index, stride in enumerate((4, 4, 2)):
            x = self._conv_norm(f"blocks/{index}/conv", x, stride)
            x = self._aprelu(f"blocks/{index}/activation", x)
        branch = x
        for index in range(2):
            branch = self._norm(f"blocks/3/norms/{index}", branch)
            branch = self._aprelu(f"blocks/3/activations/{index}", branch)
            branch = self._conv(f"blocks/3/convs/{index}", branch)
        level = _over_time(branch.abs())
        threshold = level * self._gate("blocks/3/shrinkage/gate", level).sigmoid()
        x = x + branch.sign() * (branch.abs() - _along_time(threshold, branch)).relu()
        features = _over_time(x)
        dropped = functional.dropout(features, self.rates[1], self.training)
        return self._dense("head/dense", dropped).float(), features

    def _aprelu(self, name: str, x: Tensor) -> Tensor:
        positive, negative = x.relu(), x.clamp(max=0)
        summary = torch.cat([_over_time(negative), _over_time(positive)], 1)
        slopes = self._norm(f"{name}/norm", self._gate(f"{name}/gate", summary)).sigmoid()
        return positive + _along_time(slopes, x) * negative

    def _gate(self, name: str, x: Tensor) -> Tensor:
        hidden = self._norm(f"{name}/norm", self._dense(f"{name}/first", x)).relu()
        return self._dense(f"{name}/second", hidden)

    def _dense(self, name: str, x: Tensor) -> Tensor:
        kernel, bias = getattr(self, f"{name}/kernel"), getattr(self, f"{name}/bias", None)
        return functional.linear(x if self.training else x.to(kernel.dtype), kernel, bias)


def _over_time(x: Tensor) -> Tensor:
    return x.mean(tuple(range(2, x.ndim)), dtype=torch.float32)


def _along_time(values: Tensor, like: Tensor) -> Tensor:
    return values.to(like.dtype).view(*values.shape, *[1] * (like.ndim - 2))


NETWORKS = {"attenresnet18": AttenResNet18, "iarsn": IARSN}
