"""Control over what XLA writes to memory, in which order, and in which type."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.layout import Layout, with_layout_constraint

from bearing_jax.barrier import barrier
from bearing_jax.errors import InputError


def in_chunks(function: Callable[..., Any], limit: int, *arrays: jax.Array) -> Any:
    """Applies `function` to at most `limit` rows of the arrays at a time, and joins its results.

    What it computes on the way then stays in cache.
    """
    rows = len(arrays[0])
    if rows <= limit:
        return function(*arrays)
    limit = max(limit, 1)
    # An even division spares compiling the function again for the remainder.
    size = next((size for size in range(limit, limit // 2, -1) if rows % size == 0), limit)
    whole = rows - rows % size
    chunks = [array[:whole].reshape(-1, size, *array.shape[1:]) for array in arrays]
    results = jax.lax.map(lambda chunk: function(*chunk), chunks)
    results = jax.tree.map(lambda result: result.reshape(-1, *result.shape[2:]), results)
    if whole == rows:
        return results
    rest = function(*(array[whole:] for array in arrays))
    return jax.tree.map(lambda *parts: jnp.concatenate(parts), results, rest)


def pack(x: jax.Array, precision: str) -> jax.Array:
    """An operand for `matmul`: float32 as it is, or bfloat16 as its bits in a uint16.

    XLA's CPU back end converts to bfloat16 more slowly than it takes an exponential, and widens
    it again even to move it. It leaves integers alone.
    """
    x = x.astype(jnp.float32)
    return x if precision == "float32" else _bfloat16_bits(x)


@jax.custom_jvp
def _bfloat16_bits(x: jax.Array) -> jax.Array:
    return ((x.view(jnp.uint32) + np.uint32(0x8000)) >> 16).astype(jnp.uint16)


@_bfloat16_bits.defjvp
def _refuse_derivative(primals: Any, tangents: Any) -> Any:
    """JAX would take the derivative of bits to be zero."""
    raise InputError(
        "The CPU's bfloat16 kernels have a gradient and no further derivative. To differentiate "
        "through a step, give make_trainer mode=models.Mode(), the plain forms."
    )


def as_float(packed: jax.Array) -> jax.Array:
    return packed.view(jnp.bfloat16) if packed.dtype == jnp.uint16 else packed


def matmul(left: jax.Array, right: jax.Array, *, transpose_right: bool = False) -> jax.Array:
    """The float32 product of packed operands.

    The CPU's bfloat16 kernels take no transposed left operand, so none may be folded in.
    """
    left, right = (_row_major(as_float(x)) for x in (left, right))
    *batch, rows, columns = range(left.ndim)
    axes = ([columns], [columns if transpose_right else rows]), (batch, batch)
    return _row_major(jax.lax.dot_general(left, right, axes, preferred_element_type=jnp.float32))


def swapped(matrices: jax.Array) -> jax.Array:
    """A transposed copy, as an operand for `matmul`."""
    *batch, rows, columns = matrices.shape
    if matrices.dtype != jnp.uint16 or columns % 2:
        return barrier(_row_major(barrier(matrices).mT))
    # A transpose moves one element at a time, so let each element carry two columns.
    low, high = (half.astype(jnp.uint32) for half in jnp.split(barrier(matrices), 2, axis=-1))
    pairs = swapped(low | (high << 16))[..., None, :, :]
    shifts = np.array([0, 16], np.uint32).reshape((1,) * len(batch) + (2, 1, 1))
    halves = (pairs >> shifts).astype(jnp.uint16).view(jnp.bfloat16)
    return barrier(halves).reshape(*batch, columns, rows)


def _row_major(x: jax.Array) -> jax.Array:
    return with_layout_constraint(x, Layout(tuple(range(x.ndim))))
