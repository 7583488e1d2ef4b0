"""Gaussian kernels on squared distances."""

import jax
import jax.numpy as jnp

from bearing_jax.losses.plain import BANDWIDTH_FACTORS


def default_kernel(distances: jax.Array, scale: jax.Array) -> jax.Array:
    """`kernel_sum` at the default bandwidths, where each kernel is the square of the next wider."""
    widest = jnp.exp(distances * (-1 / max(BANDWIDTH_FACTORS) / scale))
    # The minimum changes nothing, but stops XLA from turning each square back into an exponential.
    total = kernel = jnp.minimum(widest, 2)
    for _ in BANDWIDTH_FACTORS[1:]:
        kernel = jnp.square(kernel)
        total += kernel
    return total


def kernel_sum(distances: jax.Array, bandwidths: jax.Array) -> jax.Array:
    """The sum of exp(-D / b) over any bandwidths b."""
    return jax.vmap(lambda bandwidth: jnp.exp(-distances / bandwidth))(bandwidths).sum(0)


def scale_of(centred_rows: jax.Array) -> jax.Array:
    """`plain.mean_squared_distance` in one pass, for rows whose mean is zero."""
    squares = jnp.square(jax.lax.stop_gradient(centred_rows)).sum()
    return jnp.maximum(2 * squares / (len(centred_rows) - 1), 1e-30)
