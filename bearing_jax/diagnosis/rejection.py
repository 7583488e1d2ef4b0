"""When a trained network takes a window for none of the classes that it knows."""

from typing import Any, NamedTuple


class Rejection(NamedTuple):
    open_set: bool = False
    """Whether it learnt a class for the unknown, whose logit is zero."""
    min_confidence: float = 0.0
    """The least probability that the likeliest class must have."""

    @property
    def can_reject(self) -> bool:
        return self.open_set or self.min_confidence > 0

    def rejects(self, logits: Any) -> Any:
        """For each row of (windows, classes), in NumPy or in JAX."""
        greatest = logits.max(1)
        confidence = 1 / logits.__array_namespace__().exp(logits - greatest[:, None]).sum(1)
        return (confidence < self.min_confidence) | (self.open_set & (greatest < 0))
