"""Maximum classifier discrepancy (Saito et al. 2018).

Two classifiers learn the source and learn to differ on the target, while the features learn to make
them agree. A reversed gradient takes the paper's three alternating steps at once.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.dense import Layers, dense, init_dense
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.terms import after_warmup, classification, imbalance, reversed_gradient


def _loss(batch: Batch, second: Layers, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    supervised = classification(batch.source.logits, batch.labels, config)
    also = classification(dense(second, batch.source.features), batch.labels, config)
    features = reversed_gradient(batch.target.features, config.feature_steps)
    gaps = jax.nn.softmax(batch.network.head(features)) - jax.nn.softmax(dense(second, features))
    discrepancy = jnp.abs(gaps).mean()
    adaptation = config.balance * imbalance(batch.target.logits) - discrepancy
    loss = supervised + also + after_warmup(config.alignment_weight * adaptation, batch, config)
    return loss, {"source_loss": supervised, "alignment": discrepancy}


def mcd(feature_steps: float = 4.0, balance: float = 0.1, **shared: Any) -> Method:
    """The first classifier is the network's head, and its parameters are the second.

    The features' gradient counts `feature_steps` times, as the paper repeats their step.
    `balance` weighs its term for equal class shares, without which both may give up one class.
    """
    require_within(0, math.inf, feature_steps=feature_steps, balance=balance)
    values = hyperparameters(shared, feature_steps=feature_steps, balance=balance)
    return Method("mcd", _loss, init=init_dense, hyperparameters=values)
