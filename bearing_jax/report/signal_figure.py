"""One row per recording: its waveform, its spectrum and its envelope spectrum."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bearing_jax.data.recording import Recording
from bearing_jax.physics.envelope import PlainSpectra

_WAVEFORM_POINTS = 2000
_LABELS = {"outer": "outer (BPFO)", "inner": "inner (BPFI)", "ball": "ball (2 BSF)"}
_HARMONICS = 3
_DEFAULT_TOP_HZ = 500


@matplotlib.rc_context({"text.parse_math": False})  # File names are the user's text.
def signal_figure(recordings: Sequence[tuple[Recording, PlainSpectra]]) -> Figure:
    figure = Figure(figsize=(15, 3.4 * len(recordings)), layout="constrained")
    rows = figure.subfigures(len(recordings), squeeze=False)[:, 0]
    for row, (recording, spectra) in zip(rows, recordings, strict=True):
        row.suptitle(recording.name)
        waveform, spectrum, envelope = row.subplots(1, 3)
        _waveform(waveform, recording)
        _spectrum(spectrum, *spectra.density, recording.sample_rate)
        _envelope(envelope, *spectra.envelope, recording)
    return figure


def _waveform(axes: Axes, recording: Recording) -> None:
    """The lowest and highest sample of each short stretch, so that no impact is skipped."""
    signal = recording.signal
    starts = np.arange(0, len(signal), max(len(signal) // _WAVEFORM_POINTS, 1))
    extremes = np.stack([np.minimum.reduceat(signal, starts), np.maximum.reduceat(signal, starts)])
    axes.plot(np.repeat(starts, 2) / recording.sample_rate, extremes.T.ravel(), linewidth=0.5)
    axes.set(title="Waveform", xlabel="Time (s)", ylabel="Amplitude")
    axes.margins(x=0)


def _spectrum(
    axes: Axes, frequencies: np.ndarray, decibels: np.ndarray, sample_rate: float
) -> None:
    axes.plot(frequencies, decibels, linewidth=0.7)
    axes.set(title="Spectrum", xlabel="Frequency (Hz)", ylabel="Power density (dB)")
    axes.set_xlim(0, sample_rate / 2)


def _envelope(
    axes: Axes, frequencies: np.ndarray, amplitudes: np.ndarray, recording: Recording
) -> None:
    faults = {}
    if recording.rpm and (orders := recording.orders):
        faults = {name: orders.strikes(e) * recording.rpm / 60 for e, name in _LABELS.items()}
    top = (_HARMONICS + 0.3) * max(faults.values()) if faults else _DEFAULT_TOP_HZ
    shown = frequencies <= top
    axes.plot(frequencies[shown], amplitudes[shown], linewidth=0.7)
    for index, (name, frequency) in enumerate(faults.items(), start=1):
        harmonics = frequency * np.arange(1, _HARMONICS + 1)
        lines = axes.vlines(harmonics, 0, 1, transform=axes.get_xaxis_transform())
        lines.set(color=f"C{index}", linestyle="dotted", label=name, zorder=1)
    if faults:
        axes.legend(loc="upper right", fontsize="small")
    axes.set(title="Envelope spectrum", xlabel="Frequency (Hz)", ylabel="Amplitude")
    axes.set(xlim=(0, min(top, recording.sample_rate / 2)), ylim=(0, None))
