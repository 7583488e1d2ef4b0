"""What a standard designation such as 6309 or NU 216 says of a bearing.

It fixes the kind, the bore and the series. The number and size of the rolling elements are each
maker's own, so they are not here.
"""

import enum
import re
from typing import NamedTuple


class Kind(enum.Enum):
    DEEP_GROOVE = "deep groove ball"
    ANGULAR_CONTACT = "angular contact ball"
    SELF_ALIGNING = "self-aligning ball"
    CYLINDRICAL = "cylindrical roller"
    SPHERICAL = "spherical roller"
    TAPERED = "tapered roller"


class Designation(NamedTuple):
    kind: Kind
    bore_mm: float
    diameter_series: int
    """How large the outer ring is for the bore. From thin to heavy: 8, 9, 0, 1, 2, 3, 4."""
    rows: int
    """Of rolling elements."""


class _Family(NamedTuple):
    kind: Kind
    rows: int
    letters: str
    series: str
    """A pattern for the digits before the bore's code. The last is the diameter series."""


_INSERTS = "U[CK](?:P[AH]?|F[ABCLS]?|T|C|HA)?|UEL|Y[AE][RTL]|S[AB]"
_FAMILIES = (
    _Family(Kind.DEEP_GROOVE, 1, "W?", "6[023489]|61[89]|16[01]|62[23]|630"),
    _Family(Kind.DEEP_GROOVE, 1, _INSERTS, "[23]"),
    _Family(Kind.DEEP_GROOVE, 2, "", "4[23]"),
    _Family(Kind.ANGULAR_CONTACT, 1, "B?", "7[023489]|71[89]"),
    _Family(Kind.ANGULAR_CONTACT, 1, "QJ", "[23]|10"),
    _Family(Kind.ANGULAR_CONTACT, 2, "", "[35][23]"),
    _Family(Kind.SELF_ALIGNING, 2, "", "[12][23]"),
    _Family(Kind.CYLINDRICAL, 1, "N(?:UP?|JG?|F|H|CF)?", "[234]|1[089]|2[0239]|30"),
    _Family(Kind.CYLINDRICAL, 2, "NNU?", "30|4[19]"),
    _Family(Kind.SPHERICAL, 2, "", "213|22[23]|23[01289]|24[0189]"),
    _Family(Kind.TAPERED, 1, "(?:HR)?", "30[23]|313|32[0239]|33[012]"),
)
# Any other letters may be a type of their own: HK 2210 is a needle bearing, and no 2210.
_PREAMBLE = (
    "SKF|FAG|INA|SCHAEFFLER|NSK|NTN|SNR|KOYO|JTEKT|NACHI|TIMKEN|FAFNIR|MRC|RHP|NKE|ZKL|ZVL|URB"
    "|ASAHI|FYH|HRB|ZWZ|LYC|NBC|KBC|BEARING|N?DE"
)
_BORE = r"(?:(?P<code>\d\d)|/(?P<millimetres>22|28|32|[5-9]\d\d|1\d{3}))(?!\d|[.,]\d)"
_MINIATURE = re.compile(r"W? ?6([0239])([3-9])(?!\d|[.,]\d)")
_SMALL_BORES_MM = {0: 10, 1: 12, 2: 15, 3: 17}
_MM_PER_CODE = 5


def read_designation(text: str) -> Designation | None:
    """None unless `text` is a standard one. A maker's name and suffixes such as 2RS/C3 may stay."""
    text = re.sub(rf"^(?:(?:{_PREAMBLE})[\s:_-]*)+", "", text.strip().upper())
    for kind, rows, letters, series in _FAMILIES:
        if match := re.match(rf"(?:{letters})[\s-]*(?P<series>{series}) ?{_BORE}", text):
            return Designation(kind, _bore_mm(match), int(match["series"][-1]), rows)
    if match := _MINIATURE.match(text):  # As in 608, whose last digit is the bore itself.
        return Designation(Kind.DEEP_GROOVE, float(match[2]), int(match[1]), 1)
    return None


def _bore_mm(match: re.Match[str]) -> float:
    if match["millimetres"]:
        return float(match["millimetres"])
    code = int(match["code"])
    return float(_SMALL_BORES_MM.get(code, _MM_PER_CODE * code))
