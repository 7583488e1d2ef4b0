"""Sample rates, intervals and speeds, under the names and spellings that people give them."""

import math
import re
import unicodedata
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
_VALUE = re.compile(
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:e[-+]?\d+)?) ?"
    r"(?P<unit>[(\[]?[^\W\d_][\w/ ^-]*\.?[)\]]?|/ ?min)?"
)
_PLAIN = re.compile(r"[-+]?(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,' ])\d{3}(\1\d{3})*(?P<end>(?!\1)[.,]\d+)?")
_RANGE = re.compile(r"(.*?[\da-z]) ?(?:\.{2,3}|[-~\u2013\u2014]|to) ?(\d.*)")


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
    digits, unit = _digits_and_unit(text)
    if not digits or (unit and unit not in quantity.units):
        raise InputError(f"{text!r} is not a {quantity.title}. Write a plain number.")
    scale = quantity.units.get(unit, scale)
    readings = [number * scale for number in _readings(digits, decimal)]
    if len(readings) == 2:
        low, high = quantity.usual
        readings = [value for value in readings if low <= value <= high] or readings
    if len(readings) != 1 or not math.isfinite(readings[0]):
        options = " or ".join(f"{value:g}" for value in readings)
        cause = f"could be {options}" if len(readings) == 2 else "is not a number"
        raise InputError(f"the {quantity.title} {text!r} {cause}. Write it as 1234.5.")
    return readings[0]


def parse_range(
    text: str, quantity: Quantity, scale: float = 1, decimal: str | None = None
) -> tuple[float, float] | None:
    """The ends of `900..1800` or `15-30 Hz`. None if `text` is no range."""
    match = None if _digits_and_unit(text)[0] else _RANGE.fullmatch(_folded(text))
    if not match:
        return None
    scale = quantity.units.get(_digits_and_unit(match[2])[1], scale)
    low, high = (parse(end, quantity, scale, decimal) for end in match.groups())
    return low, high


def ungrouped(text: str) -> str:
    """`1 250,75` as `1250,75`. Any other text stays, as does `1,250`, whose mark may be decimal."""
    digits = _folded(text)
    grouped = not _PLAIN.fullmatch(digits) and _GROUPED.fullmatch(digits)
    return digits.replace(grouped["mark"], "") if grouped else text


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'")
    return " ".join(text.replace("\N{MINUS SIGN}", "-").split())


def _digits_and_unit(text: str) -> tuple[str, str]:
    """Both are empty unless `text` is one figure, perhaps with a unit."""
    # The 1 of `1500 1/min` is no digit of the figure.
    match = _VALUE.fullmatch(_folded(text).replace(" 1/min", " /min"))
    if not match or ".." in match["digits"] or re.search(r"\d\d", match["unit"] or ""):
        return "", ""
    return match["digits"], normalise(re.sub("^/", "1/", match["unit"] or ""))


def _readings(digits: str, decimal: str | None) -> list[float]:
    """What the digits could mean: in `1,797` the mark may be decimal or part thousands."""
    spellings = [digits] if _PLAIN.fullmatch(digits) else []
    if (grouped := _GROUPED.fullmatch(digits)) and not (spellings and grouped["mark"] == decimal):
        spellings.append(digits.replace(grouped["mark"], ""))
    return [float(spelling.replace(",", ".")) for spelling in spellings]


def roundest(value: float, tolerance: float) -> float:
    """The number with the fewest digits within a relative `tolerance`: 51200 for 51199.8."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 16))
    return next((near for near in candidates if abs(near - value) <= tolerance * value), value)
