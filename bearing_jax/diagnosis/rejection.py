"""When a trained network takes a window for none of the classes that it knows."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax


class Rejection(NamedTuple):
    open_set: bool = False
    """Whether it learnt a class for the unknown, whose logit is zero."""
    min_confidence: float = 0.0
    """The least probability that the likeliest class must have."""

    @property
    def can_reject(self) -> bool:
        return self.open_set or self.min_confidence > 0

    def rejects(self, logits: np.ndarray) -> np.ndarray:
        """For each row of (windows, classes)."""
        is_unsure = softmax(logits.astype(float), 1).max(1) < self.min_confidence
        return is_unsure | (self.open_set & (logits.max(1) < 0))
