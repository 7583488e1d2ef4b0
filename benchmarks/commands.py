"""python -m benchmarks.commands

Times whole commands in fresh processes, starting from an empty compilation cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

LAUNCH = Path(__file__).resolve().parents[1] / "launch.py"


def seconds(folder: str, *arguments: str, until: str | None = None) -> float:
    """To the end of the command, or to the first line of its progress that holds `until`."""
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, LAUNCH, *arguments],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": folder},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        lines = []
        for line in process.stderr:
            lines.append(line)
            if until and until in line:
                process.kill()
                return time.perf_counter() - started
    if process.returncode or until:
        raise SystemExit("".join(lines))
    return time.perf_counter() - started


def main() -> None:
    def row(name: str, times: list[float]) -> None:
        print(f"| {name} | {statistics.median(times):.2f} |", flush=True)

    print("| Command | Seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        row("`--help`", [seconds(folder, "--help") for _ in range(5)])
        row("The main job, first start", [seconds(folder, "--workdir=first")])
        row("The main job, second start", [seconds(folder, "--workdir=second")])
        # Progress shows after a call, so make the first call a single step: one short epoch.
        one_step = ["--config.train.epochs=1", "--config.data.hop=4500"]
        starts = [seconds(folder, *one_step, f"--workdir={i}", until="step 1 of") for i in range(3)]
        row("Second start, to the end of the first step", starts)
        np.save(Path(folder, "noise.npy"), np.random.default_rng(0).standard_normal(120_000))
        diagnose = ["diagnose", "noise.npy", "--sample_rate=12000", "--model=first"]
        row("`diagnose`, 10 s at 12 kHz", [seconds(folder, *diagnose) for _ in range(3)])


if __name__ == "__main__":
    main()
