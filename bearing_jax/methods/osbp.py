"""Open-set adaptation by backpropagation (Saito et al. 2018), for a target with unknown classes.

The head learns to give each target window the probability `boundary` of being unknown, and the
features learn to leave that boundary, to either side. A softmax ignores a common offset, so the
unknown class's logit is fixed at zero and the network needs no further output.
"""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import after_warmup, classification, reversed_gradient


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    with_unknown = jnp.pad(batch.source.logits, ((0, 0), (0, 1)))
    supervised = classification(with_unknown, batch.labels, config)
    known = batch.network.head(reversed_gradient(batch.target.features))
    log_odds = -jax.nn.logsumexp(known, 1)
    alignment = optax.sigmoid_binary_cross_entropy(log_odds, config.boundary).mean()
    loss = supervised + after_warmup(config.alignment_weight * alignment, batch, config)
    unknown = (known.max(1) < 0).mean(dtype=jnp.float32)
    return loss, {"source_loss": supervised, "alignment": alignment, "unknown_share": unknown}


def osbp(boundary: float = 0.5, **shared: Any) -> Method:
    """A window is unknown where all the network's logits are negative."""
    require_within(0, 1, boundary=boundary)
    values = hyperparameters(shared, boundary=boundary)
    return Method("osbp", _loss, target_statistics=False, open_set=True, hyperparameters=values)
