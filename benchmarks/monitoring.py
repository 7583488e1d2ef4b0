"""What `monitor` finds on real runs to failure, its velocity, and its speed night after night.

python -m benchmarks.monitoring --data_dir=D [histories duty velocity first nights]
"""

import argparse
import csv
import functools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile

import bearing_jax
from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load
from bearing_jax.data.sources import find_entries
from bearing_jax.monitoring import measuring
from benchmarks.monitoring_cases import RATE, RPM, UNITS, day, tone_recording, vibration

POINTS, DAYS = 200, 100
FACTS = {"rpm": RPM, "bearing": "6205", "unit": "g", "machine_class": "2-flexible"}
_DUTY_POINTS = 10
_SIGNALS = 101
_FAULTY_POINTS, _FAULTY_DAYS = 10, 10
_LAUNCH = Path(__file__).parents[1] / "launch.py"
Result = tuple[str, str, bool]
"""The target, what was measured, and whether that meets it."""


def real_histories(data_dir: Path, scratch: Path) -> Iterator[Result]:
    with (data_dir / "ims/manifest.csv").open() as file:
        snapshots = [int(row["snapshot"]) for row in csv.DictReader(file)]
    (ims,) = bearing_jax.monitor(data_dir / "ims", scratch / "ims")
    states = [step.state for step in ims.history]
    alarms = [at for at, state in zip(snapshots, states, strict=True) if state == "alarm"]
    first = min(alarms, default=None)
    yield "ims: no alarm up to 528, alarm by 548", f"at {first}", 528 < (first or 0) <= 548
    is_held = alarms == [at for at in snapshots[:-2] if at >= (first or 0)]
    held = f"{ims.fault}, held to {max(alarms, default=None)}, then {ims.state}"
    yield (
        "ims: outer, held until it stops",
        held,
        is_held and (ims.fault, ims.state) == ("outer", "no_data"),
    )
    changes = sum(before != after for before, after in pairwise(states))
    yield "ims: at most 4 changes of state", str(changes), changes <= 4
    femto = bearing_jax.monitor(data_dir / "femto", scratch / "femto")
    histories = [[step.state for step in each.history] for each in femto]
    ending = sum(each[-1] == "alarm" for each in histories)
    yield "femto: all 6 in alarm at the end", f"{ending} of {len(femto)}", ending == 6
    early = sum("alarm" in each[:6] for each in histories)
    yield "femto: none in its first 6 snapshots", str(early), early == 0


def changing_duty(data_dir: Path, scratch: Path) -> Iterator[Result]:
    """Seconds cut from a rig's real recordings, in random order of speed or load, make a history.

    Thirty come from the sound machine, and then five from one with a fault on a race.
    """
    rng = np.random.default_rng(0)
    for rig in ("cwru", "uestc", "hit_spectraquest"):
        entries = find_entries(data_dir / rig, Hints())
        rows = ["path,machine,time,sample_rate,rpm,orders"]
        (folder := scratch / rig).mkdir()
        sound = [load(each) for each in entries if each.label == "normal"]
        for point in range(_DUTY_POINTS):
            fault = ("inner", "outer")[point % 2]
            faulty = [each for each in entries if each.label == fault]
            history = [sound[at] for at in rng.integers(len(sound), size=30)]
            history += [load(faulty[at]) for at in rng.integers(len(faulty), size=5)]
            for number, each in enumerate(history):
                start = rng.integers(len(each.signal) - (samples := int(each.sample_rate)))
                np.save(folder / f"{point}_{number}.npy", each.signal[start : start + samples])
                facts = f"{each.sample_rate},{each.rpm},{';'.join(map(str, each.orders or ()))}"
                rows.append(f"{point}_{number}.npy,{fault} {point},{number},{facts}")
        (folder / "manifest.csv").write_text("\n".join(rows))
        points = bearing_jax.monitor(folder, scratch / f"{rig}_kept")
        quiet = sum(
            {step.state for step in each.history[:30]} <= {"learning", "ok"} for each in points
        )
        alarms = sum(each.state == "alarm" for each in points)
        named = sum(each.fault == each.machine.split()[0] for each in points)
        measured = f"{quiet} quiet while sound, {alarms} in alarm at the end, {named} named"
        yield (
            f"{rig}, {len(points)} histories of changing duty",
            measured,
            quiet == alarms == len(points),
        )


def velocity() -> Iterator[Result]:
    tones = [tone_recording(3.0, hertz, unit) for hertz in (20, 50, 500) for unit in UNITS]
    error = max(
        abs((each.velocity_mm_s or 0) / 3 - 1)
        for each in bearing_jax.diagnose(tones, rpm=RPM, bearing=6205)
    )
    yield "velocity within 2% at 20, 50, 500 Hz, 5 units", f"{error:.2%} at worst", error < 0.02


class Route:
    """Simulated 16-bit WAV files of 1 s, as a folder for each point and as a manifest.

    The files are hard links to a few hundred signals, so the disk's own speed is left out.
    """

    def __init__(self, scratch: Path) -> None:
        self.folder, self.manifest = scratch / "route", scratch / "route.csv"
        self._signals = scratch / "signals"
        self._signals.mkdir()
        self.manifest.write_text("path,machine,time\n")
        for seed in range(_SIGNALS):
            for fault in (0, 1):
                soundfile.write(self._signals / f"{seed}_{fault}.wav", vibration(seed, fault), RATE)

    def add(self, days: range) -> None:
        with self.manifest.open("a") as rows:
            for point in range(POINTS):
                (self.folder / f"p{point}").mkdir(parents=True, exist_ok=True)
                for number in days:
                    fault = int(point < _FAULTY_POINTS and number >= DAYS - _FAULTY_DAYS)
                    name = f"route/p{point}/{day(number)}.wav"
                    signal = self._signals / f"{(point + number) % _SIGNALS}_{fault}.wav"
                    os.link(signal, self.folder.parent / name)
                    rows.write(f"{name},p{point},{day(number)}\n")


def timed_command(route: Path, workdir: Path) -> tuple[float, float]:
    """Seconds, and the most MB that all its processes held together, sampled every second."""
    flags = [f"--{name}={value}" for name, value in FACTS.items()]
    command = [sys.executable, _LAUNCH, "monitor", route, f"--workdir={workdir}", "--json", *flags]
    start = time.perf_counter()
    process, kilobytes = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0
    waiting = threading.Thread(target=process.wait)
    waiting.start()
    while waiting.is_alive():
        family = ["-p", str(process.pid), "--ppid", str(process.pid)]
        sizes = subprocess.run(["ps", "-o", "rss=", *family], capture_output=True).stdout
        kilobytes = max(kilobytes, sum(map(int, sizes.split())))
        waiting.join(1)
    if process.wait() != 3:
        raise RuntimeError("The route's faulty points raised no alarm.")
    return time.perf_counter() - start, kilobytes / 1024


def fill_workdir(route: Path, workdir: Path) -> None:
    """As `monitor` does, but each distinct signal is measured once. This is never timed."""
    known: dict[tuple[int, bool], measuring.Measured] = {}

    def remembered(job: measuring.Job) -> measuring.Measured:
        key = job.entry.path.stat().st_ino, job.draw is None
        return known.get(key) or known.setdefault(key, measuring.measure(job))

    with mock.patch(
        "bearing_jax.monitoring.intake.measure_all", functools.partial(map, remembered)
    ):
        bearing_jax.monitor(route, workdir, **FACTS)


def next_night(route: Route, scratch: Path) -> dict[str, float]:
    """The best of three nights, for each way of listing the route."""
    forms = {"folder": route.folder, "manifest": route.manifest}
    for form, path in forms.items():
        fill_workdir(path, scratch / form)
    seconds: dict[str, list[float]] = {form: [] for form in forms}
    for night in range(DAYS, DAYS + 3):
        route.add(range(night, night + 1))
        for form, path in forms.items():
            seconds[form].append(timed_command(path, scratch / form)[0])
    return {form: min(each) for form, each in seconds.items()}


def first_run(scratch: Path) -> Iterator[Result]:
    route = Route(scratch)
    route.add(range(DAYS))
    seconds, megabytes = timed_command(route.folder, scratch / "kept")
    rate = POINTS * DAYS / seconds
    yield "first run: 150 recordings a second", f"{rate:.0f} ({seconds:.0f} s)", rate >= 150
    yield "first run: under 1 GB", f"{megabytes:.0f} MB", megabytes < 1000


def nights(scratch: Path) -> Iterator[Result]:
    seconds = {}
    for times in (1, 10):
        (folder := scratch / f"history{times}").mkdir()
        route = Route(folder)
        route.add(range(DAYS - times * DAYS, DAYS))
        seconds[times] = next_night(route, folder)
        shutil.rmtree(folder)
    for form, usual in seconds[1].items():
        yield f"next night, {form}: under 5 s", f"{usual:.1f} s", usual < 5
        longer = seconds[10][form]
        measured = f"{longer:.1f} s, {longer / usual:.1f} times"
        yield f"ten times the history, {form}: at most twice", measured, longer <= 2 * usual


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, default=os.environ.get("BEARING_JAX_DATA"))
    parser.add_argument(
        "parts", nargs="*", default=["histories", "duty", "velocity", "first", "nights"]
    )
    arguments = parser.parse_args()
    if {"histories", "duty"} & set(arguments.parts) and arguments.data_dir is None:
        parser.error("histories and duty need --data_dir, the folder that holds the datasets")
    parts = {
        "histories": functools.partial(real_histories, arguments.data_dir),
        "duty": functools.partial(changing_duty, arguments.data_dir),
        "velocity": lambda scratch: velocity(),
        "first": first_run,
        "nights": nights,
    }
    print("| Target | Measured | Met |\n|---|---|---|")
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            for target, measured, is_met in parts[name](Path(scratch)):
                print(f"| {target} | {measured} | {'yes' if is_met else 'NO'} |", flush=True)


if __name__ == "__main__":
    main()
