"""The numbers that decide a verdict. A depth is of modulation, summed over five harmonics."""

import math

from bearing_jax.dsp.quality import MIN_SAMPLES

# Length and band

MIN_TURNS = 7
"""Fewer revolutions cannot tell a fault's lines from the shaft's."""
TURNS_FOR_NORMAL = 16
"""In fewer, a fault that is plain in a longer recording can stay within the noise."""
BAND_FOR_NORMAL_HZ = 2500
"""Bearings and their housings ring from about here up."""

# Speed

NAMEPLATE_ERROR = 0.12
"""A motor's slip, a belt and a dial's error together reach 8% on the public rigs."""
ANY_RPM = (240, 6000)
"""Where the speed is sought if nothing is stated."""
SHAFT_SEEN = 1.0
SHAFT_PLAIN = 5.0
"""In plain lines that speak for a speed: enough to be believed, and to overrule the user."""
WORTH_NOTING = 0.02
"""A speed that changes by more than this share is mentioned."""

# A bearing's orders

SLIP = {"inner": (-0.018, 0.025), "outer": (-0.045, 0.03), "ball": (-0.03, 0.02)}
"""How far a fault's order may lie from the geometry's. A cage that lags passes the outer race less
often and the inner more, and an axial load does the reverse."""
UNSETTLED_ERROR = 0.006
"""Added to the slip and to the width of the shaft's lines, when those do not confirm the speed."""
IN_STEP = 0.003
"""Impacts this near to a multiple of the shaft's speed are the shaft's, unless they slip."""
MOTOR_SLIP = 0.04
MOST_POLES = 8
SMOOTH = 0.6
"""A comb whose later lines have less than this share of its first one's depth is a swell. A little
above an even order, it is a motor's field."""

# Naming

NAMED = 0.9
"""The probability that a name needs."""
SUSPECTED = 0.45
"""From this probability up, a fault's lines rule out `normal`, which is no longer the likeliest."""
SHARP = 1.35
SMOOTH_MATCH = 0.6
"""With no geometry, only impacts of this kurtosis are named. Others match at most this well."""
SCATTERED = 0.18
"""This depth, spread over most of a race's first harmonics and sidebands, rules out `normal`."""
UNSEEN = 0.1
UNSEEN_IN_DOUBT = 0.6
"""The chance of a fault that makes no lines: where `normal` is earned, and where it is not."""

# Impacts

DEEP = 0.7
"""A comb of this depth in any band is of impacts."""
BROAD = 0.25
"""So is one of this depth in the widest band, whitened, since impacts ring everywhere."""
IMPULSIVE = 1.6
"""Kurtosis over that of Gaussian noise. Sound bearings stay below it."""
EXPLAINED = 3.0
"""How much more kurtosis a deep comb accounts for, per unit of its depth."""
BUSY, BUSIER = 0.02, 3.0
"""Impacts fill a half second if they take up this share, beyond so many times the usual one. Noise
takes up 0.002, and a knock about 0.01."""

# Baselines

MAX_RISE_DB = 6.0
"""In any band: twice the amplitude."""
MAX_FALL_DB = 12.0
MAX_RESHAPING_DB = 3.0
MAX_SHARPENING = 0.5
"""In the log of the kurtosis."""
LEVEL_DB_PER_OCTAVE = 12.0
"""Of speed. A healthy machine's amplitude grows up to about the square of its speed."""
SHAPE_DB_PER_OCTAVE = 4.0
MAX_LINE_GROWTH = 1.5

# Trained models

MIN_AGREEMENT = 0.8
"""The share of a recording's windows that must name the same class."""
ALIKE_DB = 3.0
"""Spectra that differ by less are taken to be of one machine in one state."""
SAME_RIG_DB = 4.0
"""CWRU's faults lie within 3.1 dB of themselves at another load, and other rigs 5.3 dB or more."""
AKIN_DB = 5.0
"""One machine in one state, at another speed."""
CLEARLY_NEARER_DB = 1.0


def shortest_seconds(rpm: float | None, sample_rate: float) -> float:
    """The least that a recording must last for a verdict. With no speed, that of the fastest."""
    return rounded_up(max(MIN_TURNS * 60 / (rpm or ANY_RPM[1]), MIN_SAMPLES / sample_rate))


def rounded_up(seconds: float) -> float:
    """To two digits, so that the length that a message asks for is enough."""
    digits = 1 - math.floor(math.log10(seconds))
    return round(math.ceil(round(seconds * 10**digits, 6)) / 10**digits, digits)
