"""Repairs, as a flag or a manifest marks them. Only a plain mark may end an alarm."""

import functools
import time
from collections.abc import Sequence
from typing import NamedTuple

from bearing_jax.data.points import point_key
from bearing_jax.data.times import positions
from bearing_jax.errors import InputError
from bearing_jax.monitoring.points import Point
from bearing_jax.monitoring.timeline import CLOCK_ERROR_SECONDS, is_date
from bearing_jax.monitoring.workdir import Row, Workdir

NEVER = "never"
_YES, _NO = ("yes", "y", "true", "1", "x"), ("", "no", "n", "false", "0")


class Repair(NamedTuple):
    position: float
    time: str
    name: str
    """Of a point, or of a machine with several."""

    def covers(self, point: Point) -> bool:
        """`Pump` covers `Pump, DE` and `Pump/DE`."""
        wanted, key = point_key(self.name), point_key(point.name)
        return wanted in (key, point_key(point.variant)) or key.startswith(
            (f"{wanted},", f"{wanted}/")
        )


def mark_repairs(workdir: Workdir, marks: Sequence[tuple[str, str]]) -> None:
    """Each is a name and a time, which the workdir remembers. `NEVER` takes a name's marks back."""
    points, repairs = workdir.setting("points", list[Point]), repairs_of(workdir)
    for name, when in marks:
        (position,) = [0.0] if when == NEVER else positions([(f"The repair of {name}", when)])
        repair = Repair(position or 0, when, name)
        covered = {at: point for at, point in enumerate(points) if repair.covers(point)}
        if not covered:
            known = ", ".join(repr(each.name) for each in points[:10])
            raise InputError(
                f"--repaired names {name!r}, which is no point. The points begin {known}."
            )
        if when == NEVER:
            repairs = [each for each in repairs if not any(map(each.covers, covered.values()))]
            continue
        _require_fitting(repair, list(filter(None, map(workdir.last_of_point, covered))))
        repairs = sorted({*repairs, repair})
    workdir.keep_setting("repairs", repairs)


def repairs_of(workdir: Workdir) -> list[Repair]:
    return workdir.setting("repairs", list[Repair])


@functools.lru_cache(1024)
def _position_of(cell: str) -> float | None:
    try:
        return positions([("", cell)])[0]
    except InputError:
        return None


def says_repaired(cell: str, position: float) -> bool | None:
    """Of a manifest's `repaired` cell, in a row at that position. None if it is not understood."""
    if cell.lower() in (*_YES, *_NO):
        return cell.lower() in _YES
    done = _position_of(cell)
    is_past = done is not None and is_date(done) == is_date(position) and done <= position
    return is_past or None


def _require_fitting(repair: Repair, rows: Sequence[Row]) -> None:
    for row in rows:
        if not repair.time or is_date(row.position) != is_date(repair.position):
            raise InputError(
                f"The repair of {repair.name} needs a time like its recordings': {row.time}."
            )
    now = max([time.time(), *(row.position for row in rows)])
    if repair.position > now + CLOCK_ERROR_SECONDS:
        raise InputError(
            f"The repair of {repair.name}, {repair.time}, lies in the future. Mark it later."
        )
