"""How a recording becomes what a network sees. A saved model keeps this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bearing_jax.config import MAX_HOP, MAX_RATE, MAX_WINDOW, MIN_RATE, DataConfig
from bearing_jax.data.channel_order import channel_names
from bearing_jax.data.recording import Recording
from bearing_jax.dsp.resample import BAND_SHARE, resample
from bearing_jax.errors import InputError

MIN_WINDOW = 32


@dataclass(frozen=True)
class Preprocessing:
    sample_rate: float
    band_limit: float
    """In Hz."""
    window: int
    hop: int
    channels: tuple[str, ...] = ()
    """If the network takes several: their names in the first recording that it learnt from."""

    def is_possible(self) -> bool:
        """False for values that no run has, and that could take any time or memory to apply."""
        return (
            MIN_RATE <= self.sample_rate <= MAX_RATE
            and 0.1 <= self.band_limit / self.sample_rate <= 0.5
            and MIN_WINDOW <= self.window <= MAX_WINDOW
            and 1 <= self.hop <= MAX_HOP
        )

    def apply(self, signal: np.ndarray, sample_rate: float) -> np.ndarray:
        """The signal at our rate and band, with zero mean and at most unit peak, in float32."""
        if signal.ndim == 2:
            return np.stack([self.apply(channel, sample_rate) for channel in signal.T], 1)
        # Offset and unit go first, in float64, so that neither costs any of float32's digits.
        level = np.subtract(signal, signal.mean(dtype=np.float64), dtype=np.float64)
        level /= max(level.max(), -level.min()) or 1
        out = resample(level, sample_rate, self.sample_rate, self.band_limit).astype(np.float32)
        # The ratio of rates is rounded, which can leave one window's worth a sample short.
        return np.pad(out, (0, self.window - len(out))) if len(out) < self.window else out

    def shortfall(self, samples: int, sample_rate: float) -> str | None:
        """Why so many samples at that rate cannot fill a window, if they cannot."""
        if sample_rate * BAND_SHARE < self.band_limit * 0.99:
            return (
                f"it is sampled at {sample_rate:g} Hz, and the model needs "
                f"{self.band_limit / BAND_SHARE:g} Hz or more"
            )
        seconds, needed = samples / sample_rate, self.window / self.sample_rate
        if seconds < needed * (1 - 1e-9):
            return f"it lasts {seconds:.4g} s, which is shorter than one window of {needed:.4g} s"
        return None


def choose_preprocessing(config: DataConfig, recordings: Sequence[Recording]) -> Preprocessing:
    """One rate, band and window for all the recordings of a run."""
    rate = float(min(config.sample_rate, *(recording.sample_rate for recording in recordings)))
    speeds = [recording.rpm for recording in recordings if recording.rpm]
    seconds = config.window_revolutions * 60 / min(speeds) if speeds else config.window_seconds
    window = config.window or round(seconds * rate)
    if not MIN_WINDOW <= window <= MAX_WINDOW:
        raise InputError(
            f"A window of {window / rate:.3g} s at {rate:g} Hz has {window} samples; it must have "
            f"{MIN_WINDOW} to {MAX_WINDOW}. Check the stated speeds, or set "
            "--config.data.sample_rate or --config.data.window."
        )
    hop = config.hop or max(window // 6, 1)
    return Preprocessing(rate, BAND_SHARE * rate, window, hop, channel_names(recordings[0]))
