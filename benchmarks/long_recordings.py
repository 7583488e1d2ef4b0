"""python -m benchmarks.long_recordings MODEL [--minutes 1 10 100]

Diagnoses ever longer WAV files at 51.2 kHz, each in a fresh process, and reports the time and the
peak memory beyond the signal itself. Linux only, for the unit of `ru_maxrss`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

RATE = 51200
MEBIBYTE = 1 << 20


def write_wav(path: Path, minutes: int) -> None:
    minute = np.random.default_rng(0).normal(scale=0.1, size=60 * RATE)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        for _ in range(minutes):
            file.write(minute)


def diagnose(path: Path, model: str) -> tuple[float, float]:
    """Seconds, and peak resident bytes."""
    start = time.perf_counter()
    command = [sys.executable, "launch.py", "diagnose", str(path), f"--model={model}", "--json"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"diagnose failed on {path}")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("model", help="the workdir of a finished run")
    parser.add_argument("--minutes", type=int, nargs="+", default=[1, 10, 100])
    arguments = parser.parse_args()
    print("| Minutes | Seconds | Signal (MiB) | Peak beyond it (MiB) |\n|---|---|---|---|")
    for minutes in arguments.minutes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "long.wav"
            write_wav(path, minutes)
            seconds, peak = diagnose(path, arguments.model)
        signal = 4 * minutes * 60 * RATE
        sizes = f"{signal / MEBIBYTE:.0f} | {(peak - signal) / MEBIBYTE:.0f}"
        print(f"| {minutes} | {seconds:.1f} | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
