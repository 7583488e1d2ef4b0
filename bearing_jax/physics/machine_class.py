"""The limits of RMS velocity by which a machine's vibration is graded."""

import re
from typing import NamedTuple

from bearing_jax.errors import InputError
from bearing_jax.physics.number_lists import as_text, numbers_in


class MachineClass(NamedTuple):
    name: str
    limits: tuple[float, float, float]
    """In mm/s: between the zones A and B, B and C, and C and D."""


MACHINE_CLASSES = {
    "1-rigid": (2.3, 4.5, 7.1),
    "1-flexible": (3.5, 7.1, 11.0),
    "2-rigid": (1.4, 2.8, 4.5),
    "2-flexible": (2.3, 4.5, 7.1),
}
"""ISO 20816-3's groups, 1 above 300 kW and 2 from 15 to 300 kW, on each kind of support."""


def read_machine_class(value: object) -> MachineClass:
    """From one of `MACHINE_CLASSES`, or three limits."""
    if isinstance(value, MachineClass):
        return value
    text = as_text(value)
    name = "-".join(re.findall(r"\d+|[a-z]+", text.lower())).removeprefix("group-")
    if name in MACHINE_CLASSES:
        return MachineClass(name, MACHINE_CLASSES[name])
    match numbers_in(text):
        case [first, second, third] if 0 < first < second < third:
            return MachineClass(f"{first:g},{second:g},{third:g}", (first, second, third))
    raise InputError(
        f"{text!r} is not a machine class. Give one of {', '.join(MACHINE_CLASSES)}, "
        "or three rising limits in mm/s, such as 1.4,2.8,4.5."
    )
