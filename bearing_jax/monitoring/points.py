"""Names the measuring point of each new recording."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from bearing_jax.data.entry import Entry
from bearing_jax.data.points import point_key
from bearing_jax.data.recording import Recording
from bearing_jax.data.times import positions
from bearing_jax.monitoring.route import Listed

_DATE_CHARACTERS = len("2025-03-31")


class Point(Struct, frozen=True):
    machine: str
    variant: str = ""
    """Set where one machine's rows or one folder's files are of several sensors."""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.machine, self.variant)))


def assign_points(fresh: Sequence[Listed], points: list[Point]) -> list[int]:
    """The place of each one's point in `points`, which grows by those that are new."""
    machines = [printable(each.machine or each.root) for each in fresh]
    by_machine = defaultdict(list)
    for machine, each in zip(machines, fresh, strict=True):
        by_machine[point_key(machine)].append(each)
    split = {point_key(each.machine) for each in points if each.variant}
    split |= {
        key for key, own in by_machine.items() if has_sensors([(e.variant, e.time) for e in own])
    }
    places = {point_key(each.name): at for at, each in enumerate(points)}
    assigned = []
    for machine, each in zip(machines, fresh, strict=True):
        point = Point(machine, printable(each.variant) if point_key(machine) in split else "")
        assigned.append(places.setdefault(point_key(point.name), len(points)))
        if assigned[-1] == len(points):
            points.append(point)
    return assigned


def histories_of(found: Sequence[Entry | Recording]) -> dict[str, list[tuple[float, int]]]:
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
        is_split = has_sensors([(channel, times[index]) for index, channel in channels.items()])
        machine = _machine(found[history[0][1]])
        for position, index in sorted(history):
            histories[Point(machine, channels[index] if is_split else "").name].append(
                (position, index)
            )
    return histories if any(each[0][0] < each[-1][0] for each in histories.values()) else {}


def _machine(each: Entry | Recording) -> str:
    """Rows that name no machine are of different ones if their bearings differ."""
    bearings = each.hints.bearings if isinstance(each, Entry) else each.bearings
    return each.machine or " and ".join(f"Bearing {bearing.name}" for bearing in bearings)


def _channel(each: Entry | Recording) -> str:
    return each.columns.get("channel", "") if isinstance(each, Entry) else each.channel or ""


def has_sensors(recordings: Sequence[tuple[str, str]]) -> bool:
    """From each one's variant and time: whether variants were recorded side by side.

    Some loggers name one channel anew in every file, so names alone prove no second sensor.
    """
    timed = {(variant, time) for variant, time in recordings if time}
    at_once = Counter(time for _, time in timed)
    days = {(variant, time[:_DATE_CHARACTERS]) for variant, time in timed}
    days_of = Counter(variant for variant, _ in days)
    shared = Counter(day for variant, day in days if days_of[variant] > 1)
    return max(at_once.values(), default=0) > 1 or sum(n > 1 for n in shared.values()) > 1


def printable(text: str) -> str:
    """A file's name may not be Unicode."""
    return text.encode(errors="backslashreplace").decode()
