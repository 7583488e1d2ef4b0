"""The optimiser and the learning-rate schedule that a config describes."""

from typing import Any, NamedTuple

import optax

from bearing_jax.config import TrainConfig

_ADAMW_DECAY = 1e-4


class Pace(NamedTuple):
    """Values of the compiled step and not constants, so another rate or length compiles nothing."""

    learning_rate: Any
    steps: Any
    decay_steps: Any


def make_schedule(config: TrainConfig, pace: Pace) -> optax.Schedule:
    decay = optax.exponential_decay(1.0, transition_steps=1, decay_rate=config.decay)
    cosine = optax.cosine_decay_schedule(1.0, decay_steps=1)

    def rate(step: Any) -> Any:
        decayed = pace.learning_rate * decay(step // pace.decay_steps)
        return decayed * cosine(step / pace.steps) if config.anneal else decayed

    return rate


def make_optimizer(config: TrainConfig, pace: Pace) -> optax.GradientTransformation:
    rate, decay = make_schedule(config, pace), config.weight_decay
    parts = [optax.clip_by_global_norm(config.clip_norm)] if config.clip_norm else []
    if config.optimizer == "adamw":
        adamw = optax.adamw(rate, weight_decay=_ADAMW_DECAY if decay is None else decay)
        return optax.chain(*parts, adamw)
    if decay:
        parts.append(optax.add_decayed_weights(decay))
    if config.optimizer == "sgd":
        return optax.chain(*parts, optax.sgd(rate, momentum=config.momentum))
    return optax.chain(
        *parts, {"adam": optax.adam, "rmsprop": optax.rmsprop}[config.optimizer](rate)
    )
