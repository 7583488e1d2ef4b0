"""Multiple feature spaces adaptation (Zhu et al. 2019), for a source of several domains.

Each domain has a branch, with features in which it is aligned with the target, and a classifier.
The classifiers learn to agree on the target. The paper predicts by their mean; here the network's
own head learns that mean, so the saved model is an ordinary network.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dense import Layers, dense, init_dense
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.sources import counted, mean_by_domain, members_of, weighted_mmd
from bearing_jax.methods.terms import after_warmup, classification, ramp, row_losses

Branches = dict[str, Layers]


def _loss(batch: Batch, branches: Branches, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    members, count = members_of(batch, config), len(batch.labels)
    rows = jnp.concatenate([batch.source.features, batch.target.features])
    spaces = jax.nn.relu(jax.vmap(dense, (0, None))(branches["features"], rows))
    logits = jax.vmap(dense)(branches["classifier"], spaces)
    by_row = jax.vmap(lambda each: row_losses(each, batch.labels, config))(logits[:, :count])
    supervised = mean_by_domain(by_row, members).mean()
    distances = jax.lax.map(
        lambda each: weighted_mmd(each[0][:count], each[1], each[0][count:]), (spaces, members)
    )
    votes, pairs = jax.nn.softmax(logits[:, count:]), len(members) * (len(members) - 1)
    discrepancy = jnp.abs(votes[:, None] - votes[None]).mean((2, 3)).sum() / max(pairs, 1)
    alignment = config.alignment_weight * ramp(batch, config) * (distances.mean() + discrepancy)

    head = batch.network.head(jax.lax.stop_gradient(rows))
    mean_vote = jax.lax.stop_gradient(votes.mean(0))
    copying = optax.softmax_cross_entropy(head[count:], mean_vote).mean()
    loss = supervised + classification(head[:count], batch.labels, config)
    loss += after_warmup(alignment + copying, batch, config)
    return loss, {"source_loss": supervised, "alignment": distances.mean(), "dissent": discrepancy}


def _init(num_domains: int | None, key: jax.Array, features: int, classes: int) -> Branches:
    keys = jax.random.split(key, (2, counted(num_domains)))
    return {
        "features": jax.vmap(lambda key: init_dense(key, features, features))(keys[0]),
        "classifier": jax.vmap(lambda key: init_dense(key, features, classes))(keys[1]),
    }


def mfsan(num_domains: int | None = None, **shared: Any) -> Method:
    """Its parameters are the branches."""
    values = hyperparameters(shared, num_domains=num_domains)
    init = functools.partial(_init, num_domains)
    return Method("mfsan", _loss, init=init, hyperparameters=values)
