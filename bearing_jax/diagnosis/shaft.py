"""Finds the shaft's speed from its own lines. It knows nothing of the bearing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.spectra import Spectra
from bearing_jax.dsp.envelopes import Array, View
from bearing_jax.dsp.lines import CLEAR, WANDER, Lines, pick, spread

_HARMONICS = np.arange(1, 9)
_BETWEEN = 1 / np.array([2, 3, 4, 5])
_SEEDS = 24
_CARRIERS = 3
_STEADY_HARMONICS = 32


class ShaftComb(NamedTuple):
    hertz: float
    support: float
    """About the number of plain lines that speak for it."""
    is_impacts: bool
    """Whether its first lines in the envelope are deep."""
    splits_lines: bool
    """Whether the clearest lines have plain sidebands at this spacing."""
    has_tone: bool
    """Whether its first line is in the signal itself, as unbalance puts a shaft's."""


def shaft_combs(channels: Sequence[Spectra], lowest: float, highest: float) -> list[ShaftComb]:
    """The speeds within a range, in Hz, that lines speak for, with the best first."""
    all_lines = [each for channel in channels for each in (channel.tones, channel.lines)]
    hertz = np.concatenate([_seeds(each, lowest, highest) for each in all_lines])
    if not len(hertz):
        return []
    hertz = _refined(all_lines, hertz)
    sidebands = np.max([_sidebands(channel.lines, hertz) for channel in channels], 0)
    support = sidebands + np.max([_support(channel, hertz) for channel in channels], 0)
    depth = np.max([_depth(channel.lines, hertz) for channel in channels], 0)
    tone = np.max([_read(c.tones, c.tones.clarity.max(1), hertz) for c in channels], 0)
    combs: list[ShaftComb] = []
    same = limits.SAME_SPEED + all_lines[0].resolution / hertz / 2
    for at in np.argsort(-support)[:_SEEDS]:
        if all(abs(hertz[at] / each.hertz - 1) > same[at] for each in combs):
            comb = ShaftComb(
                hertz=float(hertz[at]),
                support=float(support[at]),
                is_impacts=bool(depth[at] > limits.IMPACTS_LINE),
                splits_lines=bool(sidebands[at] > limits.SHAFT_SEEN),
                has_tone=bool(tone[at] > CLEAR),
            )
            combs.append(comb)
    return combs


def has_narrow_line(channel: Spectra, hertz: float) -> bool:
    """Whether one of the shaft's lines is so narrow that its speed cannot have changed."""
    harmonics = np.arange(1, _STEADY_HARMONICS + 1)
    teeth = hertz * harmonics
    for lines, power in ((channel.tones, channel.tone_power), (channel.lines, channel.modulation)):
        clarity = lines.clarity.max(1, initial=0)
        found = lines.strongest(teeth, clarity, _reach(lines, teeth))
        for harmonic, line in zip(harmonics[found >= 0], found[found >= 0], strict=True):
            at = lines.hertz[line]
            if clarity[line] < CLEAR or is_hum(at, lines.resolution):
                continue
            varied = spread(power[lines.clarity[line].argmax()], at / channel.step)
            if varied < WANDER * at / lines.resolution + limits.UNRESOLVED_BINS * harmonic:
                return True
    return False


def is_hum(hertz: float, resolution: float) -> bool:
    """The mains stay steady whatever the shaft does."""
    nearest = np.array([50, 60]) * np.round(hertz / np.array([50, 60]))
    return bool(np.abs(hertz - nearest).min() < resolution / 2 + limits.MAINS_DRIFT * hertz)


def line_evidence(clarity: Array) -> Array:
    """From 0, for a line that noise often makes, through 1 for a plain one."""
    xp, faint = clarity.__array_namespace__(), CLEAR / 2
    return xp.log(xp.clip(clarity / faint, 1, (limits.PLAIN_CLARITY / faint) ** 2)) / math.log(
        limits.PLAIN_CLARITY / faint
    )


def _evidence(lines: Lines) -> np.ndarray:
    return line_evidence(lines.clarity.max(1))


def _seeds(lines: Lines, lowest: float, highest: float) -> np.ndarray:
    clarity, seeds = lines.clarity.max(1), []
    for harmonic in (1, 2, 3):
        hertz = lines.hertz / harmonic
        inside = np.flatnonzero((hertz >= lowest) & (hertz <= highest) & (clarity > CLEAR * 0.7))
        seeds.append(hertz[inside[np.argsort(-clarity[inside])[: _SEEDS // harmonic]]])
    return np.concatenate(seeds)


def _refined(all_lines: Sequence[Lines], hertz: np.ndarray) -> np.ndarray:
    """By least squares over the harmonics. High ones fix the speed more finely."""
    teeth = hertz[:, None] * _HARMONICS
    total, weights = 1e-6 * hertz, np.full(len(hertz), 1e-6)
    for lines in all_lines:
        evidence = _evidence(lines)
        found = lines.strongest(teeth, evidence, _reach(lines, teeth))
        weight = pick(evidence, found) ** 2 * _HARMONICS
        total += (weight * pick(lines.hertz, found) / _HARMONICS).sum(1)
        weights += weight.sum(1)
    return total / weights


def _reach(lines: Lines, hertz: np.ndarray) -> np.ndarray:
    return 0.8 * lines.reach(hertz)


def _read(lines: Lines, values: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    return pick(values, lines.strongest(hertz, values, _reach(lines, hertz)))


def _support(channel: Spectra, hertz: np.ndarray) -> np.ndarray:
    teeth = hertz[:, None] * _HARMONICS
    sides = np.concatenate([-_BETWEEN, _BETWEEN])[:, None, None] * hertz[:, None]
    support = np.zeros(len(hertz))
    for lines in (channel.tones, channel.lines):
        evidence = _evidence(lines)
        own = _read(lines, evidence, teeth)
        # Lines on both sides of the teeth mean that these are only some teeth of a lower comb.
        between = _read(lines, evidence, teeth + sides).reshape(2, len(_BETWEEN), *teeth.shape)
        lower = (np.minimum(between.min(0), own) @ limits.HARMONIC_WEIGHTS).max(0)
        support += own @ limits.HARMONIC_WEIGHTS - limits.LOWER_COMB_WEIGHT * lower
    return support


def _sidebands(lines: Lines, hertz: np.ndarray) -> np.ndarray:
    """Whatever turns with the shaft passes the load once a turn, which splits its lines."""
    clarity = lines.clarity.max(1)
    clearest = np.argsort(-clarity)[:_CARRIERS]
    if not len(clearest):
        return np.zeros(len(hertz))
    carriers = lines.hertz[clearest]
    below, above = (_read(lines, clarity, carriers + side * hertz[:, None]) for side in (-1, 1))
    weaker, multiples = np.minimum(below, above), carriers / hertz[:, None]
    is_tooth = np.abs(multiples - multiples.round()) * hertz[:, None] < lines.reach(carriers)
    # Beside a very clear line there are faint ones at almost any spacing.
    support = line_evidence(weaker) * np.minimum(
        np.sqrt(weaker / clarity[clearest]) / limits.PLAIN_SPLIT, limits.MOST_SPLIT
    )
    return np.where(is_tooth | (multiples < 2), 0, support).max(1)


def _depth(lines: Lines, hertz: np.ndarray) -> np.ndarray:
    return _read(
        lines, lines.amplitude[:, : len(View)].max(1), hertz[:, None] * _HARMONICS[:3]
    ).mean(1)
