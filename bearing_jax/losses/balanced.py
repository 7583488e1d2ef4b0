"""Dynamic balanced distribution adaptation (AttenResNet18 paper, Eqs. 4 and 11 to 14).

Both terms, MMD and CORAL alike, are sums over pairs of rows of a function of their distance. So one
distance matrix serves the marginal term and every class, and shapes never depend on the labels.
"""

import functools
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses import gaussian
from bearing_jax.losses.discrepancy import mcfm
from bearing_jax.losses.features import as_features, centred, exact_matmul, per_domain
from bearing_jax.losses.pairs import pair_sums


class DbdaParts(NamedTuple):
    marginal: jax.Array
    conditional: jax.Array
    mu: jax.Array


@functools.partial(jax.jit, static_argnames="num_classes")
def dbda(
    source: ArrayLike,
    source_labels: ArrayLike,
    target: ArrayLike,
    target_labels: ArrayLike,
    num_classes: int,
    *,
    mu: ArrayLike | None = None,
) -> tuple[jax.Array, DbdaParts]:
    """(1 - mu) `conditional` + mu `marginal`, and those three parts.

    Args:
      source: (n, d) features.
      source_labels: (n,) integers. A row labelled outside 0..num_classes-1 joins no class.
      target: (m, d) features.
      target_labels: (m,) integers; in training, the network's own predictions.
      num_classes: a Python integer. A batch may lack any of the classes.
      mu: a fixed weight. By default marginal / (marginal + conditional), with no gradient.

    >>> rows, labels = jnp.eye(4), jnp.array([0, 0, 1, 1])
    >>> loss, parts = dbda(rows, labels, rows, 1 - labels, 2)  # The same rows, names swapped.
    >>> bool(parts.mu < 1e-4), bool(jnp.isclose(loss, parts.conditional))
    (True, True)
    """
    source, target = as_features(source, target)
    source_labels, target_labels = jnp.asarray(source_labels), jnp.asarray(target_labels)
    chex.assert_shape([source_labels, target_labels], [source.shape[:1], target.shape[:1]])
    rows = centred(jnp.concatenate([source, target]))
    labels = jnp.concatenate([source_labels, target_labels]).astype(jnp.int32)
    weights = per_domain(source, target, 1 / len(source), -1 / len(target))
    tags = (
        _tag(rows, weights, jnp.zeros_like(labels), 1),
        _tag(rows, weights, labels, num_classes),
    )
    whole, by_class = pair_sums(_terms, rows, tags, gaussian.pooled_bandwidth(rows))
    if mu is None:
        # Rounding can leave either term just below zero.
        first, second = jax.lax.stop_gradient((jnp.maximum(whole, 0), jnp.maximum(by_class, 0)))
        mu = first / (first + second + 1e-8)
    mu = jnp.asarray(mu, rows.dtype)
    return (1 - mu) * by_class + mu * whole, DbdaParts(whole, by_class, mu)


def marginal(source: ArrayLike, target: ArrayLike) -> jax.Array:
    """DBDA's marginal term: `mcfm` of the two whole batches."""
    return mcfm(source, target)


def conditional(
    source: ArrayLike,
    source_labels: ArrayLike,
    target: ArrayLike,
    target_labels: ArrayLike,
    num_classes: int,
) -> jax.Array:
    """The sum over classes of |p_s phi_s - p_t phi_t|^2 + |p_s C_s - p_t C_t|_F^2 / (4 d^2).

    Here p is the class's share of its batch, phi its kernel mean at `mmd`'s default bandwidths for
    the pooled batch, and C its covariance. The covariance part counts only where both sides have
    two members. The arguments are those of `dbda`.
    """
    return dbda(source, source_labels, target, target_labels, num_classes)[1].conditional


class _Tags(NamedTuple):
    """What a pair needs to know of each row. A group is one class in one domain."""

    label: jax.Array
    mean_weight: jax.Array
    covariance_weight: jax.Array
    own: jax.Array
    """Squared distance to the mean of the row's group."""
    other: jax.Array
    """The same to its class's mean in the other domain, less half of that between the means."""


def _tag(rows: jax.Array, weights: jax.Array, labels: jax.Array, num_classes: int) -> _Tags:
    # No gradient is lost: a sum of squares about a mean is stationary in that mean.
    rows = jax.lax.stop_gradient(rows)
    in_class = (labels >= 0) & (labels < num_classes)
    group = 2 * jnp.clip(labels, 0, num_classes - 1) + (weights < 0).astype(labels.dtype)
    members = (jnp.arange(2 * num_classes)[:, None] == group[None]) & in_class[None]
    counts = members.sum(1).astype(rows.dtype)
    means = exact_matmul(members.astype(rows.dtype), rows) / jnp.maximum(counts, 1)[:, None]
    count, has_spread = counts[group], jnp.minimum(counts[group], counts[group ^ 1]) >= 2
    gaps = jnp.square(means[0::2] - means[1::2]).sum(1)
    weights = jnp.where(in_class, weights, 0)
    return _Tags(
        label=labels,
        mean_weight=weights,
        covariance_weight=jnp.where(has_spread, weights * count / jnp.maximum(count - 1, 1), 0)
        / (2 * rows.shape[1]),
        own=jnp.square(rows - means[group]).sum(1),
        other=jnp.square(rows - means[group ^ 1]).sum(1) - gaps[group // 2] / 2,
    )


def _terms(
    distances: jax.Array, left: tuple[_Tags, _Tags], right: tuple[_Tags, _Tags], width: jax.Array
) -> tuple[jax.Array, jax.Array]:
    kernel = gaussian.ladder(distances, width)
    same_domain = (left[0].mean_weight > 0) == (right[0].mean_weight > 0)

    def fused(a: _Tags, b: _Tags) -> jax.Array:
        # The inner product of two rows of one class, each centred in its own group.
        inner = (jnp.where(same_domain, a.own + b.own, a.other + b.other) - distances) / 2
        spread = (a.covariance_weight * inner) * (b.covariance_weight * inner)
        return a.mean_weight * b.mean_weight * kernel + spread

    same_class = left[1].label == right[1].label
    return fused(left[0], right[0]), jnp.where(same_class, fused(left[1], right[1]), 0)
