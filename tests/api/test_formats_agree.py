"""One real recording, saved every way, gets the same class probabilities."""

import numpy as np
import pytest
import soundfile

import bearing_jax
from tests.data.writers import WRITERS, read

RATE = 12000
PCM_TOLERANCES = {"PCM_U8": 1e-2, "PCM_16": 1e-4, "PCM_24": 1e-5, "PCM_32": 1e-5}


@pytest.fixture(scope="module")
def signal(data_dir):
    whole = read(data_dir / "cwru/105.mat", channel="DE", sample_rate=RATE).signal
    return whole[:8192] / 2  # Within a WAV file's full scale.


@pytest.fixture(scope="module")
def model(data_dir, tmp_path_factory):
    """Small and barely trained, so that its probabilities are far from 0 and 1 and can differ."""
    config = bearing_jax.Config(method="source_only")
    config.data.source.dataset, config.data.source.where = "cwru", "load_hp=1 fault_size_in=0.007,"
    config.data.window = config.data.hop = 1024
    config.model.name, config.model.width = "cnn", 4
    config.train.epochs, config.train.batch_size, config.train.precision = 3, 32, "float32"
    workdir = tmp_path_factory.mktemp("formats") / "run"
    bearing_jax.train(config, data_dir=data_dir, workdir=workdir, figure=False)
    return bearing_jax.load_model(workdir)


def probabilities(recording, model, **hints):
    (verdict,) = bearing_jax.diagnose(recording, model, **hints)
    return np.array(list(verdict.probabilities.values()))


def test_every_format(signal, model, tmp_path):
    expected = probabilities(signal, model, sample_rate=RATE)
    another = probabilities(np.sin(np.arange(len(signal))), model, sample_rate=RATE)
    assert np.abs(another - expected).max() > max(PCM_TOLERANCES.values())
    for name, write in WRITERS.items():
        write(tmp_path / name, signal, RATE)
        found = probabilities(tmp_path / name, model)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5, err_msg=name)
    for subtype, tolerance in PCM_TOLERANCES.items():
        soundfile.write(tmp_path / "pcm.wav", signal, RATE, subtype=subtype)
        found = probabilities(tmp_path / "pcm.wav", model)
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=subtype)


def test_a_cut_file_among_good_ones_gets_its_own_row(signal, model, tmp_path):
    for name in ("a.wav", "b.wav", "c.wav"):
        soundfile.write(tmp_path / name, signal, RATE)
    (tmp_path / "b.wav").write_bytes((tmp_path / "b.wav").read_bytes()[:9000])
    first, cut, last = bearing_jax.diagnose(tmp_path, model)
    assert first.probabilities == last.probabilities != {}
    assert cut.verdict == "unusable"
    assert "cut short" in cut.reasons[0]
