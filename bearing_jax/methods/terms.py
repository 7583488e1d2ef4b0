"""The parts that most methods' losses are made of."""

import jax
import jax.numpy as jnp

from bearing_jax import losses
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Metrics


def classification(logits: jax.Array, labels: jax.Array, config: Hyperparameters) -> jax.Array:
    """The mean I-Softmax loss, with the `margin` and `divisor` of `config`."""
    return losses.i_softmax(logits, labels, margin=config.margin, divisor=config.divisor)


def after_warmup(loss: jax.Array, batch: Batch, config: Hyperparameters) -> jax.Array:
    """`loss` once the warm-up is over, and zero until then."""
    return jnp.where(batch.progress >= config.warmup, loss, 0)


def aligned(
    batch: Batch, config: Hyperparameters, alignment: jax.Array, **logged: jax.Array
) -> tuple[jax.Array, Metrics]:
    """The source's loss plus the weighted `alignment`: the whole loss of most methods."""
    supervised = classification(batch.source.logits, batch.labels, config)
    loss = supervised + after_warmup(config.alignment_weight * alignment, batch, config)
    return loss, {"source_loss": supervised, "alignment": alignment, **logged}


def ramp(batch: Batch, config: Hyperparameters) -> jax.Array:
    """Ganin's schedule, 2 / (1 + exp(-10 p)) - 1, over the part of the run after the warm-up."""
    return jnp.tanh(5 * jnp.maximum(batch.progress - config.warmup, 0) / (1 + 1e-6 - config.warmup))


def row_losses(logits: jax.Array, labels: jax.Array, config: Hyperparameters) -> jax.Array:
    """`classification` for each row."""
    return jax.vmap(lambda row, label: classification(row[None], label[None], config))(
        logits, labels
    )


def imbalance(logits: jax.Array) -> jax.Array:
    """The divergence of the rows' mean prediction from equal class shares."""
    mean_logs = jax.nn.logsumexp(jax.nn.log_softmax(logits), 0, 1 / len(logits))
    return -mean_logs.mean() - jnp.log(len(mean_logs))


def reversed_gradient(x: jax.Array, strength: jax.Array | float = 1.0) -> jax.Array:
    """The same values. What lies before them ascends a loss that what follows descends."""
    fixed = jax.lax.stop_gradient(x)
    return fixed - strength * (x - fixed)
