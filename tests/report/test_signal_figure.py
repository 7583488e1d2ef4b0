import numpy as np
import pytest

from bearing_jax.data.recording import Recording
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.envelope import plain_spectra
from bearing_jax.report.signal_figure import signal_figure


def figure(recordings):
    return signal_figure([(each, plain_spectra(each.signal, 12000)) for each in recordings])


def test_the_envelope_peaks_on_the_marked_fault_line_and_no_impact_is_skipped():
    orders, time = BEARINGS["6205"], np.arange(120_000) / 12000
    signal = (1 + np.sin(2 * np.pi * 30 * orders.bpfo * time)) * np.sin(2 * np.pi * 3000 * time)
    signal[77_777] = 9
    waveform, _, envelope = figure([Recording(signal, 12000, rpm=1800, orders=orders)]).axes
    assert waveform.lines[0].get_ydata().max() == 9
    frequencies, amplitudes = envelope.lines[0].get_data()
    outer = envelope.collections[0]
    assert outer.get_label() == "outer (BPFO)"
    assert frequencies[amplitudes.argmax()] == pytest.approx(outer.get_segments()[0][0, 0], abs=0.1)


@pytest.mark.filterwarnings("error")
def test_unusable_signals_can_still_be_looked_at():
    signals = [np.zeros(2000), np.full(2000, np.nan), np.array([1.0, 2.0])]
    assert len(figure([Recording(signal, 12000) for signal in signals]).axes) == 9
