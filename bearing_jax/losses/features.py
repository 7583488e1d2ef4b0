"""What every loss does to its two batches of features."""

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike


def as_features(source: ArrayLike, target: ArrayLike) -> tuple[jax.Array, jax.Array]:
    """Checks for shapes (n, d) and (m, d), and widens both to at least float32."""
    source, target = jnp.asarray(source), jnp.asarray(target)
    chex.assert_rank([source, target], 2)
    chex.assert_equal_shape_suffix([source, target], 1)
    dtype = jnp.float64 if jnp.float64 in (source.dtype, target.dtype) else jnp.float32
    return source.astype(dtype), target.astype(dtype)


def centred(rows: jax.Array) -> jax.Array:
    """Removes the mean row, so that a common offset cannot cancel in a later product.

    The mean carries no gradient: a loss that ignores offsets has none along it.
    """
    return rows - jax.lax.stop_gradient(rows.mean(0, keepdims=True))


def per_domain(source: jax.Array, target: jax.Array, first: float, second: float) -> jax.Array:
    """One value for each row of the pooled batch: `first` for the source's, then `second`."""
    is_source = jnp.arange(len(source) + len(target)) < len(source)
    return jnp.where(is_source, first, second).astype(source.dtype)


def exact_matmul(left: jax.Array, right: jax.Array) -> jax.Array:
    """A product at the operands' own precision; a GPU would otherwise round them to 10 bits."""
    return jnp.matmul(left, right, precision="highest")


def transposed(matrix: jax.Array) -> jax.Array:
    """A transposed copy. Folded into a product, the transpose would halve its speed on a CPU."""
    return jax.lax.optimization_barrier(matrix.T)
