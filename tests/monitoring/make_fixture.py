"""Saves a small workdir of `monitor` in the current format.

    python -m tests.monitoring.make_fixture

Run it once for each new format. The files of released formats stay, and must go on opening.
"""

import contextlib
import sqlite3
import tempfile
from pathlib import Path

from bearing_jax import monitor
from bearing_jax.monitoring.workdir import DATABASE_FILE, FORMAT_VERSION
from benchmarks.monitoring_cases import RPM, day, vibration, write_point

FIXTURES = Path(__file__).resolve().with_name("fixtures")
FACTS = {"sample_rate": 12_000, "rpm": RPM, "bearing": 6205, "unit": "g"}


def signals(seeds, fault=0):
    return [vibration(seed, fault, rate=FACTS["sample_rate"]) for seed in seeds]


def make():
    """The pump is in alarm. The fan had a fault, and is repaired. The blower has a baseline."""
    path = FIXTURES / f"format{FORMAT_VERSION}.sqlite"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_point(Path("route/pump"), signals(range(5)) + signals(range(3), fault=1))
        write_point(Path("route/fan"), signals(range(3), fault=1) + signals(range(2)))
        write_point(Path("route/blower"), signals([0]))
        write_point(Path("sound/blower"), signals([1, 2]))
        monitor("route", "kept", baseline="sound", repaired={"fan": day(3)}, **FACTS)
        FIXTURES.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(Path("kept", DATABASE_FILE))) as connection:
            connection.execute("VACUUM INTO ?", [str(path)])


if __name__ == "__main__":
    make()
