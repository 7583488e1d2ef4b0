"""Matrix products that accumulate in float32."""

import jax
import jax.numpy as jnp


def matmul(left: jax.Array, right: jax.Array) -> jax.Array:
    return jnp.matmul(left, right, preferred_element_type=jnp.float32)


def swapped(matrices: jax.Array) -> jax.Array:
    """A transposed copy. Folded into a bfloat16 product, it would make that 3x slower on a CPU."""
    return jax.lax.optimization_barrier(matrices.mT)
