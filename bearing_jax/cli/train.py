"""launch.py [train] [--source=S --target=T | --config=C --data_dir=D] [--workdir=W]

Trains on the labelled source and adapts to the target, without reading the target's labels. With no
data it uses two simulated machines. Run again, it resumes.
"""

from absl import flags

from bearing_jax.cli import common, training_flags
from bearing_jax.cli.config_flags import define_config_flag


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    define_config_flag(values, argv)
    training_flags.define(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    training_flags.start(values, arguments)
    from bearing_jax.api.train import train
    from bearing_jax.cli.kept_traces import kept_traces
    from bearing_jax.cli.training_output import print_result, progress_display

    with kept_traces(), progress_display() as on_progress:
        result = train(values.config, on_progress=on_progress, **training_flags.arguments(values))
    if result:
        (common.print_json if values.json else print_result)(result)
