"""Times `train` with each of some methods as a whole command, on little data and ten times as much.

    python -m benchmarks.method_commands [METHOD ...]

The data are simulated, in shapes that nothing was tuned for. The first start fills the cache.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from bearing_jax.data.simulated import PUMP, TEST_RIG
from bearing_jax.physics.simulator import CONDITIONS, Machine
from benchmarks.calls import recordings
from benchmarks.commands import ROOT, seconds

METHODS = (
    *("dbda", "mean_teacher", "mcd", "mdd", "mfsan", "vrex", "groupdro", "mixstyle"),
    *("pada", "osbp", "shot"),
)
_SETTINGS = (
    *("--config.model.name=cnn", "--config.data.window=1531", "--config.train.batch_size=27"),
    *("--config.data.domain_by=site", "--nofigure"),
)


def write_manifest(folder: Path, machine: Machine, count: int) -> Path:
    """Its recordings come from two sites, which are its domains."""
    folder.mkdir()
    rows = ["path,label,sample_rate,site"]
    for index, each in enumerate(recordings(machine, count)):
        np.save(folder / f"{index}.npy", each.signal)
        rows.append(f"{index}.npy,{each.label},{each.sample_rate},{index // len(CONDITIONS) % 2}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder / "manifest.csv"


def main() -> None:
    print("| Method | 8 recordings per domain, empty cache, s | Filled | 80, filled |")
    print("|---" * 4 + "|")
    workdirs = (f"--workdir={number}" for number in itertools.count())
    with tempfile.TemporaryDirectory() as data:
        few, many = (
            [
                f"--{side}={write_manifest(Path(data, f'{side}{count}'), machine, count)}"
                for side, machine in (("source", TEST_RIG), ("target", PUMP))
            ]
            for count in (8, 80)
        )
        for method in sys.argv[1:] or METHODS:
            with tempfile.TemporaryDirectory() as folder:
                flags = f"--config.method={method}", *_SETTINGS
                times = [
                    seconds(ROOT, folder, *flags, *e, next(workdirs)) for e in (few, few, many)
                ]
            print(f"| {method} | {' | '.join(f'{each:.1f}' for each in times)} |", flush=True)


if __name__ == "__main__":
    main()
