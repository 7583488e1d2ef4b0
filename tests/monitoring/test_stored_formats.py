"""A workdir of each format opens without its recordings, and takes the next night's."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from bearing_jax import monitor
from bearing_jax.monitoring.workdir import DATABASE_FILE, FORMAT_VERSION
from benchmarks.monitoring_cases import day, write_point
from tests.monitoring.make_fixture import FACTS, FIXTURES, signals


def states():
    found = monitor("route", "kept", **FACTS)
    return {each.machine: (each.state, each.fault, len(each.history)) for each in found}


@pytest.mark.parametrize("has_courses", [True, False], ids=["as stored", "from its rows alone"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_whole_and_goes_on(tmp_path, monkeypatch, version, has_courses):
    monkeypatch.chdir(tmp_path)
    for name in ("route", "kept"):
        Path(name).mkdir()
    stored = shutil.copy(FIXTURES / f"format{version}.sqlite", Path("kept", DATABASE_FILE))
    if not has_courses:
        with contextlib.closing(sqlite3.connect(stored)) as connection, connection:
            connection.execute("DELETE FROM courses")
    expected = {
        "pump": ("alarm", "outer", 8),
        "fan": ("learning", None, 5),
        "blower": ("ok", None, 1),
    }
    assert states() == expected
    page = Path("kept/report.html").read_text("utf-8")
    assert f"outer race since {day(5)}" in page and 'class="spectrum"' in page

    write_point(Path("route/fan"), signals([2, 3, 4]), first_day=5)
    assert states() == expected | {"fan": ("ok", None, 8)}
