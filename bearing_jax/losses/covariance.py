"""CORAL: the distance between two covariance matrices."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses.features import as_features, centred, exact_matmul, per_domain, transposed


@jax.jit
def coral(source: ArrayLike, target: ArrayLike) -> jax.Array:
    """|C_s - C_t|_F^2 / (4 d^2), with sample covariances (Sun and Saenko 2016).

    Args:
      source: (n, d) features. A single row has zero covariance.
      target: (m, d) features.

    >>> float(coral(jnp.array([[0., 0.], [2., 0.]]), jnp.array([[0., 0.], [0., 4.]])))
    4.25
    """
    source, target = as_features(source, target)
    rows = jnp.concatenate([centred(source), centred(target)])
    weights = per_domain(source, target, 1 / max(len(source) - 1, 1), -1 / max(len(target) - 1, 1))
    return _squared_norm(rows, weights[:, None]) / (4 * rows.shape[1] ** 2)


@jax.custom_vjp
def _squared_norm(rows: jax.Array, weights: jax.Array) -> jax.Array:
    """|sum_i w_i x_i x_i^T|_F^2. The matrix is symmetric, so its gradient is one product."""
    return _forward(rows, weights)[0]


def _forward(rows: jax.Array, weights: jax.Array) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
    weighted = weights * rows
    difference = exact_matmul(transposed(rows), weighted)
    return jnp.square(difference).sum(), (weighted, difference)


def _backward(saved: tuple[jax.Array, jax.Array], cotangent: jax.Array) -> tuple[jax.Array, None]:
    weighted, difference = saved
    return exact_matmul(weighted, 4 * cotangent * difference), None


_squared_norm.defvjp(_forward, _backward)
