"""Fault orders from what a user knows of a bearing."""

from bearing_jax.errors import InputError
from bearing_jax.physics.kinematics import FaultOrders, fault_orders

_ORDERS = {"6205": fault_orders(9, 0.3126, 1.537), "6203": fault_orders(8, 0.2656, 1.122)}


def resolve_orders(bearing: str | None, orders: str | None) -> FaultOrders | None:
    """The orders that `--orders` lists, else those of `--bearing`."""
    try:
        if orders:
            return FaultOrders(*map(float, orders.split(",")))
        if bearing and "," in bearing:
            balls, *sizes = bearing.split(",")
            return fault_orders(int(balls), *map(float, sizes))
        return _ORDERS[bearing] if bearing else None
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"Cannot read {orders or bearing!r}. Give --orders=BPFO,BPFI,BSF,FTF."
        ) from None
