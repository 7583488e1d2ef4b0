"""A short schedule for your own recordings, or for the two simulated machines.

    python launch.py
    python launch.py train --source=S --target=T --workdir=W

A source-only network trains beside the adapted one. `diagnose` names a class only if they agree.
"""

from bearing_jax.config import Config, LossConfig, TrainConfig


def get_config() -> Config:
    return Config(
        name="default",
        compare_source_only=True,
        loss=LossConfig(warmup=0.25),
        train=TrainConfig(epochs=0, batch_size=32, learning_rate=1e-3, eval_every=1),
    )
