"""python -m benchmarks.readers [--seconds=10] [NAME...]

Times `load`, which is told nothing about a file, against the format's own library called with
the right options. The two take turns in one process, and the best time of each counts.
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nptdms
import numpy as np
import pandas as pd
import pymatreader
import pyuff
import scipy.io
import soundfile
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import load
from tests.data.writers import RATE, WRITERS


def baselines(samples: int) -> dict[str, Callable[[Path], object]]:
    return {
        "plain.csv": pd.read_csv,
        "german.csv": partial(pd.read_csv, sep=";", decimal=",", encoding="cp1252"),
        "stamped.csv": partial(pd.read_csv, parse_dates=["time"], date_format="ISO8601"),
        "logger.txt": partial(pd.read_csv, skiprows=2, nrows=samples, header=None),
        "segment.lvm": partial(pd.read_csv, sep="\t", decimal=",", skiprows=17, usecols=[1]),
        "v5.mat": partial(scipy.io.loadmat, simplify_cells=True),
        "v73.mat": pymatreader.read_mat,
        "array.npy": np.load,
        "archive.npz": lambda path: dict(np.load(path)),
        "float.wav": partial(soundfile.read, dtype="float32"),
        "table.parquet": lambda path: [c.to_numpy() for c in parquet.read_table(path).columns],
        "book.xlsx": lambda path: (
            CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        ),
        "waveform.tdms": nptdms.TdmsFile.read,
        "text.uff": lambda path: pyuff.UFF(str(path)).read_sets(),
        "binary.uff": lambda path: pyuff.UFF(str(path)).read_sets(),
    }


def best_times(calls: list[Callable[[], object]], budget_seconds: float = 1.5) -> np.ndarray:
    rounds: list[list[float]] = []
    while len(rounds) < 3 or np.sum(rounds) < budget_seconds:
        rounds.append([timeit.timeit(call, number=1) for call in calls])
    return np.min(rounds, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help=f"of signal at {RATE} Hz")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(WRITERS)}")
    arguments = parser.parse_args()
    signal = np.random.default_rng(0).normal(scale=0.2, size=round(arguments.seconds * RATE))
    libraries = baselines(len(signal))
    print("| File | Library (ms) | `load` (ms) | Ratio |\n|---|---|---|---|")
    for name in arguments.names or libraries:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            WRITERS[name](path, signal, RATE)
            theirs, ours = best_times([partial(libraries[name], path), partial(load, Entry(path))])
        print(
            f"| {name} | {1e3 * theirs:.1f} | {1e3 * ours:.1f} | {ours / theirs:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
