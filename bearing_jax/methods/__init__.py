"""Transfer methods. Each is a `Method`: a name and pure functions."""

from bearing_jax.errors import InputError
from bearing_jax.methods.dbda import DBDA
from bearing_jax.methods.method import Batch, Method, Outputs
from bearing_jax.methods.source_only import SOURCE_ONLY

__all__ = ["METHODS", "Batch", "Method", "Outputs", "method_named"]

METHODS = {method.name: method for method in (SOURCE_ONLY, DBDA)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"config.method is {name!r}; choose one of {', '.join(METHODS)}.")
    return METHODS[name]
