"""The alignment losses as their equations, numbered as in the AttenResNet18 paper.

Features are (rows, d). These forms define the fast ones, and hold a difference for each pair of
rows, so they suit batches of a few hundred.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses.features import exact_matmul

BANDWIDTH_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)


class DbdaParts(NamedTuple):
    """The two terms of `dbda`, and the marginal one's share."""

    marginal: jax.Array
    conditional: jax.Array
    mu: jax.Array


def gaussian_kernel(x: jax.Array, y: jax.Array, bandwidths: jax.Array) -> jax.Array:
    """k(x_i, y_j), the sum of exp(-|x_i - y_j|^2 / b) over the bandwidths b, as a matrix."""

    def k(a: jax.Array, b: jax.Array) -> jax.Array:
        # As a sum of squares, JAX 0.10 would miscompile a vmapped Hessian of this on a CPU.
        return jnp.exp(-exact_matmul(a - b, a - b) / bandwidths).sum()

    return jax.vmap(jax.vmap(k, (None, 0)), (0, None))(x, y)


def mean_squared_distance(rows: jax.Array) -> jax.Array:
    """Between different rows, which is twice their total variance. It passes on no gradient."""
    return jnp.maximum(2 * jax.lax.stop_gradient(rows).var(0, ddof=1).sum(), 1e-30)


def default_bandwidths(source: jax.Array, target: jax.Array) -> jax.Array:
    scale = mean_squared_distance(jnp.concatenate([source, target]))
    return scale * jnp.array(BANDWIDTH_FACTORS, scale.dtype)


def mmd(source: jax.Array, target: jax.Array, bandwidths: jax.Array | None = None) -> jax.Array:
    """Squared maximum mean discrepancy: mean k(s, s') + mean k(t, t') - 2 mean k(s, t)."""
    widths = default_bandwidths(source, target) if bandwidths is None else bandwidths
    widths = jax.lax.stop_gradient(widths)
    return (
        gaussian_kernel(source, source, widths).mean()
        + gaussian_kernel(target, target, widths).mean()
        - 2 * gaussian_kernel(source, target, widths).mean()
    )


def covariance(rows: jax.Array, members: jax.Array | None = None) -> jax.Array:
    """The sample covariance of all rows, or of those where `members` is 1. One row has none."""
    weights = (jnp.ones_like(rows[:, 0]) if members is None else members)[:, None]
    count = weights.sum()
    spread = weights * (rows - (weights * rows).sum(0, keepdims=True) / jnp.maximum(count, 1))
    return exact_matmul(spread.T, spread) / jnp.maximum(count - 1, 1)


def coral(source: jax.Array, target: jax.Array) -> jax.Array:
    """|C_s - C_t|_F^2 / (4 d^2)."""
    return jnp.square(covariance(source) - covariance(target)).sum() / (4 * source.shape[1] ** 2)


def marginal(source: jax.Array, target: jax.Array) -> jax.Array:
    """The MMD-CORAL fusion metric (Eq. 7)."""
    return mmd(source, target) + coral(source, target)


def conditional(
    source: jax.Array,
    source_labels: jax.Array,
    target: jax.Array,
    target_labels: jax.Array,
    num_classes: int,
) -> jax.Array:
    """The sum over classes of |p_s phi_s - p_t phi_t|^2 + |p_s C_s - p_t C_t|_F^2 / (4 d^2).

    That is Eq. 4, where p is the class's share, phi its kernel mean and C its covariance.
    """
    rows = jnp.concatenate([source, target])
    kernel = gaussian_kernel(rows, rows, default_bandwidths(source, target))

    def of_class(s: jax.Array, t: jax.Array) -> jax.Array:
        weights = jnp.concatenate([s / len(s), -t / len(t)])
        means = (jnp.outer(weights, weights) * kernel).sum()
        gap = s.mean() * covariance(source, s) - t.mean() * covariance(target, t)
        spreads = jnp.square(gap).sum() / (4 * rows.shape[1] ** 2)
        return means + jnp.where((s.sum() >= 2) & (t.sum() >= 2), spreads, 0)

    in_source = jax.nn.one_hot(source_labels, num_classes, dtype=rows.dtype, axis=0)
    in_target = jax.nn.one_hot(target_labels, num_classes, dtype=rows.dtype, axis=0)
    return jax.vmap(of_class)(in_source, in_target).sum()


def balance(marginal: jax.Array, conditional: jax.Array) -> jax.Array:
    """DBDA's mu: the marginal term's share of both. It passes on no gradient."""
    # Rounding can leave either term just below zero.
    first, second = jnp.maximum(marginal, 0), jnp.maximum(conditional, 0)
    return jax.lax.stop_gradient(first / (first + second + 1e-8))


def dbda(
    source: jax.Array,
    source_labels: jax.Array,
    target: jax.Array,
    target_labels: jax.Array,
    num_classes: int,
    *,
    mu: ArrayLike | None = None,
) -> tuple[jax.Array, DbdaParts]:
    """Dynamic balanced distribution adaptation: mu marginal + (1 - mu) conditional (Eqs. 11-14)."""
    whole = marginal(source, target)
    by_class = conditional(source, source_labels, target, target_labels, num_classes)
    mu = balance(whole, by_class) if mu is None else jnp.asarray(mu, whole.dtype)
    return mu * whole + (1 - mu) * by_class, DbdaParts(whole, by_class, mu)
