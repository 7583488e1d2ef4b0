"""Terms over the domains that a source batch is drawn from. A batch may lack some of them."""

from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.losses import gaussian
from bearing_jax.losses.features import centred
from bearing_jax.losses.pairs import pair_sums
from bearing_jax.losses.plain import covariance
from bearing_jax.methods.method import Batch
from bearing_jax.methods.terms import row_losses


def counted(num_domains: int | None) -> int:
    if num_domains is None:
        raise InputError("This method compares the source's domains. Give it `num_domains`.")
    return num_domains


def members_of(batch: Batch, config: Hyperparameters) -> jax.Array:
    """(domains, rows): 1 where a row is of a domain. A number past the last domain gives NaN."""
    return jnp.eye(counted(config.num_domains)).at[:, batch.domains].get(mode="fill")


def mean_by_domain(values: jax.Array, members: jax.Array) -> jax.Array:
    """Zero for a domain without rows."""
    return (members * values).sum(1) / jnp.maximum(members.sum(1), 1)


def risks(batch: Batch, config: Hyperparameters) -> tuple[jax.Array, jax.Array]:
    """Each domain's classification loss, and whether the batch has that domain."""
    members = members_of(batch, config)
    by_row = row_losses(batch.source.logits, batch.labels, config)
    return mean_by_domain(by_row, members), members.any(1)


def coral_between(features: jax.Array, members: jax.Array) -> jax.Array:
    """The mean of `losses.coral` over the pairs of domains that have two rows or more."""
    covariances = jax.vmap(covariance, (None, 0))(features, members)
    is_counted = members.sum(1) >= 2
    count = is_counted.sum()
    mean = covariances.sum(0, keepdims=True) / jnp.maximum(count, 1)
    # The mean squared distance between pairs is twice the sample variance.
    spread = jnp.square(covariances - mean).sum(where=is_counted[:, None, None])
    return 2 * spread / jnp.maximum(count - 1, 1) / (4 * features.shape[1] ** 2)


def mmd_between(features: jax.Array, members: jax.Array) -> jax.Array:
    """The mean of `losses.mmd` over the pairs of domains, at the whole batch's bandwidths."""
    count = members.any(1).sum(dtype=features.dtype)

    def term(distances: jax.Array, left: tuple, right: tuple, shared: tuple) -> jax.Array:
        # Two rows of one domain meet in count - 1 pairs, and rows of two domains in one.
        (left_domain, left_share), (right_domain, right_share), (scale, count) = left, right, shared
        meetings = jnp.where(left_domain == right_domain, count - 1, -1)
        return meetings * left_share * right_share * gaussian.default_kernel(distances, scale)

    rows = centred(features)
    tags = members.argmax(0), 1 / (members * members.sum(1, keepdims=True)).sum(0)
    total = pair_sums(term, rows, tags, (gaussian.scale_of(rows), count))
    return total / jnp.maximum(count * (count - 1) / 2, 1)


def weighted_mmd(source: jax.Array, members: jax.Array, target: jax.Array) -> jax.Array:
    """`losses.mmd` from one domain's source rows to the target, at the bandwidths of all rows."""

    def term(distances: jax.Array, left: jax.Array, right: jax.Array, scale: Any) -> jax.Array:
        return left * right * gaussian.default_kernel(distances, scale)

    rows = centred(jnp.concatenate([source, target]))
    shares = members / jnp.maximum(members.sum(), 1), jnp.full(len(target), -1 / len(target))
    total = pair_sums(term, rows, jnp.concatenate(shares), gaussian.scale_of(rows))
    return jnp.where(members.any(), total, 0)
