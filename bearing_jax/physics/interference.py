"""Simulated interference: what a plant adds to a recording, and what a poor sensor takes from it.

Each kind takes a `Site` and a strength. For a source the strength is its RMS over the signal's.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.fft

Rng = np.random.Generator


class Site(NamedTuple):
    """A signal from a machine that runs at a steady speed."""

    signal: np.ndarray
    sample_rate: float
    shaft_hz: float

    @property
    def turns(self) -> np.ndarray:
        return np.arange(len(self.signal)) * (self.shaft_hz / self.sample_rate)

    @property
    def top_order(self) -> float:
        return 0.45 * self.sample_rate / self.shaft_hz


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _belt(rng: Rng, site: Site) -> np.ndarray:
    """A joint or a crack that strikes a pulley, less often than the shaft turns."""
    return _impacts(rng, site, log_uniform(rng, 0.2, 0.95), log_uniform(rng, 2e-4, 4e-3))


def _pistons(rng: Rng, site: Site) -> np.ndarray:
    """A few impacts in every turn, in step with the shaft."""
    return _impacts(rng, site, int(rng.integers(2, 10)), log_uniform(rng, 1e-3, 2e-2))


def _looseness(rng: Rng, site: Site) -> np.ndarray:
    return _impacts(rng, site, rng.choice([1, 1, 0.5]), log_uniform(rng, 1e-3, 1e-2))


def _broken_tooth(rng: Rng, site: Site) -> np.ndarray:
    """On the gear of another shaft."""
    teeth, other_teeth = rng.integers(17, 45), rng.integers(19, 70)
    return _impacts(rng, site, teeth / other_teeth, 5e-4) + _gear_mesh(rng, site) / 2


def _neighbour(rng: Rng, site: Site) -> np.ndarray:
    """Another machine's impacts, at any rate. Some fall on a fault's order by chance."""
    return _impacts(rng, site, log_uniform(rng, 1.1, 14), log_uniform(rng, 1e-3, 2e-2))


def _mains(rng: Rng, site: Site) -> np.ndarray:
    """Magnetic buzz, or a rectifier's spikes, at twice the mains frequency."""
    order = rng.choice([100, 120]) * (1 + rng.uniform(-1e-3, 1e-3)) / site.shaft_hz
    if rng.random() < 0.5:
        return _impacts(rng, site, order, 1e-3)
    return _hiss(rng, site) * _swell(rng, order * site.turns) + _wave(rng, order * site.turns) / 2


def _inverter(rng: Rng, site: Site) -> np.ndarray:
    """Switching tones, modulated at twice the motor's supply, which runs ahead of the shaft."""
    supply = site.turns * rng.integers(1, 4) * (1 + rng.uniform(0.005, 0.04))
    carrier = log_uniform(rng, 0.15, 0.9) * site.top_order
    multiples = range(1, int(site.top_order / carrier) + 1)
    return np.sum(
        [_wave(rng, k * carrier * site.turns) * _swell(rng, 2 * supply) / k for k in multiples], 0
    )


def _gear_mesh(rng: Rng, site: Site) -> np.ndarray:
    """Harmonics of the mesh, modulated by this shaft and by its mate."""
    teeth, turns = int(rng.integers(13, 60)), site.turns
    wobble = _swell(rng, turns) * _swell(rng, turns * teeth / rng.integers(13, 90))
    multiples = range(1, max(1, min(4, int(site.top_order / teeth))) + 1)
    return _unit(wobble * sum(_wave(rng, k * teeth * turns) * rng.random() for k in multiples))


def _vanes(rng: Rng, site: Site) -> np.ndarray:
    """Flow noise that swells as each vane of a pump or fan passes."""
    passing = rng.integers(3, 10) * site.turns
    return _hiss(rng, site) * _swell(rng, passing) + _wave(rng, passing)


def _tones(rng: Rng, site: Site) -> np.ndarray:
    """Pairs of tones. Each pair beats, which puts a line in the envelope."""
    orders = np.array([log_uniform(rng, 8, site.top_order) for _ in range(3)])
    orders = np.r_[orders, orders - rng.uniform(1, 7, 3)]
    return np.sum([_wave(rng, order * site.turns) * rng.lognormal(0, 0.5) for order in orders], 0)


def _knocks(rng: Rng, site: Site) -> np.ndarray:
    return _random_impacts(rng, site, log_uniform(rng, 0.01, 0.2))


def _cavitation(rng: Rng, site: Site) -> np.ndarray:
    return _random_impacts(rng, site, log_uniform(rng, 2, 40))


def _added(source: Callable[[Rng, Site], np.ndarray]) -> Callable[[Rng, Site, float], Site]:
    def add(rng: Rng, site: Site, strength: float) -> Site:
        added = strength * site.signal.std() * _unit(source(rng, site))
        return site._replace(signal=site.signal + added)

    return add


def _low_pass(rng: Rng, site: Site, strength: float) -> Site:
    """A soft mount or a filter: at 1.5 kHz for a strength of 1, and lower for a greater."""
    corner = 1500 / math.sqrt(strength)
    return _sensed(rng, site, lambda hertz: (1 + (hertz / corner) ** 12) ** -0.5, 0.01)


def _velocity(rng: Rng, site: Site, strength: float) -> Site:
    """A velocity pickup, whose signal falls into its own noise at high frequencies."""
    return _sensed(rng, site, lambda hertz: 1 / (10 + 1j * hertz), 0.01 * strength)


def _cheap_sensor(rng: Rng, site: Site, strength: float) -> Site:
    """Noisy, and sampled at about 3 kHz for a strength of 1, through a gentle filter."""
    skip = max(1, round(site.sample_rate * math.sqrt(strength) / 3000))
    rate = site.sample_rate / skip
    signal = _sensed(rng, site, lambda hertz: 1 / (1 + (3 * hertz / rate) ** 2), 0.1).signal
    return Site(signal[::skip], rate, site.shaft_hz)


KINDS: dict[str, Callable[[Rng, Site, float], Site]] = {
    "belt": _added(_belt),
    "pistons": _added(_pistons),
    "looseness": _added(_looseness),
    "broken tooth": _added(_broken_tooth),
    "another machine": _added(_neighbour),
    "mains": _added(_mains),
    "inverter": _added(_inverter),
    "gear mesh": _added(_gear_mesh),
    "vanes": _added(_vanes),
    "beating tones": _added(_tones),
    "knocks": _added(_knocks),
    "cavitation": _added(_cavitation),
    "low-pass": _low_pass,
    "velocity pickup": _velocity,
    "cheap sensor": _cheap_sensor,
}
add_white_noise = _added(lambda rng, site: rng.standard_normal(len(site.signal)))


def add_impacts(rng: Rng, site: Site, order: float, strength: float) -> Site:
    """Another machine's, at a given order."""
    jitter = log_uniform(rng, 1e-3, 2e-2)
    return _added(lambda rng, site: _impacts(rng, site, order, jitter))(rng, site, strength)


def _sensed(rng: Rng, site: Site, gain: Callable[[np.ndarray], np.ndarray], noise: float) -> Site:
    signal = _filtered(site, site.signal - site.signal.mean(), gain)
    return add_white_noise(rng, site._replace(signal=signal), noise)


def _impacts(rng: Rng, site: Site, order: float, jitter: float) -> np.ndarray:
    """Locked to their own rate: the `jitter`, a share of the period, does not add up."""
    count = int(site.turns[-1] * order) + 1
    at = (np.arange(count) + rng.random() + jitter * rng.standard_normal(count)) / order
    return _struck(rng, site, at, rng.lognormal(0, rng.uniform(0.02, 0.3), count))


def _random_impacts(rng: Rng, site: Site, per_turn: float) -> np.ndarray:
    count = 2 + rng.poisson(site.turns[-1] * per_turn)
    return _struck(rng, site, rng.uniform(0, site.turns[-1], count), rng.lognormal(0, 0.7, count))


def _struck(rng: Rng, site: Site, turns: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    at = np.maximum(turns * site.sample_rate / site.shaft_hz, 0).astype(int)
    return _rung(rng, site, np.bincount(at, strengths, len(site.signal))[: len(site.signal)])


def _hiss(rng: Rng, site: Site) -> np.ndarray:
    return _rung(rng, site, rng.standard_normal(len(site.signal)))


def _rung(rng: Rng, site: Site, force: np.ndarray) -> np.ndarray:
    """The response of one or two resonances."""
    top = min(0.42 * site.sample_rate, 10_000)
    peaks = np.array([log_uniform(rng, top / 8, top) for _ in range(rng.integers(1, 3))])
    damping = log_uniform(rng, 0.015, 0.1)

    def response(hertz: np.ndarray) -> np.ndarray:
        ratios = hertz[:, None] / peaks
        return (2j * damping * ratios / (1 - ratios**2 + 2j * damping * ratios)).sum(1)

    return _unit(_filtered(site, force, response))


def _filtered(
    site: Site, signal: np.ndarray, gain: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    length = scipy.fft.next_fast_len(len(signal), real=True)
    spectrum = scipy.fft.rfft(signal, length) * gain(np.fft.rfftfreq(length, 1 / site.sample_rate))
    return scipy.fft.irfft(spectrum, length)[: len(signal)]


def _swell(rng: Rng, cycles: np.ndarray) -> np.ndarray:
    """A smooth periodic gain."""
    depth, decay = rng.uniform(0.3, 0.9), rng.uniform(0, 0.5)
    return 1 + depth * np.sum([_wave(rng, h * cycles) * decay ** (h - 1) for h in (1, 2, 3)], 0)


def _wave(rng: Rng, cycles: np.ndarray) -> np.ndarray:
    phase = cycles + rng.random()
    return np.sin((2 * np.pi * (phase - np.floor(phase))).astype(np.float32))


def _unit(signal: np.ndarray) -> np.ndarray:
    return signal / (signal.std() or 1)
