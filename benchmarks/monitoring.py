"""What `monitor` finds on real runs to failure, its velocity, and its speed night after night.

python -m benchmarks.monitoring --data_dir=D [histories velocity speed]
"""

import csv
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import bearing_jax
from benchmarks.monitoring_cases import RPM, UNITS, tone_recording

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


def velocity() -> Iterator[Result]:
    tones = [tone_recording(3.0, hertz, unit) for hertz in (20, 50, 500) for unit in UNITS]
    error = max(
        abs((each.velocity_mm_s or 0) / 3 - 1)
        for each in bearing_jax.diagnose(tones, rpm=RPM, bearing=6205)
    )
    yield "velocity within 2% at 20, 50, 500 Hz, 5 units", f"{error:.2%} at worst", error < 0.02
