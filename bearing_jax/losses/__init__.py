"""Losses as free functions on arrays.

Read `plain` first: it has each alignment loss as its equation. The names here give the same values
and derivatives, of any order and in forward or reverse mode, in less time and memory.
"""

from bearing_jax.losses import plain
from bearing_jax.losses.balanced import conditional, dbda, marginal
from bearing_jax.losses.confusion import mcc
from bearing_jax.losses.covariance import coral
from bearing_jax.losses.discrepancy import mcfm, mmd
from bearing_jax.losses.joint import jmmd, lmmd
from bearing_jax.losses.plain import DbdaParts, gaussian_kernel
from bearing_jax.losses.softmax import i_softmax

__all__ = [
    "DbdaParts",
    "conditional",
    "coral",
    "dbda",
    "gaussian_kernel",
    "i_softmax",
    "jmmd",
    "lmmd",
    "marginal",
    "mcc",
    "mcfm",
    "mmd",
    "plain",
]
