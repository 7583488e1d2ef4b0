"""Group distributionally robust optimisation (Sagawa et al. 2020): learn the worst domain most."""

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods.method import Batch, Method, Metrics, hyperparameters, require_within
from bearing_jax.methods.sources import counted, risks
from bearing_jax.models.network import Weights


def _update(logs: jax.Array, weights: Weights, batch: Batch, config: Hyperparameters) -> jax.Array:
    by_domain, _ = risks(batch, config)
    return jax.nn.log_softmax(logs + config.step_size * jax.lax.stop_gradient(by_domain))


def _loss(batch: Batch, params: Any, config: Hyperparameters) -> tuple[jax.Array, Metrics]:
    by_domain, _ = risks(batch, config)
    shares = jnp.exp(_update(batch.state, batch.weights, batch, config))
    return shares @ by_domain, {"worst_loss": by_domain.max(), "largest_share": shares.max()}


def _init(num_domains: int | None, weights: Weights, features: int, classes: int) -> jax.Array:
    return jnp.zeros(counted(num_domains), jnp.float32)


def groupdro(step_size: float = 0.01, num_domains: int | None = None, **shared: Any) -> Method:
    """Its state is the log of each domain's share, which grows by `step_size` times its loss."""
    require_within(0, math.inf, step_size=step_size)
    return Method(
        "groupdro",
        _loss,
        uses_target=False,
        init_state=functools.partial(_init, num_domains),
        update_state=_update,
        hyperparameters=hyperparameters(shared, step_size=step_size, num_domains=num_domains),
    )
