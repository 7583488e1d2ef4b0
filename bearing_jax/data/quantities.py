"""Sample rates, intervals and speeds, under the names and spellings that people give them."""

import math
import re
from typing import NamedTuple

from bearing_jax.data.names import normalise
from bearing_jax.errors import InputError


class Quantity(NamedTuple):
    """Its `names` are a pattern for the end of a normalised name; `units` scale to its own."""

    title: str
    names: str
    units: dict[str, float]
    usual: tuple[float, float]


SAMPLE_RATE = Quantity(
    "sample rate",
    r"(sampl(e|ing)?|scan|acquisition)_?(rate|freq(uency)?)|abtast(rate|frequenz)"
    r"|samples_per_second|(?<![a-z])(fs|sr|s_?rate|f_?samp|sfreq|odr)",
    {"hz": 1, "khz": 1e3, "mhz": 1e6, "s_s": 1, "ks_s": 1e3, "sps": 1, "ksps": 1e3}
    | {"sa_s": 1, "ksa_s": 1e3, "samples_s": 1, "samples_sec": 1, "samples_per_second": 1},
    (100, 1e7),
)
INTERVAL = Quantity(
    "sample interval",
    r"sampl(e|ing)_?(interval|period)|delta_?[xt]|time_?(step|increment)|(?<![a-z])dt"
    r"|(^|x_values_)increment",
    dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0)
    | dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3)
    | dict.fromkeys(["us", "μs", "usec", "micros", "microsecond", "microseconds"], 1e-6)
    | dict.fromkeys(["ns", "nanos", "nanosecond", "nanoseconds"], 1e-9),
    (1e-7, 1e-2),
)
SPEED = Quantity(
    "speed",
    # A bare "speed" could be in Hz, so it counts only with its unit.
    r"rpm|drehzahl|speed(?=_(in_)?(rpm|hz|1_min|r_min)$)|(shaft|rotation(al)?)_(rate|frequency)(?=_hz$)",
    {"rpm": 1, "1_min": 1, "r_min": 1, "u_min": 1, "min_1": 1, "hz": 60},
    (10, 1e5),
)

_LIMIT = re.compile(r"(^|_)(max(imum)?|min(imum)?|limit|alarm)(_|$)")
_VALUE = re.compile(r"([-+]?(?:\d[\d.,' ]*|[.,]\d+)(?:e[-+]?\d+)?)\s*(\D.*)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")


class Named(NamedTuple):
    """How a name such as `run1.fs_khz` gives a quantity: for `run1`, in thousands."""

    owner: str
    scale: float


def named(name: str, quantity: Quantity) -> Named | None:
    """None unless `name` is a name of `quantity`, and not of a limit on it."""
    units = "|".join(quantity.units)
    match = re.fullmatch(
        rf"(?P<owner>.*?)_?({quantity.names})(_?(in_)?(?P<unit>{units}))?", normalise(name)
    )
    if not match or _LIMIT.search(match["owner"]):
        return None
    return Named(match["owner"], quantity.units.get(match["unit"], 1))


def parse(text: str, quantity: Quantity, scale: float = 1, decimal: str | None = None) -> float:
    """A value such as `25,6 kHz` or `12,000`, in the quantity's own unit.

    `scale` applies where the text has no unit. `decimal` is the file's decimal mark, if known.
    """
    match = _VALUE.fullmatch(" ".join(text.lower().split()))
    unit = normalise(match[2] or "") if match else ""
    if not match or (unit and unit not in quantity.units):
        raise InputError(f"{text!r} is not a {quantity.title}. Write a plain number.")
    scale = quantity.units.get(unit, scale)
    readings = [number * scale for number in _readings(re.sub("[' ]", "", match[1]), decimal)]
    if len(readings) == 2:
        low, high = quantity.usual
        readings = [value for value in readings if low <= value <= high] or readings
    if len(readings) != 1 or not math.isfinite(readings[0]):
        options = " or ".join(f"{value:g}" for value in readings)
        cause = f"could be {options}" if len(readings) == 2 else "is not a number"
        raise InputError(f"the {quantity.title} {text!r} {cause}. Write it as 1234.5.")
    return readings[0]


def _readings(digits: str, decimal: str | None) -> list[float]:
    """What the digits could mean: in `1,797` the mark may be decimal or part thousands."""
    grouped = _GROUPED.fullmatch(digits)
    spellings = [re.sub("[.,](?=.*[.,])", "", digits).replace(",", ".")]
    if grouped and (grouped[2] or grouped[1] != decimal):
        whole = re.sub("[.,]", "", digits)
        spellings = [whole] if grouped[2] else [*spellings, whole]
    try:
        return [float(spelling) for spelling in spellings]
    except ValueError:
        return []


def roundest(value: float, tolerance: float) -> float:
    """The number with the fewest digits within a relative `tolerance`: 51200 for 51199.8."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 16))
    return next((near for near in candidates if abs(near - value) <= tolerance * value), value)
