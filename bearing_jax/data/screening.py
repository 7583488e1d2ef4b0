"""All that speaks against trusting a recording, whether it came from a file or an array."""

import math

from bearing_jax.data.recording import Recording
from bearing_jax.dsp.quality import Quality, assess


def screen(recording: Recording) -> Quality:
    signal, rate = recording.signal, recording.sample_rate
    if signal.ndim != 1 or signal.dtype.kind not in "fiu":
        return Quality(("the signal must be a one-dimensional NumPy array of real numbers",))
    if not 0 < rate < math.inf:
        return Quality((f"the sample rate is {rate}; it must be a positive number of Hz",))
    found = assess(signal, rate, recording.rpm, recording.orders)
    problems, warnings = recording.problems + found.problems, recording.notes + found.warnings
    return Quality(problems, warnings, found.is_dead and not recording.problems)
