"""Discrepancies that also read the network's class probabilities."""

from typing import Any

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses import gaussian, plain
from bearing_jax.losses.discrepancy import mmd
from bearing_jax.losses.features import as_features, centred
from bearing_jax.losses.pairs import pair_sums

_PROBABILITY_BANDWIDTH = 1.68


@jax.jit
def jmmd(
    source: ArrayLike,
    source_probabilities: ArrayLike,
    target: ArrayLike,
    target_probabilities: ArrayLike,
) -> jax.Array:
    """Joint MMD (Long et al. 2017): `mmd` under the product of two kernels.

    One is `mmd`'s own on the features, and the other exp(-|p - q|^2 / 1.68) on the probabilities.

    Args:
      source: (n, d) features.
      source_probabilities: (n, classes).
      target: (m, d) features.
      target_probabilities: (m, classes).

    >>> rows, classes = jnp.eye(2), jnp.eye(2)
    >>> bool(jmmd(rows, classes, rows, classes) < 1e-5 < jmmd(rows, classes, rows, 1 - classes))
    True
    """
    source, target = as_features(source, target)
    rows = centred(jnp.concatenate([source, target]))
    classes = jnp.concatenate(as_features(source_probabilities, target_probabilities))

    def one_kernel(bandwidth: jax.Array) -> jax.Array:
        # A product of Gaussians is one Gaussian on the rescaled columns, side by side.
        joint = jnp.hstack([rows * bandwidth**-0.5, classes * _PROBABILITY_BANDWIDTH**-0.5])
        return mmd(joint[: len(source)], joint[len(source) :], bandwidths=1.0)

    return jax.lax.map(one_kernel, plain.default_bandwidths(source, target)).sum()


@jax.jit
def lmmd(
    source: ArrayLike, source_labels: ArrayLike, target: ArrayLike, target_probabilities: ArrayLike
) -> jax.Array:
    """Local MMD (Zhu et al. 2020): the mean over classes of `mmd` between their weighted members.

    A class counts if it has a source row and is some target row's most probable. A target row
    belongs to it in proportion to its probability, which receives no gradient.

    Args:
      source: (n, d) features.
      source_labels: (n,) integers.
      target: (m, d) features.
      target_probabilities: (m, classes).

    >>> rows, labels = jnp.eye(2), jnp.arange(2)
    >>> bool(lmmd(rows, labels, rows, jnp.eye(2)) < 1e-5 < lmmd(rows, 1 - labels, rows, jnp.eye(2)))
    True
    """
    source, target = as_features(source, target)
    soft = jax.lax.stop_gradient(jnp.asarray(target_probabilities, source.dtype))
    hard = jax.nn.one_hot(jnp.asarray(source_labels), soft.shape[1], dtype=source.dtype)
    chex.assert_shape([hard, soft], [(len(source), None), (len(target), None)])
    shared = hard.any(0) & jax.nn.one_hot(soft.argmax(1), soft.shape[1]).any(0)
    first, second = (each / jnp.maximum(each.sum(0, keepdims=True), 1e-30) for each in (hard, soft))
    weights = jnp.where(shared[None], jnp.concatenate([first, -second]), 0)
    rows = centred(jnp.concatenate([source, target]))
    total = pair_sums(_by_class, rows, tuple(weights.T), gaussian.scale_of(rows))
    return total / jnp.maximum(shared.sum(dtype=total.dtype), 1)


def _by_class(distances: jax.Array, left: Any, right: Any, bandwidth: jax.Array) -> jax.Array:
    weight = sum(a * b for a, b in zip(left, right, strict=True))
    return weight * gaussian.default_kernel(distances, bandwidth)
