"""Names the measuring point of each new recording."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from bearing_jax.data.entry import Entry, Found
from bearing_jax.data.points import point_key
from bearing_jax.data.times import positions
from bearing_jax.monitoring.route import Listed
from bearing_jax.monitoring.workdir import Workdir

_DIGITS = re.compile(r"\d+")


class Point(Struct, frozen=True):
    machine: str
    variant: str = ""
    """Set where one machine's rows or one folder's files are of several sensors."""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.machine, self.variant)))


def assign_points(
    workdir: Workdir, fresh: Sequence[Listed], orders: Sequence[float | None]
) -> list[int]:
    """The place of each one's point among the workdir's, which grow by those that are new.

    A point whose history now proves to hold several sensors is divided, old recordings included.
    """
    points = workdir.setting("points", list[Point])
    places = {point_key(each.name): at for at, each in enumerate(points)}

    def place_of(point: Point) -> int:
        if (place := places.setdefault(point_key(point.name), len(points))) == len(points):
            points.append(point)
        return place

    machines = [printable(each.machine or each.root) for each in fresh]
    variants = [printable(each.variant) for each in fresh]
    by_machine = defaultdict(list)
    for machine, variant, order in zip(machines, variants, orders, strict=True):
        by_machine[point_key(machine)].append((variant, order))
    split = {point_key(each.machine) for each in points if each.variant}
    for key in [key for key in by_machine if key not in split]:
        whole, seen = places.get(key), by_machine[key]
        last = None if whole is None else workdir.last_of_point(whole)
        has_others = last is not None and any(variant != last.variant for variant, _ in seen)
        earlier = workdir.variants(last.point) if last and has_others else []
        if has_sensors([*earlier, *seen]):
            split.add(key)
            if last:
                machine = points[last.point].machine
                workdir.divide(last.point, {v: place_of(Point(machine, v)) for v, _ in earlier})
    assigned = [
        place_of(Point(machine, variant if point_key(machine) in split else ""))
        for machine, variant in zip(machines, variants, strict=True)
    ]
    workdir.keep_setting("points", points)
    return assigned


def histories_of(found: Sequence[Found]) -> dict[str, list[tuple[float, int]]]:
    """For `diagnose`: by point, the position in time and the index of each of its recordings.

    It is empty if no point has been recorded twice, as on one day's route.
    """
    times = [each.time or "" for each in found]
    names = [str(each.path) if isinstance(each, Entry) else each.name for each in found]
    machines = defaultdict(list)
    for index, position in enumerate(positions(list(zip(names, times, strict=True)))):
        if position is not None:
            machines[point_key(_machine(found[index]))].append((position, index))
    histories = defaultdict(list)
    for history in machines.values():
        channels = {index: _channel(found[index]) for _, index in history}
        is_split = has_sensors([(channels[index], position) for position, index in history])
        machine = _machine(found[history[0][1]])
        for position, index in sorted(history):
            histories[Point(machine, channels[index] if is_split else "").name].append(
                (position, index)
            )
    return histories if any(each[0][0] < each[-1][0] for each in histories.values()) else {}


def _machine(each: Found) -> str:
    """Rows that name no machine are of different ones if their bearings differ."""
    bearings = each.hints.bearings if isinstance(each, Entry) else each.bearings
    return each.machine or " and ".join(f"Bearing {bearing.name}" for bearing in bearings)


def _channel(each: Found) -> str:
    return each.columns.get("channel", "") if isinstance(each, Entry) else each.channel or ""


def has_sensors(recordings: Sequence[tuple[str, float | None]]) -> bool:
    """From each one's variant and place in time: whether variants were recorded side by side.

    Names alone prove no second sensor: some loggers number each file, or name its channel anew.
    """
    times, at_once = defaultdict(set), defaultdict(set)
    for variant, time in recordings:
        if time is not None:
            times[variant].add(time)
            at_once[time].add(_DIGITS.sub("", variant))
    spans = sorted((min(each), max(each)) for each in times.values() if len(each) > 1)
    do_overlap = any(later[0] < earlier[1] for earlier, later in pairwise(spans))
    return do_overlap or any(len(each) > 1 for each in at_once.values())


def printable(text: str) -> str:
    """A file's name may not be Unicode."""
    return text.encode(errors="backslashreplace").decode()
