"""Repairs that are marked by a flag. The workdir remembers them."""

from collections.abc import Mapping, Sequence

from bearing_jax.data.points import point_key
from bearing_jax.data.times import positions
from bearing_jax.errors import InputError
from bearing_jax.monitoring.points import Point
from bearing_jax.monitoring.timeline import is_date
from bearing_jax.monitoring.workdir import Workdir

NEVER = "never"
Repairs = list[tuple[float, str]]
"""Each one's position and time, in order."""


def mark_repairs(workdir: Workdir, marks: Sequence[tuple[str, str]]) -> None:
    """Each is a point's or a machine's name, and a time. `NEVER` takes its marks back."""
    points, repairs = workdir.setting("points", list[Point]), repairs_of(workdir)
    for name, time in marks:
        places = _places(points, name)
        if time == NEVER:
            repairs |= {place: [] for place in places}
            continue
        (position,) = positions([(f"The repair of {name}", time)])
        for place in places:
            row = workdir.last_of_point(place)
            if position is None or (row and is_date(row.position) != is_date(position)):
                example = f", such as {row.time}" if row else ""
                raise InputError(
                    f"The repair of {name} needs a time like its recordings'{example}."
                )
            repairs[place] = sorted({*repairs.get(place, []), (position, time)})
    workdir.keep_setting("repairs", repairs)


def repairs_of(workdir: Workdir) -> dict[int, Repairs]:
    return workdir.setting("repairs", dict[int, Repairs])


def _places(points: Sequence[Point], name: str) -> list[int]:
    """A machine's name stands for all its points, as `Pump` does for `Pump, DE` and `Pump/DE`."""
    wanted = point_key(name)
    keys: Mapping[int, str] = dict(enumerate(point_key(each.name) for each in points))
    parts = f"{wanted},", f"{wanted}/"
    if places := [at for at, key in keys.items() if key == wanted or key.startswith(parts)]:
        return places
    known = ", ".join(repr(each.name) for each in points[:10])
    raise InputError(f"--repaired names {name!r}, which is no point. The points begin {known}.")
