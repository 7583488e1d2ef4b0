"""The loss of the deep discriminative transfer learning network (DDTLN; Qian et al. 2023).

It aligns the logits, over the whole batch and within each class, by 100 MMD^2 + 10 |dC| / 4d^2.
"""

from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.losses.features import centred
from bearing_jax.losses.pairs import pair_sums
from bearing_jax.losses.plain import covariance
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters
from bearing_jax.methods.terms import after_warmup, classification

_CONDITIONAL_WEIGHT = 0.1


def _kernel(distances: jax.Array, left: jax.Array, right: jax.Array, _: Any) -> jax.Array:
    return left * right * jnp.exp(-distances / 2)


def _distance(rows: jax.Array, in_source: jax.Array, in_target: jax.Array) -> jax.Array:
    """Between the rows of each domain that its mask chooses; zero if either chooses none.

    Kernel sums are divided by the whole batch's size, and covariances scaled by the share chosen.
    """
    first, second = in_source.astype(rows.dtype), in_target.astype(rows.dtype)
    source, target = rows[: len(first)], rows[len(first) :]
    weights = jnp.concatenate([first / len(first), -second / len(second)])
    mmd = pair_sums(_kernel, rows, weights, None)
    gap = first.mean() * covariance(source, first) - second.mean() * covariance(target, second)
    coral = jnp.sqrt(jnp.square(gap).sum() + 1e-12) / (4 * rows.shape[1] ** 2)
    return jnp.where(in_source.any() & in_target.any(), 100 * mmd + 10 * coral, 0)


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    source, target = batch.source.logits, batch.target.logits
    pseudo_labels = target.argmax(1).astype(batch.labels.dtype)
    rows = centred(jnp.concatenate([source, target]))
    marginal = _distance(rows, jnp.ones(len(source), bool), jnp.ones(len(target), bool))
    conditional = jax.lax.map(
        lambda label: _distance(rows, batch.labels == label, pseudo_labels == label),
        jnp.arange(rows.shape[1], dtype=pseudo_labels.dtype),
    ).mean()
    supervised = classification(source, batch.labels, config)
    adaptation = config.pseudo_label_weight * classification(target, pseudo_labels, config)
    adaptation += config.alignment_weight * (marginal + _CONDITIONAL_WEIGHT * conditional)
    metrics = {"source_loss": supervised, "marginal": marginal, "conditional": conditional}
    return supervised + after_warmup(adaptation, batch, config), metrics


def ddtln(pseudo_label_weight: float = 0.1, **shared: Any) -> Method:
    """`pseudo_label_weight` is that of the loss on the target's own predictions."""
    return Method(
        "ddtln",
        _loss,
        hyperparameters=hyperparameters(shared, pseudo_label_weight=pseudo_label_weight),
    )
