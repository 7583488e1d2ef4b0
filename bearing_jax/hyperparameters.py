"""A method's hyperparameters by name. The config shares this type, so it must not import JAX."""

import math
from dataclasses import dataclass
from types import SimpleNamespace


@dataclass(init=False, repr=False, eq=False)
class Hyperparameters(SimpleNamespace):
    """Those that have been given, as `vars()` lists them, in front of the papers' defaults below.

    A method's factory may take any others.
    """

    margin: float = 16.0
    """I-Softmax's k. With margin 0 and divisor 1 it is plain cross-entropy."""
    divisor: float = 3.0
    """I-Softmax's m."""
    alignment_weight: float = 1.0
    warmup: float = 0.0
    """The share of the run that passes before any loss reads the target."""
    pseudo_label_weight: float = 0.1
    """Of the loss on the target's own predictions, in the methods that have one."""
    mu: float | None = None
    """A fixed weight for DBDA's marginal term, in place of the adaptive one."""


DEFAULTS = {name: getattr(Hyperparameters, name) for name in Hyperparameters.__annotations__}
RANGES = {
    "margin": (0, math.inf),
    "divisor": (1, math.inf),
    "alignment_weight": (0, math.inf),
    "warmup": (0, 1),
    "pseudo_label_weight": (0, math.inf),
    "mu": (0, 1),
}
