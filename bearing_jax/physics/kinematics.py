"""Where a bearing's faults show, as multiples of shaft speed."""

import math
from typing import NamedTuple

FAULTS = ("inner", "outer", "ball")


class FaultOrders(NamedTuple):
    """Events per shaft revolution, with the outer race at rest."""

    bpfo: float
    """Balls passing a point of the outer race."""
    bpfi: float
    """Balls passing a point of the inner race."""
    bsf: float
    """Turns of a ball. Its fault strikes both races, so it shows at twice this."""
    ftf: float
    """Turns of the cage."""

    def strikes(self, fault: str) -> float:
        """How often one of `FAULTS` is struck."""
        return {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf}[fault]


def fault_orders(
    balls: int, ball_diameter: float, pitch_diameter: float, contact_angle_degrees: float = 0.0
) -> FaultOrders:
    """The orders of a bearing that rolls without slip. Both diameters are in one unit."""
    ratio = ball_diameter / pitch_diameter * math.cos(math.radians(contact_angle_degrees))
    cage = (1 - ratio) / 2
    return FaultOrders(
        bpfo=balls * cage,
        bpfi=balls * (1 - cage),
        bsf=pitch_diameter / ball_diameter * (1 - ratio**2) / 2,
        ftf=cage,
    )
