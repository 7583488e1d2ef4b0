"""Source hypothesis transfer (Liang et al. 2020): adaptation without the source's recordings.

The head is frozen. The features learn to make each prediction sure and their mean even, and to
follow the nearest centroid of a class. So it assumes that the target has every class.
"""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.supervised import source_only
from bearing_jax.models.network import Arrays, Weights


def _unit(rows: jax.Array) -> jax.Array:
    return rows * jax.lax.rsqrt(jnp.square(rows).sum(1, keepdims=True) + 1e-12)


def _clustered(batch: Batch, config: Hyperparameters) -> tuple[jax.Array, jax.Array]:
    """Pseudo-labels, and both rounds' centroids. A cosine ignores length, so sums will do."""
    logits, features = jax.lax.stop_gradient(batch.target)
    features, members, centroids = _unit(features), jax.nn.softmax(logits), []
    for earlier in batch.state:
        centroids.append(config.decay * earlier + members.T @ features)
        members = jax.nn.one_hot((features @ _unit(centroids[-1]).T).argmax(1), logits.shape[1])
    return members, jnp.stack(centroids)


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    logs = jax.nn.log_softmax(batch.target.logits)
    entropy = -(jnp.exp(logs) * logs).sum(1).mean()
    mean_logs = jax.nn.logsumexp(logs, 0) - jnp.log(len(logs))
    diversity = -(jnp.exp(mean_logs) * mean_logs).sum()
    self_taught = optax.softmax_cross_entropy(logs, _clustered(batch, config)[0]).mean()
    loss = entropy - diversity + config.cluster_weight * self_taught
    return loss, {"entropy": entropy, "diversity": diversity, "pseudo_label_loss": self_taught}


def _init(weights: Weights, features: int, classes: int) -> jax.Array:
    return jnp.zeros((2, classes, features), jnp.float32)


def _update(centroids: jax.Array, weights: Weights, batch: Batch, config: Hyperparameters) -> Any:
    return _clustered(batch, config)[1]


def _all_but_the_head(params: Arrays) -> dict[str, bool]:
    trains = {name: not name.startswith("head.") for name in params}
    if all(trains.values()):
        raise InputError("The method shot freezes the network's `head`, and this one has none.")
    return trains


def shot(cluster_weight: float = 0.3, decay: float = 0.9, **shared: Any) -> Method:
    """Its state is the classes' centroids, over past batches with this `decay` a step."""
    require_within(0, 0.9999, decay=decay)
    return Method(
        "shot",
        _loss,
        uses_source=False,
        init_state=_init,
        update_state=_update,
        mask=_all_but_the_head,
        after=source_only(**shared),
        hyperparameters=hyperparameters(shared, cluster_weight=cluster_weight, decay=decay),
    )
