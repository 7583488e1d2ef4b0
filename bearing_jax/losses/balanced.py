"""The fast form of `plain.dbda`.

Both terms, MMD and CORAL alike, are sums over pairs of rows of a function of their distance. So one
distance matrix serves the marginal term and every class, and shapes never depend on the labels.
"""

import functools
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses import gaussian, plain
from bearing_jax.losses.derivatives import with_derivatives
from bearing_jax.losses.discrepancy import mcfm
from bearing_jax.losses.features import as_features, centred, exact_matmul, per_domain
from bearing_jax.losses.pairs import pair_gradient, pair_sums
from bearing_jax.losses.plain import DbdaParts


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
    n, pooled = len(source), jnp.concatenate([source, target])
    rows = centred(jax.lax.stop_gradient(pooled))
    labels = jnp.concatenate([source_labels, target_labels]).astype(jnp.int32)
    weights = per_domain(source, target, 1 / n, -1 / len(target))
    tags = _tag(rows, weights, jnp.zeros_like(labels), 1), _tag(rows, weights, labels, num_classes)
    scale = gaussian.scale_of(rows)
    whole, by_class = pair_sums(_terms, rows, tags, scale)

    def plain_mixture(variables: Any, saved: Any) -> jax.Array:
        (x, share), labels = variables, saved.labels
        return plain.dbda(x[:n], labels[:n], x[n:], labels[n:], num_classes, mu=share)[0]

    def mixture(share: jax.Array) -> jax.Array:
        return with_derivatives(
            share * whole + (1 - share) * by_class,
            (pooled, share),
            _Saved(rows, labels, tags, scale, whole - by_class),
            gradient=_gradient,
            plain=plain_mixture,
        )

    mu = plain.balance(whole, by_class) if mu is None else jnp.asarray(mu, rows.dtype)
    return mixture(mu), DbdaParts(mixture(jnp.ones_like(mu)), mixture(jnp.zeros_like(mu)), mu)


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
    """The gradient may hold these still: a sum of squares about a mean is stationary in it."""
    in_class = (labels >= 0) & (labels < num_classes)
    label, domain = jnp.clip(labels, 0, num_classes - 1), (weights < 0).astype(labels.dtype)
    group, opposite = 2 * label + domain, 2 * label + 1 - domain
    members = (jnp.arange(2 * num_classes)[:, None] == group[None]) & in_class[None]
    counts = members.sum(1).astype(rows.dtype)
    means = exact_matmul(members.astype(rows.dtype), rows) / jnp.maximum(counts, 1)[:, None]
    between_means = jnp.square(means[0::2] - means[1::2]).sum(1)
    count, has_spread = counts[group], jnp.minimum(counts[group], counts[opposite]) >= 2
    weights = jnp.where(in_class, weights, 0)
    unbiased = weights * count / jnp.maximum(count - 1, 1)
    return _Tags(
        label=labels,
        mean_weight=weights,
        covariance_weight=jnp.where(has_spread, unbiased, 0) / (2 * rows.shape[1]),
        own=jnp.square(rows - means[group]).sum(1),
        other=jnp.square(rows - means[opposite]).sum(1) - between_means[label] / 2,
    )


def _terms(
    distances: jax.Array, left: tuple[_Tags, _Tags], right: tuple[_Tags, _Tags], scale: jax.Array
) -> tuple[jax.Array, jax.Array]:
    kernel = gaussian.default_kernel(distances, scale)
    same_domain = (left[0].mean_weight > 0) == (right[0].mean_weight > 0)

    def fused(a: _Tags, b: _Tags) -> jax.Array:
        # The inner product of two rows of one class, each centred in its own group.
        inner = (jnp.where(same_domain, a.own + b.own, a.other + b.other) - distances) / 2
        spread = (a.covariance_weight * inner) * (b.covariance_weight * inner)
        return a.mean_weight * b.mean_weight * kernel + spread

    same_class = left[1].label == right[1].label
    return fused(left[0], right[0]), jnp.where(same_class, fused(left[1], right[1]), 0)


class _Saved(NamedTuple):
    rows: jax.Array
    labels: jax.Array
    tags: tuple[_Tags, _Tags]
    scale: jax.Array
    marginal_less_conditional: jax.Array


def _gradient(variables: tuple[jax.Array, jax.Array], saved: _Saved) -> tuple[jax.Array, jax.Array]:
    """With respect to the rows and to mu. One pass over the pairs serves both terms."""
    _, mu = variables

    def mixed(*block: Any) -> jax.Array:
        whole, by_class = _terms(*block)
        return mu * whole + (1 - mu) * by_class

    of_rows = pair_gradient(mixed, saved.rows, saved.tags, saved.scale)
    return of_rows, saved.marginal_less_conditional
