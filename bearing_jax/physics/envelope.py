"""The envelope spectrum, in which a fault's impacts show as lines at its repetition rate."""

import numpy as np


def envelope_spectrum(
    signal: np.ndarray, sample_rate: float, band: tuple[float, float] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the amplitude at each of the envelope of the signal within `band`.

    The default band is the upper three quarters of the spectrum, clear of the shaft's harmonics.
    """
    import scipy.fft

    low, high = band or (sample_rate / 8, sample_rate / 2)
    length = scipy.fft.prev_fast_len(len(signal), real=True)
    frequencies = scipy.fft.rfftfreq(length, 1 / sample_rate)
    spectrum = scipy.fft.rfft(signal[:length] - signal.mean())
    analytic = scipy.fft.ifft(2 * spectrum * ((frequencies >= low) & (frequencies <= high)), length)
    envelope = np.abs(analytic)
    tapered = (envelope - envelope.mean()) * np.hanning(length)
    return frequencies, np.abs(scipy.fft.rfft(tapered)) * 4 / length
