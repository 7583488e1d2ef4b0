"""Trains a config with several seeds in one process, and reports each one's score and time.

    python -m benchmarks.seeds --config=attenresnet_cwru --data_dir=D --seeds=5

It takes `train`'s config overrides. One epoch first takes compilation out of the times.
"""

import copy
import sys
import tempfile
import time
from typing import Any

from absl import flags

import bearing_jax
from bearing_jax.cli.config_flags import define_config_flag


def run(config: bearing_jax.Config, data_dir: str | None) -> tuple[dict[str, Any], float]:
    """The result, and the seconds from first step to last with evaluations and checkpoints."""
    moments: list[float] = []
    with tempfile.TemporaryDirectory() as workdir:
        result = bearing_jax.train(
            config,
            data_dir=data_dir,
            workdir=workdir,
            figure=False,
            on_progress=lambda progress: moments.append(time.perf_counter()),
        )
    return result, moments[-1] - moments[0]


def main(argv: list[str]) -> None:
    values = flags.FlagValues()
    flags.DEFINE_string("data_dir", None, "The folder of datasets.", flag_values=values)
    flags.DEFINE_integer("seeds", 5, "How many, from 0.", 1, flag_values=values)
    define_config_flag(values, argv)
    values(["seeds", *argv])
    bearing_jax.enable_compile_cache()
    config = copy.deepcopy(values.config)
    config.train.epochs = 1
    run(config, values.data_dir)

    print("| Seed | Precision | Target | Source only | Steps | Seconds |\n" + "|---" * 6 + "|")
    started = time.perf_counter()
    for seed in range(values.seeds):
        values.config.seed = seed
        result, seconds = run(values.config, values.data_dir)
        scores = [result.get(name, {}).get("accuracy") for name in ("target", "source_only")]
        cells = ["-" if score is None else f"{score:.2%}" for score in scores]
        cells = [seed, result["precision"], *cells, result["steps"], f"{seconds:.1f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(f"\nAll seeds, with reading, scoring and saving: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
