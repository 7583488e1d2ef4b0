"""One channel of vibration, with what is known about it."""

from dataclasses import dataclass

import numpy as np

from bearing_jax.physics.kinematics import FaultOrders

UNCERTAIN = "uncertain"
UNUSABLE = "unusable"
"""The two verdicts that are not labels."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A one-dimensional `signal` sampled at `sample_rate` Hz. Its unit does not matter."""

    signal: np.ndarray
    sample_rate: float
    label: str | None = None
    rpm: float | None = None
    name: str = "array"
    """What messages and results call it: the path, when it came from a file."""
    orders: FaultOrders | None = None
    specimen: str | None = None
    """The physical bearing."""
    notes: tuple[str, ...] = ()
    """What its reader wants the user to know, such as a rate that a flag overrode."""
    problems: tuple[str, ...] = ()
    """What its reader found that makes it unusable, such as uneven sampling."""

    def __post_init__(self) -> None:
        # Scripts pass lists and class numbers.
        object.__setattr__(self, "signal", np.asarray(self.signal))
        object.__setattr__(self, "label", None if self.label is None else str(self.label))
