"""The numbers that decide a verdict, from the speed to the name.

A depth is of modulation, summed over five harmonics unless it is one line's. What is elsewhere
sets how a quantity is measured: the signal processing (`dsp/`), how far and how finely each search
goes, and the scales of the fitted model's inputs (`features.py`).
"""

import math

import numpy as np

from bearing_jax.dsp.quality import MIN_SAMPLES

# Length and band

MIN_TURNS = 7
"""Fewer revolutions cannot tell a fault's lines from the shaft's."""
TURNS_FOR_NORMAL = 16
"""In fewer, a fault that is plain in a longer recording can stay within the noise."""
BAND_FOR_NORMAL_HZ = 2500
"""Bearings and their housings ring from about here up, so the machine must be heard that high."""
UNFILTERED_HZ = 4000
"""And neither a filter nor the sample rate may cut off their lowest resonances."""

# Speed. Its support is counted in plain lines that speak for it.

NAMEPLATE_ERROR = 0.12
"""A motor's slip, a belt and a dial's error together reach 8% on the public rigs."""
MEASURED_SLACK = 0.002
"""Added to any tolerance: a logger's clock and a reading's last digit are not exact."""
ANY_RPM = (240, 6000)
"""Where the speed is sought if nothing is stated."""
WIDE_RANGE = 2.5
"""A range of speed with this ratio holds a fault's rate as well as the shaft's."""
PLAIN_CLARITY = 200.0
"""A line of this clarity counts once, and none more than twice."""
HARMONIC_WEIGHTS = np.array([1.4, 0.8, 0.45, 0.3, 0.2, 0.15, 0.1, 0.1])
"""A fault's lines fall on a few high multiples of almost any speed, so the low ones count most."""
LOWER_COMB_WEIGHT = 0.9
"""Of the lines between a speed's harmonics, which count against it."""
PLAIN_SPLIT = 0.2
"""Sidebands with this share of their line's amplitude count in full for a speed."""
MOST_SPLIT = 1.5
"""And deeper ones count at most so many times."""
IMPACTS_LINE = 0.12
"""A comb whose first lines are this deep may be a belt's or a fault's, and not the shaft's."""
SHAFT_SEEN, SHAFT_FOUND, SHAFT_PLAIN = 1.0, 2.0, 5.0
"""The support to confirm a stated speed, to be picked from a range, and to overrule the user."""
SHAFT_BY_TONE = 3.0
"""Less overrules the user if a slower speed has the tone of unbalance, and the stated one none."""
FASTEST_BELT = 0.55
"""In orders. A belt is about twice as long as its pulley's rim, or more, and a rub is at a half."""
FAR_BETTER = 2.0
"""To overrule the user, a speed also needs so many times the stated one's support."""
OTHER_SPEEDS = (0.4, 2.5)
"""Where a wrongly stated speed is looked for, as multiples of it."""
TIE = 0.9
"""A second speed with this share of the best one's support leaves the speed in doubt."""
CARRIER = 1 / 3
"""Impacts are no shaft if a slower comb has this share of their support."""
SAME_SPEED = 0.012
MISJUDGED = 1.3
"""Bands chosen for a speed that is out by more than this factor are chosen again."""
FOLLOWED_SECONDS = 1.5
"""A machine's inertia holds its speed through a shorter recording."""
UNRESOLVED_BINS = 1 / 16
"""A change of speed that moves the shaft's first line this far blurs no fault's lines."""
WORTH_NOTING = 0.02
"""A speed that changes by more than this share is mentioned."""

# Combs

LOWEST_ORDER = 0.12
"""Anything slower is a signal that comes and goes, and no comb."""
FAINTEST = 0.02
"""The depth of the last line that may start a comb."""
MOST_COMBS, MOST_TEETH = 12, 30
"""How many are sorted out of a channel, and how far below a line its fundamental is sought."""
TOOTH = 0.3
"""A line is a neighbouring tooth of another if it has this share of its depth."""
WHOLE_COMB = 0.75
"""For the export: the share of a lower comb's teeth that must be there."""
UNEVEN = 1.4
"""How far a tooth may rise above its neighbours. The rest belongs to something else."""
NEXT_HARMONIC = 0.6
"""The share of its first line's depth that a comb may claim of a line that another has taken."""
FAVOUR = 1.8
"""It takes so many times more to explain away a line that is where a geometry puts one."""
NEAR_THE_SHAFT = 0.04
"""Lines whose spacing is this near to one order are sidebands, and no comb of their own."""
CLEAR_LINES = 3
TONAL_WEIGHT, WIDE_ORDERS = 0.6, 80
"""What a depth is worth in a band with tones, which beat. In one of fewer orders it is less."""

# The shaft and the mains

IN_STEP = 0.003
"""Impacts this near to a multiple of the shaft's speed are the shaft's, unless they slip."""
STATED_EXACTLY = 0.001
"""The same for the stated speed, which may be that of the shaft's driver."""
MAINS_HZ = (50, 60, 100, 120, 300, 360)
"""The supply, the magnetic pull at twice it, and a rectifier's ripple at six times."""
MAINS_DRIFT = 0.002
MAINS_BLURRED = 0.015
"""Resampling by angle spreads the lines of the mains. Past this share, none is left."""
MOTOR_SLIP = 0.04
MOST_POLES = 8
SMOOTH = 0.6
"""A comb whose later lines have less than this share of its first one's depth is a swell. A little
above an even order, it is a motor's field."""

# A bearing's orders

LOWEST_FAULT_ORDER = 2.2
"""No bearing's fault is struck less often: six balls that nearly touch give 2.1."""
SLIP = {"inner": (-0.018, 0.025), "outer": (-0.045, 0.03), "ball": (-0.03, 0.02)}
"""How far a fault's order may lie from the geometry's. A cage that lags passes the outer race less
often and the inner more, and an axial load does the reverse."""
USUAL_SLIP = 0.015
CAGE_SLIP = 0.02
CAGE_ORDERS = (0.33, 0.48)
"""Of any bearing."""
UNSETTLED_ERROR = 0.006
"""Added to the slip and to the width of the shaft's lines, when those do not confirm the speed."""
BALL_YIELDS = 0.2
"""Balls fail less often than races. So this share of the allowed slip is counted against them."""
HUMP_WIDTH = 0.025
"""How far the rate of a damaged ball's impacts wanders, as a share of it."""
HUMP_HEIGHT, HUMP_NOISE = 8.0, 2.0
"""Over the floor of the spectrum: the least for a hump, and the most that chance gives."""
HUMP_SURROUNDINGS = 0.25
"""That floor is taken within this share of the order, on either side."""
HUMP_PEAK = 15.0
"""A hump is noise, which stays below so many times its mean. A higher peak is a line."""

# A bearing whose geometry is unknown, or wrongly stated

FAULT_SHARES = {"inner": 0.45, "outer": 0.45, "ball": 0.1}
"""Of the faults whose lines show, roughly."""
OTHER_DENSITY = 0.004
"""Of deep impacts that are no bearing's, on the scale of `order_densities`."""
MISNAMED = 0.05
"""The chance that impacts are from another bearing than the one that is stated."""
EVEN_SIDEBANDS = 0.04
"""Sidebands of this share speak neither for nor against a fault that passes through the load."""
SIDEBAND_ODDS = {"inner": (0.03, 6), "ball": (0.1, 30)}
"""The least and the most that sidebands say for a fault, against one on the outer race. An even
load leaves some inner races without them, and the cage's often stay in the noise."""

# Naming

NAMED = 0.9
"""The probability that a name needs."""
SUSPECTED = 0.45
"""From this probability up, a fault's lines rule out `normal`, which is no longer the likeliest."""
SHARP = 1.35
SMOOTH_MATCH = 0.6
"""With no geometry, only impacts of this kurtosis are named. Others match at most this well."""
MOSTLY_NOISE = 0.5
"""Even noise with this share of the power hides how sharp impacts are."""
SCATTERED, SCATTERED_SHARE = 0.18, 0.5
"""This depth, over this share of a race's first harmonics and sidebands, rules out `normal`."""
WITHOUT_GEOMETRY = 0.9
"""The most confidence in a part that is named from likely geometries. A ball, or an evenly loaded
inner race, can then pass for an outer race however clear its lines are."""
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
SAME_RATE = 0.01
"""How far a family's order may move between two recordings, by slip."""

# Trained models

MIN_AGREEMENT = 0.8
"""The share of a recording's windows that must name the same class."""
LIKELY = 0.5
"""From this probability up, the lines of one fault overrule a network that names another."""
ALIKE_DB = 3.0
"""Spectra that differ by less are taken to be of one machine in one state."""
SAME_RIG_DB = 4.0
"""CWRU's faults lie within 3.1 dB of themselves at another load, and other rigs 5.3 dB or more."""
AKIN_DB = 5.0
"""One machine in one state, at another speed."""
CLEARLY_NEARER_DB = 1.0
SHARP_PROFILE, DULL_PROFILE = 1.5, 0.2
"""In the log of the kurtosis. A recording below the second is unlike any above the first."""
MOST_BEARINGS = 8
"""That a run lends to a recording. With more, almost any line would match one of them."""
QUIETER_SHARE = 0.25
"""Of a machine's other recordings with no lines. One that has risen above so many is no anchor."""
PHYSICS_SHARE = 2 / 3
"""Of the probabilities, where the bundled model names the fault for an anchored network."""


def shortest_seconds(rpm: float | None, sample_rate: float) -> float:
    """The least that a recording must last for a verdict. With no speed, that of the fastest."""
    return rounded_up(max(MIN_TURNS * 60 / (rpm or ANY_RPM[1]), MIN_SAMPLES / sample_rate))


def rounded_up(seconds: float) -> float:
    """To two digits, so that the length that a message asks for is enough."""
    digits = 1 - math.floor(math.log10(seconds))
    return round(math.ceil(round(seconds * 10**digits, 6)) / 10**digits, digits)
