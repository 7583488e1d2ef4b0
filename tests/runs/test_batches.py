import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bearing_jax.config import AugmentConfig, Config
from bearing_jax.dsp import augment
from bearing_jax.models import standardize
from bearing_jax.runs.batches import cut_batch
from bearing_jax.runs.sampling import Draws

WINDOW = 3600
WAVE = np.sin(2 * np.pi * np.arange(20_000) / 20).astype("f4")


def batch(config, signal=WAVE, seed=0, stop=20_000):
    seeds = np.random.default_rng(seed).integers(2**32, size=(2, 64, 3), dtype="u4")[..., :2]
    draws = Draws(np.full((2, 64), 100), np.full((2, 64), stop), seeds, None, {"labels": 0})
    cut = jax.jit(lambda *arrays: cut_batch(*arrays, WINDOW, Config(augment=config)))(signal, draws)
    return np.stack([cut["source"], cut["target"]])


def snr_db(noisy, clean):
    """Of standardised windows, from their correlation with the clean one."""
    share = np.mean(noisy * clean, -1) ** 2
    return 10 * np.log10(share / (1 - share))


def test_switched_off_it_changes_no_bit():
    plain = batch(AugmentConfig(enabled=False))
    np.testing.assert_array_equal(plain, batch(AugmentConfig(enabled=False), seed=1))
    np.testing.assert_array_equal(plain, batch(AugmentConfig(noise=False, stretch=0, shift=0)))
    np.testing.assert_allclose(plain[1, 5], WAVE[100:3700] * np.sqrt(2), atol=1e-5)


def test_noise_asked_for_at_minus_4_db_measures_so():
    window = jnp.asarray(WAVE) + 50
    noise = augment.add_noise(jax.random.key(0), window, -4) - window
    assert 10 * np.log10(window.var() / noise.var()) == pytest.approx(-4, abs=0.2)


def test_each_domain_draws_noise_from_its_own_range():
    source, target = snr_db(batch(AugmentConfig(stretch=0, shift=0)), batch(AugmentConfig(False)))
    np.testing.assert_allclose([source.min(), source.max()], [0, 10], atol=1)
    np.testing.assert_allclose([target.min(), target.max()], [0, 20], atol=1.5)


def test_only_the_source_is_stretched():
    cycles = abs(np.fft.rfft(batch(AugmentConfig(noise=False, shift=0)))).argmax(-1)
    np.testing.assert_allclose([cycles[0].min(), cycles[0].max()], [162, 198], atol=2)
    assert (cycles[1] == 180).all()


def test_only_the_source_is_rotated():
    ramp = np.arange(20_000, dtype="f4")
    lowest = batch(AugmentConfig(noise=False, stretch=0), ramp).argmin(-1)
    shifts = (lowest + 1800) % WINDOW - 1800
    assert -100 <= shifts[0].min() < -85 and 85 < shifts[0].max() <= 100
    assert not shifts[1].any()


def test_stretching_never_reads_past_the_end_of_its_piece():
    fenced = np.where(np.arange(20_000) < 3750, WAVE, np.nan)
    assert np.isfinite(batch(AugmentConfig(), fenced, stop=3750)).all()


def test_a_flat_window_standardises_to_zeros():
    assert not standardize(jnp.zeros((1, 8))).any()


def test_channels_share_their_stretch_and_shift_but_not_their_noise():
    both = np.stack([WAVE, WAVE], 1)
    clean, noisy = (batch(AugmentConfig(noise=noise), both) for noise in (False, True))
    np.testing.assert_allclose(clean[..., 1], batch(AugmentConfig(noise=False)), atol=1e-3)
    assert np.abs(noisy[..., 0] - noisy[..., 1]).mean((1, 2)).min() > 0.1
