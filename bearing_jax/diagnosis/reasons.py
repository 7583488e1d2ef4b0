"""Why a verdict is what it is, as plain values. `words.py` puts them into words."""

import enum
from typing import Any, NamedTuple


class Why(enum.StrEnum):
    # The recording cannot be judged.
    UNREADABLE = enum.auto()
    UNFIT = enum.auto()
    DEAD = enum.auto()
    TOO_SHORT = enum.auto()
    TOO_DENSE = enum.auto()
    PLAIN_NOISE = enum.auto()
    PLAIN_HUM = enum.auto()
    # What is seen.
    FAULT = enum.auto()
    NO_FAULT_SEEN = enum.auto()
    LEFT_OVER = enum.auto()
    # Doubts.
    PURE_TONE = enum.auto()
    LONE_TONE = enum.auto()
    NO_SPEED = enum.auto()
    OTHER_SPEED = enum.auto()
    FAINT_FAULT = enum.auto()
    IMPACTS_IN_HERTZ = enum.auto()
    PASSING_IMPACTS = enum.auto()
    BLURRED = enum.auto()
    DEAD_CHANNEL = enum.auto()
    NO_GEOMETRY = enum.auto()
    SCATTERED_LINES = enum.auto()
    HIDDEN_FAULT = enum.auto()
    DROWNED = enum.auto()
    SLOW_IMPACTS = enum.auto()
    OTHER_IMPACTS = enum.auto()
    SHAFT_IMPACTS = enum.auto()
    IRREGULAR_IMPACTS = enum.auto()
    NARROW_BAND = enum.auto()
    FILTERED = enum.auto()
    FEW_TURNS = enum.auto()
    # Against a baseline.
    LIKE_BASELINE = enum.auto()
    LOUDER_BAND = enum.auto()
    LOUDER = enum.auto()
    QUIETER = enum.auto()
    RESHAPED = enum.auto()
    SHARPER = enum.auto()
    # Of a trained model.
    NETWORK_SAYS = enum.auto()
    NETWORK_WAVERS = enum.auto()
    NETWORK_OVERRULED = enum.auto()
    UNKNOWN_CLASS = enum.auto()
    NOTHING_FINER = enum.auto()
    OTHER_FAULT_SEEN = enum.auto()
    WITNESS_DISSENTS = enum.auto()
    UNCONFIRMED = enum.auto()
    UNFAMILIAR = enum.auto()
    UNLIKE_ITS_CLASS = enum.auto()
    # Notes, which decide nothing.
    NOTE = enum.auto()
    CHANNEL_LEFT_OUT = enum.auto()
    SPEED_UNCONFIRMED = enum.auto()
    SPEED_FOLLOWED = enum.auto()
    TACHOMETER_UNREAD = enum.auto()
    SIMULATED_MODEL = enum.auto()
    RUNS_FACTS = enum.auto()
    NO_OWN_BASELINE = enum.auto()
    BASELINE_IS_ITSELF = enum.auto()
    BASELINE_IS_FAULTY = enum.auto()


NO_SIGNAL = frozenset({Why.DEAD, Why.PLAIN_NOISE, Why.PLAIN_HUM})
"""A dead sensor or a stopped machine."""


class Reason(NamedTuple):
    why: Why
    details: dict[str, Any]
    """Numbers, names, None and other reasons only, so that a reason survives JSON. A `text` is a
    message about the input from `data/`, which `inspect` and `train` give in the same words."""


def because(why: Why, **details: Any) -> Reason:
    return Reason(why, details)
