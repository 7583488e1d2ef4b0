"""The sample rate that a column of times implies, and the breaks in it."""

import math
from typing import NamedTuple

import numpy as np

from bearing_jax.data.quantities import roundest

_CHUNK = 1 << 16
_EXCERPT = 2048
_MAX_ROUNDING = 2e-3
_STRETCHES = 8
_MAX_DRIFT = 0.05
"""How much the stretches' rates may differ. A logger timed by software wanders by less."""


class Timebase(NamedTuple):
    """All in the times' own unit."""

    rate: float
    """Samples per unit of time, the breaks left out."""
    mean_rate: float
    """The same, from the first time to the last."""
    breaks: int
    """Places where time jumps ahead or goes back."""
    restarts: int
    """Those of them where it goes back."""
    lost: float
    """The time that the jumps ahead span."""
    first_break: int
    """The sample before it."""
    two_rates: tuple[float, float] | None
    """The lowest and the highest, if the rate changes along the way."""


def timebase(times: np.ndarray) -> Timebase | None:
    """None if time never advances.

    Printed times are rounded, so the rate comes from the whole span and is itself rounded as far
    as the stamps leave it open.
    """
    skipped = 0
    if np.any(_steps(times[:_EXCERPT]) == 0):
        # Where samples share a stamp, only the moments when it changes are known well.
        skipped = int(np.argmax(times != times[0]))
        times = times[skipped : len(times) - int(np.argmax(times[::-1] != times[-1])) + 1]
    longest = _longest_regular_step(times)
    if longest is None:
        return None
    breaks, first_break, lost, rewound, low, high = 0, len(times), 0.0, 0.0, math.inf, 0.0
    restarts, stretch = 0, max((len(times) - 1) // _STRETCHES, 1)
    unbroken = set(range((len(times) - 1) // stretch))
    for start in range(0, len(times) - 1, _CHUNK):
        steps = _steps(times[start : start + _CHUNK + 1])
        if steps.min() < 0 or steps.max() > longest:
            broken = (steps < 0) | (steps > longest)
            breaks += int(broken.sum())
            restarts += int(np.count_nonzero(steps < 0))
            unbroken -= set(np.unique((start + np.flatnonzero(broken)) // stretch).tolist())
            first_break = min(first_break, start + int(broken.argmax()))
            lost += float(steps[steps > longest].sum())
            rewound += float(steps[steps < 0].sum())
            steps = steps[~broken]
        low, high = float(steps.min(initial=low)), float(steps.max(initial=high))
    whole_span = float(_steps(times[[0, -1]])[0])
    span = whole_span - lost - rewound
    if high == 0 or span <= 0:
        return None
    rounding = min(max((breaks + 1) * (high - low) / span, 1e-9), _MAX_ROUNDING)
    rate = roundest((len(times) - 1 - breaks) / span, rounding)
    mean_rate = (len(times) - 1) / (span + lost)
    two_rates = _two_rates(_steps(times[::stretch])[sorted(unbroken)], stretch, high)
    return Timebase(rate, mean_rate, breaks, restarts, lost, skipped + first_break, two_rates)


def _two_rates(spans: np.ndarray, samples: int, step: float) -> tuple[float, float] | None:
    """`spans` are the times that equally many `samples` took, each good to a `step`."""
    spans = spans[spans > 0]
    if not len(spans) or spans.max() - spans.min() <= _MAX_DRIFT * spans.max() + 2 * step:
        return None
    return samples / float(spans.max()), samples / float(spans.min())


def _steps(times: np.ndarray) -> np.ndarray:
    # Nanoseconds since 1970 lose their last digits in float64, so integers subtract as integers.
    wide = times.astype(np.float64 if times.dtype.kind == "f" else np.int64, copy=False)
    return np.diff(wide).astype(np.float64, copy=False)


def _longest_regular_step(times: np.ndarray) -> float | None:
    """The longest step that rounding and jitter explain."""
    limits = []
    # Times held to so many significant digits grow coarser towards the end.
    for excerpt in (times[:_EXCERPT], times[-_EXCERPT:]):
        steps = np.sort(_steps(excerpt))
        steps, advances = steps[steps >= 0], steps[steps > 0]
        if len(advances):
            tick = float(advances[len(advances) // 2])
            jitter = max(tick - float(steps[len(steps) // 100]), 0)
            # A step of one in the last printed digit is now and then rounded to two.
            last_digit = abs(math.log10(tick) - round(math.log10(tick))) < 1e-2
            limits.append((2.5 if last_digit else 1.5) * tick + 2 * jitter)
    if not limits and times[-1] > times[0]:  # Stamps so coarse that neither end shows a step.
        steps = _steps(times)
        return 1.5 * float(np.median(steps[steps > 0]))
    return max(limits, default=None)
