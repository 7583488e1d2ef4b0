"""Times `diagnose` as a command on simulated WAV files: python -m benchmarks.diagnosis_speed"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.simulator import CONDITIONS, Machine, simulate
from benchmarks.diagnosis import table

RATES = (8000, 12_000, 20_000, 25_600, 48_000, 51_200)


def write(
    path: Path, rate: int, rpm: float, seconds: float, repeats: int = 1, drift: float = 0
) -> Path:
    rng = np.random.default_rng(round(rpm))
    machine = Machine(rate, rpm, BEARINGS["6205"], drift=drift)
    signal = simulate(machine, rng.choice(CONDITIONS), seconds, rng)
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        for _ in range(repeats):
            file.write(signal / np.abs(signal).max() / 2)
    return path


def timed(name: str, repeats: int, *arguments: object) -> list[object]:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        command = [sys.executable, "launch.py", "diagnose", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return [name, f"{min(seconds):.2f}", repeats, f"{peak:.0f}"]


def main() -> None:
    rng, facts = np.random.default_rng(0), ("--rpm=1480", "--bearing=6205")
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = Path(temporary), ["path,rpm,bearing"]
        one = write(folder / "one.wav", 25_600, 1480, 10)
        for index in range(200):
            rpm = rng.uniform(600, 3600)
            write(folder / f"{index}.wav", rng.choice(RATES), rpm, rng.uniform(1, 20))
            rows.append(f"{index}.wav,{rpm},6205")
        (folder / "manifest.csv").write_text("\n".join(rows))
        (folder / "bare.csv").write_text("\n".join(row.split(",")[0] for row in rows))
        run_up = write(folder / "run_up.wav", 25_600, 1480, 10, drift=0.5)
        longer = write(folder / "longer.wav", 44_101, 2950, 10.007, repeats=10)
        hour = write(folder / "hour.wav", 25_600, 1480, 60, repeats=60)
        jobs = (
            ("10 s at 25.6 kHz", 3, one, *facts),
            ("The same with no facts", 3, one),
            ("A run-up of 10 s with no facts", 3, run_up),
            ("100 s at 44,101 Hz with no facts", 3, longer),
            ("200 of 1 to 20 s, 8 to 51.2 kHz, 600 to 3600 rpm", 1, folder / "manifest.csv"),
            ("The same with no facts", 1, folder / "bare.csv"),
            ("An hour at 25.6 kHz", 1, hour, *facts),
        )
        heading = ["recordings", "seconds", "fastest of", "peak MB so far"]
        table(heading, (timed(*job) for job in jobs))


if __name__ == "__main__":
    main()
