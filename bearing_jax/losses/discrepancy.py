"""Maximum mean discrepancy, alone and fused with CORAL."""

import functools
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from bearing_jax.losses import gaussian, plain
from bearing_jax.losses.covariance import coral
from bearing_jax.losses.features import as_features, centred, per_domain
from bearing_jax.losses.pairs import pair_sums


@functools.partial(jax.jit, static_argnames="unbiased")
def mmd(
    source: ArrayLike,
    target: ArrayLike,
    *,
    bandwidths: ArrayLike | Sequence[float] | None = None,
    unbiased: bool = False,
) -> jax.Array:
    """Squared maximum mean discrepancy: mean k(s, s') + mean k(t, t') - 2 mean k(s, t).

    The kernel k is the sum of exp(-|x - y|^2 / b) over the bandwidths b (Gretton et al. 2012).

    Args:
      source: (n, d) features.
      target: (m, d) features.
      bandwidths: one or several; they receive no gradient. By default 1/4, 1/2, 1, 2 and 4 times
        the mean squared distance between different rows of the pooled batch.
      unbiased: leave out each row's pair with itself. The default, biased estimate stays near
        6.2 / n for two samples of n rows from one distribution. The unbiased one is zero on
        average there, can be negative, and needs two rows on each side.

    >>> round(float(mmd(jnp.zeros((1, 1)), jnp.ones((1, 1)), bandwidths=1.0)), 4)  # 2 - 2/e
    1.2642
    """
    source, target = as_features(source, target)
    n, m = len(source), len(target)
    if unbiased and min(n, m) < 2:
        raise ValueError(f"The unbiased MMD needs two rows on each side, not {n} and {m}.")
    rows = centred(jnp.concatenate([source, target]))
    kernel: Callable[[jax.Array, jax.Array], jax.Array]
    if bandwidths is None:
        kernel, widths = gaussian.default_kernel, gaussian.scale_of(rows)
        kernels = len(plain.BANDWIDTH_FACTORS)
    else:
        kernel, widths = gaussian.kernel_sum, jnp.asarray(bandwidths, rows.dtype).reshape(-1)
        kernels = len(widths)
    weights = per_domain(source, target, 1 / n, -1 / m)
    if not unbiased:
        return pair_sums(functools.partial(_weighted, kernel), rows, (weights, weights), widths)
    within = per_domain(source, target, 1 / (n - 1), -1 / (m - 1))
    total = pair_sums(functools.partial(_weighted, kernel), rows, (weights, within), widths)
    return total - kernels * (1 / (n - 1) + 1 / (m - 1))


def _weighted(
    kernel: Callable[[jax.Array, jax.Array], jax.Array],
    distances: jax.Array,
    left: tuple[jax.Array, jax.Array],
    right: tuple[jax.Array, jax.Array],
    widths: jax.Array,
) -> jax.Array:
    (left_weight, _), (right_weight, right_within) = left, right
    same_domain = (left_weight > 0) == (right_weight > 0)
    weight = left_weight * jnp.where(same_domain, right_within, right_weight)
    return weight * kernel(distances, widths)


def mcfm(source: ArrayLike, target: ArrayLike) -> jax.Array:
    """The MMD-CORAL fusion metric, `mmd + coral` (AttenResNet18 paper, Eq. 7)."""
    return mmd(source, target) + coral(source, target)
