import tracemalloc

import numpy as np
import pytest

from bearing_jax.dsp.quality import Quality, assess, rms

NOISE = np.random.default_rng(0).normal(size=48_000)
RUNNING = NOISE + np.sin(0.7 * np.arange(len(NOISE)))
ORDERS = (3.5848, 5.4152, 2.3568, 0.3983)


def replaced(where, value):
    signal = RUNNING.copy()
    signal[where] = value
    return signal


@pytest.mark.parametrize(
    "signal", [RUNNING, 1e-9 * RUNNING, RUNNING + 1e6, np.round(4 * RUNNING), RUNNING[:2000]]
)
def test_a_good_signal_passes_at_any_level(signal):
    assert assess(signal, 12000, 1797, ORDERS) == Quality()


@pytest.mark.parametrize(
    ("signal", "rate", "rpm", "reason"),
    [
        (np.full(48_000, 2.5), 12000, None, "the signal is flat:"),
        (replaced(slice(12_000, None), 0), 12000, None, "flat for 75%"),
        (replaced(-1, np.nan), 12000, None, "1 of 48000 samples are missing"),
        (replaced([5, 9], np.inf), 12000, None, "2 of 48000"),
        (replaced(7, 9.9e37), 12000, None, "overload markers"),
        (np.round(0.4 * NOISE), 12000, None, "a stopped machine"),
        (RUNNING, 12000, 0, "the machine is stopped"),
        (RUNNING[:500], 12000, None, "too short: 500 samples"),
        (RUNNING[:0], 12000, None, "too short: 0 samples"),
        (RUNNING, 100, None, "100 Hz is too slow"),
        (RUNNING, 2000, 6000, "542 Hz fault, which takes 3249 Hz"),
    ],
)
def test_what_is_unusable(signal, rate, rpm, reason):
    (problem,) = assess(signal, rate, rpm, ORDERS).problems
    assert reason in problem


@pytest.mark.parametrize(
    ("signal", "warning"),
    [
        (RUNNING.clip(-3, 3), f"clipped: {np.sum(np.abs(RUNNING) >= 3)} samples"),
        (RUNNING.clip(None, 1), "clipped"),
        (replaced(slice(5000, 6000), 0), "dropouts"),
        (NOISE, "plain noise"),
    ],
)
def test_what_is_only_reported(signal, warning):
    quality = assess(signal, 12000)
    assert quality.problems == ()
    assert [warning in each for each in quality.warnings] == [True]


def test_rms_leaves_out_the_mean():
    assert rms(RUNNING + 1e6) == pytest.approx(RUNNING.std())


def test_a_long_signal_is_not_copied():
    signal = np.tile(RUNNING, 200)
    tracemalloc.start()
    assess(signal, 12000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signal.nbytes / 10
