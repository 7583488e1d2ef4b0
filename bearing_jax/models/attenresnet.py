"""AttenResNet18 (Sensors 25(19):5958, Table 2): a half-width ResNet18 with two attention layers."""

import itertools

import jax
import jax.numpy as jnp
from flax import nnx

from bearing_jax.models.inputs import with_channels
from bearing_jax.models.layers import ConvNorm, Dropout, SelfAttention, max_pool
from bearing_jax.models.mode import PLAIN, Mode


class BasicBlock(nnx.Module):
    def __init__(self, inputs: int, outputs: int, dropout: float, rngs: nnx.Rngs) -> None:
        stride = 1 if inputs == outputs else 2
        self.first = ConvNorm(inputs, outputs, 3, stride, rngs)
        self.dropout = Dropout(dropout, rngs)
        self.second = ConvNorm(outputs, outputs, 3, 1, rngs)
        self.shortcut = None if stride == 1 else ConvNorm(inputs, outputs, 1, stride, rngs)

    def __call__(self, x: jax.Array, mode: Mode = PLAIN) -> jax.Array:
        branch = self.second(self.dropout(self.first(x, mode), mode, relu=True), mode)
        shortcut = x if self.shortcut is None else self.shortcut(x, mode)
        return jax.nn.relu(branch + shortcut).astype(x.dtype)


class AttenResNet18(nnx.Module):
    """Maps (windows, samples) or (windows, samples, channels) to logits and features.

    Windows may have any length. `width` is the first stage's, and each later stage doubles it.
    """

    def __init__(
        self,
        num_classes: int,
        *,
        channels: int = 1,
        width: int = 32,
        attention: bool = True,
        block_dropout: float = 0.35,
        head_dropout: float = 0.5,
        rngs: nnx.Rngs,
    ) -> None:
        self.input_channels = channels
        widths = [width * 2 ** (block // 2) for block in range(8)]
        self.stem = ConvNorm(channels, width, 7, 2, rngs)
        self.blocks = nnx.List(
            BasicBlock(inputs, outputs, block_dropout, rngs)
            for inputs, outputs in itertools.pairwise([width, *widths])
        )
        self.dropout = Dropout(head_dropout, rngs)
        self.head = nnx.Linear(widths[-1], num_classes, precision="highest", rngs=rngs)
        # Made last, so that the ablation without them starts from the same other weights.
        self.early_attention = SelfAttention(widths[0], rngs=rngs) if attention else None
        self.late_attention = SelfAttention(widths[-1], rngs=rngs) if attention else None

    def __call__(self, windows: jax.Array, mode: Mode = PLAIN) -> tuple[jax.Array, jax.Array]:
        x = self.stem(with_channels(windows, self.input_channels, mode), mode)
        x = max_pool(jax.nn.relu(x).astype(mode.dtype), mode)
        attention_after = {1: self.early_attention, 7: self.late_attention}
        for index, block in enumerate(self.blocks):
            x = block(x, mode)
            if (attention := attention_after.get(index)) is not None:
                x = attention(x, mode)
        features = x.mean(-2, dtype=jnp.float32)
        return self.head(self.dropout(features, mode)), features


class ResNet18(AttenResNet18):
    """The plain network: no attention, and no dropout inside its blocks."""

    def __init__(
        self,
        num_classes: int,
        *,
        channels: int = 1,
        width: int = 32,
        head_dropout: float = 0.5,
        rngs: nnx.Rngs,
    ) -> None:
        super().__init__(
            num_classes,
            channels=channels,
            width=width,
            attention=False,
            block_dropout=0.0,
            head_dropout=head_dropout,
            rngs=rngs,
        )
