"""CORAL: the distance between two covariance matrices."""

from typing import Any

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses import plain
from bearing_jax.losses.derivatives import with_derivatives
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
    features = as_features(source, target)
    source, target = jax.lax.stop_gradient(features)
    (n, d), m = source.shape, len(target)
    rows = jnp.concatenate([centred(source), centred(target)])
    weighted = rows * per_domain(source, target, 1 / max(n - 1, 1), -1 / max(m - 1, 1))[:, None]
    difference = exact_matmul(transposed(rows), weighted)

    def gradient(_: Any, saved: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        weighted, difference = saved  # The difference is symmetric, so one product does.
        pooled = exact_matmul(weighted, difference / d**2)
        return pooled[:n], pooled[n:]

    return with_derivatives(
        jnp.square(difference).sum() / (4 * d**2),
        features,
        (weighted, difference),
        gradient=gradient,
        plain=lambda features, _: plain.coral(*features),
    )
