"""Fault orders from what a user knows of a bearing: its designation, geometry or orders."""

import math
import re
from collections.abc import Iterable

from bearing_jax.errors import InputError
from bearing_jax.physics.kinematics import FaultOrders, fault_orders

BEARINGS = {
    # The drive and fan ends of the CWRU rig (SKF). Both reproduce its published orders.
    "6205": fault_orders(9, 0.3126, 1.537),
    "6203": fault_orders(8, 0.2656, 1.122),
    # The XJTU-SY rig (LDK) and the IMS rig (Rexnord), as several public analyses quote them.
    "UER204": fault_orders(8, 7.92, 34.55),
    "ZA-2115": fault_orders(16, 0.331, 2.815, 15.17),
    # The BJTU-RAO gearbox, second-hand; its geometry is not published.
    "32305": FaultOrders(5.111, 7.889, 2.203, 0.393),
}
"""One maker's design of each. Another's may have a ball more or fewer."""

_GEOMETRY = "--bearing=BALLS,BALL_DIAMETER,PITCH_DIAMETER[,CONTACT_ANGLE]"
_ORDERS = "--orders=BPFO,BPFI,BSF,FTF"


class UnknownBearingError(InputError):
    """A designation that the table lacks."""


def resolve_orders(
    bearing: str | int | Iterable[float] | None, orders: str | Iterable[float] | None
) -> FaultOrders | None:
    """The `orders` listed, else those of `bearing`: a designation or a geometry."""
    if listed := _as_text(orders):
        return _from_orders(listed)
    if not (text := _as_text(bearing)):
        return None
    numbers = _numbers(text)
    return _from_geometry(text, numbers) if len(numbers) > 1 else _from_designation(text)


def _as_text(value: object) -> str:
    """A script's `6205` or `(9, 7.94, 39.04)` as a flag would spell it."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ";".join(map(str, value))
    return "" if value is None else str(value).strip()


def _numbers(text: str) -> list[float]:
    """Empty unless `text` lists only numbers. Between semicolons or spaces, commas are decimal."""
    text = text.strip("()[] ")
    commas_separate = ";" not in text and (", " in text or " " not in text)
    parts = re.split(r"[,\s]+" if commas_separate else r"[;\s]+", text)
    try:
        numbers = [float(part.replace(",", ".")) for part in parts if part]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _from_designation(text: str) -> FaultOrders:
    # Seals, clearance and the maker's name, as in SKF 6205-2RS, leave the geometry as it is.
    for designation, orders in BEARINGS.items():
        spelled = designation.replace("-", "[- ]?")
        if re.search(rf"(?<!\d){spelled}(?!\d)", text, re.IGNORECASE):
            return orders
    raise UnknownBearingError(
        f"The bearing {text!r} is not in the table ({', '.join(BEARINGS)}). "
        f"Give {_GEOMETRY} or {_ORDERS} from its maker's data sheet."
    )


def _from_geometry(text: str, numbers: list[float]) -> FaultOrders:
    if len(numbers) in (3, 4):
        balls, ball, pitch, angle = (*numbers, 0.0)[:4]
        if balls.is_integer() and balls >= 3 and 0 < ball < pitch and 0 <= angle <= 90:
            if balls * ball > math.pi * pitch:
                raise InputError(
                    f"In the bearing {text!r}, {balls:g} balls of {ball:g} do not fit on a circle "
                    f"of {pitch:g}. Give {_GEOMETRY}, with both diameters in one unit."
                )
            return fault_orders(int(balls), ball, pitch, angle)
    raise InputError(
        f"{text!r} is not a bearing's geometry. Give {_GEOMETRY}, such as 9,7.94,39.04, "
        "with the angle in degrees."
    )


def _from_orders(text: str) -> FaultOrders:
    numbers = _numbers(text)
    if len(numbers) != 4 or min(numbers) <= 0:
        raise InputError(f"{text!r} is not four positive numbers. Give {_ORDERS}.")
    orders = FaultOrders(*numbers)
    if orders.ftf >= 1 or orders.bpfo > orders.bpfi:
        raise InputError(
            f"No bearing has the orders {text!r}: BPFO is below BPFI, and FTF is below 1. "
            f"Give {_ORDERS} in that order, as multiples of shaft speed and not in Hz."
        )
    # The races fix the ratio of ball to pitch diameter, which bounds how fast a ball turns.
    ratio = (orders.bpfi - orders.bpfo) / (orders.bpfi + orders.bpfo)
    if 2 * ratio * orders.bsf > 1.5 * (1 - ratio**2):
        raise InputError(
            f"In the orders {text!r}, BSF is too high for the races. Many data sheets list twice "
            f"the ball's spin: if yours does, give {orders.bsf / 2:g} in {_ORDERS}."
        )
    return orders
