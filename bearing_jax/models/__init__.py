"""The networks, as Flax NNX modules. Each maps windows to logits and features."""

from bearing_jax.models.attenresnet import AttenResNet18, ResNet18
from bearing_jax.models.cnn import SmallCNN
from bearing_jax.models.ddtln import DDTLN
from bearing_jax.models.iarsn import IARSN
from bearing_jax.models.inputs import standardize
from bearing_jax.models.mode import Mode
from bearing_jax.models.sowing import intermediates

__all__ = [
    "DDTLN",
    "IARSN",
    "AttenResNet18",
    "Mode",
    "ResNet18",
    "SmallCNN",
    "intermediates",
    "standardize",
]
