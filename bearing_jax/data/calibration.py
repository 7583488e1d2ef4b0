"""A channel's unit and sensitivity: from the user where given, else from its file."""

import contextlib
import re
from typing import NamedTuple

from bearing_jax.data.entry import Hints
from bearing_jax.data.names import normalise
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.errors import InputError
from bearing_jax.physics.units import is_voltage, read_sensitivity, standard_unit

_SENSITIVITY = re.compile(
    r"(?:(?P<owner>.*?)_)??(?:sensor_)?sensitivity(?:_(?:in_)?(?P<volts>m?v)_(?:per_)?(?P<per>.+))?"
)


class Units(NamedTuple):
    unit: str | None
    sensitivity: str | None
    """Only of a signal in volts."""
    notes: tuple[str, ...]


def find_units(contents: Contents, channel: Series, hints: Hints) -> Units:
    """Neither is ever guessed: a sensitivity alone does not make a WAV's full scale a volt."""
    stated = standard_unit(channel.unit)
    unit, notes = hints.unit or stated, []
    if stated and unit != stated:
        notes.append(f"the file says {stated}, but the given unit of {unit} is used")
    if not is_voltage(unit):
        if hints.sensitivity:
            cause = f"the signal is in {unit}" if unit else "the unit is unknown; give --unit=V"
            notes.append(f"the sensitivity is not used, since {cause}")
        return Units(unit, None, tuple(notes))
    sensitivity = hints.sensitivity or _stated_sensitivity(contents, channel)
    if hints.unit and not sensitivity:
        notes.append("volts give no severity without --sensitivity, such as 100mV/g")
    return Units(unit, sensitivity, tuple(notes))


def sensitivity_under(name: str, value: object) -> tuple[str, str] | None:
    """For a setting or a column that states one: whose it is, and its text with its unit."""
    if not (match := _SENSITIVITY.fullmatch(normalise(name))):
        return None
    has_unit = "/" in str(value) or not match["volts"]
    return match["owner"] or "", str(value) + (
        "" if has_unit else f"{match['volts']}/{match['per']}"
    )


def _stated_sensitivity(contents: Contents, channel: Series) -> str | None:
    """The one named most closely for `channel`. Another channel's, or one of several, is none."""
    names = [f"{normalise(name)}_" for name in (channel.name, channel.path)]
    found = []
    for owner, text in filter(None, (sensitivity_under(*fact) for fact in contents.facts)):
        if not owner or any(name.startswith(f"{owner}_") for name in names):
            found.append((len(owner), text))
    nearest = max((closeness for closeness, _ in found), default=0)
    with contextlib.suppress(InputError):
        texts = {read_sensitivity(text) for closeness, text in found if closeness == nearest}
        return texts.pop() if len(texts) == 1 else None
    return None
