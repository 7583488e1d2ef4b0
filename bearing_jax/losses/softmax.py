"""I-Softmax: cross-entropy with a margin."""

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike


def i_softmax(
    logits: ArrayLike, labels: ArrayLike, *, margin: float = 16.0, divisor: float = 3.0
) -> jax.Array:
    """Mean cross-entropy after lowering each labelled logit (AttenResNet18 paper, Eq. 15).

    The labelled logit z becomes z / divisor - margin if positive, else z * divisor - margin.
    Prediction uses the raw logits.

    Args:
      logits: (n, classes).
      labels: (n,) integers. A row labelled -1 adds zero, and one past the last class NaN.
      margin: the paper's k.
      divisor: the paper's m.

    >>> round(float(i_softmax(jnp.array([[48., 0.]]), jnp.array([0]))), 4)  # log 2
    0.6931
    """
    logits, labels = jnp.asarray(logits), jnp.asarray(labels)
    chex.assert_rank(logits, 2)
    chex.assert_shape(labels, logits.shape[:1])
    labelled = labels[:, None] == jnp.arange(logits.shape[1], dtype=labels.dtype)[None]
    lowered = jnp.where(logits > 0, logits / divisor, logits * divisor) - margin
    log_probabilities = jax.nn.log_softmax(jnp.where(labelled, lowered, logits))
    of_rows = -jnp.where(labelled, log_probabilities, 0).sum(1)
    return jnp.where(labels < logits.shape[1], of_rows, jnp.nan).mean()
