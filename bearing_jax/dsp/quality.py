"""Whether a signal can carry a diagnosis at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MIN_SAMPLE_RATE = 1000.0
MIN_SAMPLES = 1024
MIN_REVOLUTIONS = 4


@dataclass(frozen=True)
class Quality:
    problems: tuple[str, ...] = ()
    """Each makes the signal unusable."""
    warnings: tuple[str, ...] = ()


def assess(
    signal: np.ndarray,
    sample_rate: float,
    rpm: float | None = None,
    orders: Sequence[float] | None = None,
) -> Quality:
    """Check a signal. `orders` are the bearing's fault orders."""
    problems = []
    if len(signal) < MIN_SAMPLES:
        problems.append(f"too short: {len(signal)} samples")
    elif not np.isfinite(signal).all():
        problems.append("some samples are NaN or infinite")
    elif signal.min() == signal.max():
        problems.append("the signal is flat")
    if sample_rate < MIN_SAMPLE_RATE:
        problems.append(f"the sample rate of {sample_rate:g} Hz is too slow")
    if rpm is not None and len(signal) / sample_rate * rpm / 60 < MIN_REVOLUTIONS:
        problems.append(f"too short: under {MIN_REVOLUTIONS} revolutions")
    if rpm and orders and sample_rate < 6 * max(orders) * rpm / 60:
        problems.append(f"the sample rate of {sample_rate:g} Hz is too slow for this bearing")
    return Quality(tuple(problems))
