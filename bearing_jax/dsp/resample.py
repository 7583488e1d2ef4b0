"""Brings recordings of any rate to one rate and one band."""

import functools
from fractions import Fraction

import numpy as np

BAND_SHARE = 0.41
"""The band limit as a share of the lowest sample rate. It lies below the roll-off of loggers'
anti-alias filters, whose shape would otherwise tell recordings apart."""
_TRANSITION_SHARE = 0.2
_ATTENUATION_DB = 80


def resample(signal: np.ndarray, rate: float, new_rate: float, band_limit: float) -> np.ndarray:
    """Resamples through a low-pass filter that is 6 dB down at `band_limit` Hz.

    The response in Hz is the same whatever the two rates are, equal ones included.
    """
    import scipy.signal

    ratio = Fraction(new_rate / rate).limit_denominator(max(1000, int(100 * rate / new_rate)))
    taps = _low_pass(rate * ratio.numerator, band_limit)
    if ratio == 1:  # resample_poly would skip the filter.
        return np.convolve(signal, taps)[len(taps) // 2 :][: len(signal)]
    return scipy.signal.resample_poly(signal, ratio.numerator, ratio.denominator, window=taps)


@functools.lru_cache(maxsize=16)
def _low_pass(rate: float, band_limit: float) -> np.ndarray:
    import scipy.signal

    length, beta = scipy.signal.kaiserord(
        _ATTENUATION_DB, _TRANSITION_SHARE * band_limit / rate * 2
    )
    return scipy.signal.firwin(length | 1, band_limit, window=("kaiser", beta), fs=rate)
