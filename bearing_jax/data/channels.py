"""Telling a file's channels from its times and counters, and finding them by name."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bearing_jax.data.names import first_few, normalise
from bearing_jax.data.quantities import INTERVAL, SAMPLE_RATE, SPEED, named
from bearing_jax.data.readers.contents import Series
from bearing_jax.data.readers.failures import SPECTRUM
from bearing_jax.errors import InputError

_TIME_WORDS = r"t|times?|time_?stamps?|date_?time|elapsed(_time)?|zeit|temps|tiempo|x_value"
_UNITS = "|".join(INTERVAL.units)
_TIME = re.compile(rf"({_TIME_WORDS})(_?(in_)?({_UNITS}))?|{_UNITS}")
_HINTS_AT_TIME = re.compile(rf"^({_TIME_WORDS}|x|tt|t_?(vec|axis|\d+)|\d*)$|time|zeit|stamp|clock")
_COUNTER = re.compile(
    r"(sample|row|record|scan|seq(uence)?|packet)?_?(index|idx|no|nr|num(ber)?|id|count(er)?)?"
)
_FREQUENCY = re.compile(r"(f|freq(uency)?|frequenz)(_k?hz)?|k?hz")
_NOT_VIBRATION = re.compile(
    r"(^|_)(temp(eratur(e)?)?|tacho?(meter)?|trigger|keyphasor|torque|force|current|pressure|label"
    r"|class|status|battery|humidity|(?<!high_)(?<!low_)speed)(_|$)(?!(.*_)?(acc|vib|beschl))"
)
"""A gearbox's `high_speed_shaft` and a `force_rig_accel` are vibration; `acc_temp` is not."""
_NUMBER_IN_NAME = re.compile(r"(?<![\d^])(?<![/_]s)(\d+)\s*([(\[].*)?$")
"""That of `CH2` or `Accel 2 (g)`, and not of `m/s2`."""
_LONG_UNITS = {"min": 60.0, "minutes": 60.0, "h": 3600.0, "hours": 3600.0, "days": 86400.0}
_EXCERPT = 4096
_MAX_LISTED = 20


def separate(series: Sequence[Series]) -> tuple[list[Series], list[Series]]:
    """The channels, each under a name of its own, and the axes: times, counters, frequencies."""
    longest = max(len(one.values) for one in series)
    channels, axes = [], []
    for place, one in enumerate(series):
        if len(one.values) < min(64, longest / 16):
            continue  # Settings saved beside the signal, such as a date or a filter.
        if _is_axis(one, alone=len(series) == 1):
            axes.append(one)
        else:
            channels.append(one._replace(place=place) if one.place is None else one)
    return _uniquely_named(channels), axes


def _uniquely_named(channels: Sequence[Series]) -> list[Series]:
    """An unnamed channel is named by its place: a bare number only if that is its index too."""
    in_place = all(one.name or one.place == index for index, one in enumerate(channels))
    prefix = "" if in_place else "column_"
    names = [one.name or f"{prefix}{one.place}" for one in channels]
    counts = Counter(names)
    return [
        one._replace(name=name if counts[name] == 1 else f"{name} ({index})")
        for index, (name, one) in enumerate(zip(names, channels, strict=True))
    ]


def chosen(channels: Sequence[Series], wanted: Sequence[str]) -> list[Series]:
    """One channel for each of `wanted`. Unless it is a name, `0+2` or `X, Y` is a list itself."""
    found = []
    for text in wanted:
        has_name = any(text in (one.name, one.path) for one in channels)
        parts = [part.strip() for part in re.split("[+,;|&]", text)]
        is_list = not has_name and all(part and matching(channels, part) for part in parts)
        for name in parts if is_list else [text]:
            found.append(one_called(matching(channels, name), name, channels, "--channel"))
    return list({one.name: one for one in found}.values())


def one_called(
    matches: Sequence[Series], wanted: str, channels: Sequence[Series], flag: str
) -> Series:
    """The only one of `matches`, or else an error that says how to choose."""
    if len(matches) == 1:
        return matches[0]
    if len(matches) == 2 and wanted.strip().isdecimal():
        by_name, by_index = sorted(matches, key=lambda one: _number_in(one) != int(wanted))
        raise InputError(
            f"the channel {wanted} may be {by_name.name}, which bears that number, or "
            f"{by_index.name}, which has that index from 0. Give {flag} one of those names."
        )
    raise InputError(
        f"has {len(matches) or 'no'} channels called {wanted!r}. {how_to_choose(channels, flag)}"
    )


def how_to_choose(channels: Sequence[Series], flag: str = "--channel") -> str:
    return f"Choose one with {flag}, by name or by index from 0: {listed(channels)}."


def time_axis(axes: Sequence[Series], channel: Series, series: Sequence[Series]) -> Series | None:
    """The times of `channel`. Of several, it takes the best named, then the nearest before it."""
    fitting = [axis for axis in axes if len(axis.values) == len(channel.values)]
    has_frequencies = any(
        _FREQUENCY.fullmatch(leaf_name(one)) or one.unit == "hz" for one in fitting
    )
    # A saved workspace holds the axis of its FFT beside the times.
    if has_frequencies and not any(map(_called_time, fitting)):
        raise InputError(SPECTRUM)
    position = {id(one.values): index for index, one in enumerate(series)}

    def nearness(axis: Series) -> tuple[bool, bool, bool, int]:
        ahead = position[id(axis.values)] - position[id(channel.values)]
        siblings = _parent(axis) == _parent(channel)
        return siblings, _called_time(axis), ahead < 0, -abs(ahead)

    def may_be_time(axis: Series) -> bool:
        # A temperature drifts upwards too. The first column may be named in any language.
        hinted = axis is series[0] or time_unit(axis) or _HINTS_AT_TIME.search(leaf_name(axis))
        return bool(hinted) and not _is_counter(axis) and not _NOT_VIBRATION.search(leaf_name(axis))

    return max(filter(may_be_time, fitting), key=nearness, default=None)


def time_unit(axis: Series) -> float | None:
    """Seconds per unit of `axis`, if its name or unit says."""
    words = [axis.unit, *reversed(normalise(axis.name).split("_"))]
    # Alone, `min` and `h` may be a minimum and a height.
    units = INTERVAL.units | (
        _LONG_UNITS if re.match(f"({_TIME_WORDS})(_|$)", leaf_name(axis)) else {}
    )
    return next((units[word] for word in words if word in units), None)


def is_auxiliary(name: str) -> bool:
    """Whether `name` is that of a speed, a temperature or the like."""
    quantity = named(name, SPEED) or named(name, SAMPLE_RATE)
    return bool(quantity or _NOT_VIBRATION.search(_last_part(name)))


def leaf_name(series: Series) -> str:
    return _last_part(series.name)


def _parent(series: Series) -> str:
    return (series.path or series.name).rpartition(".")[0]


def _last_part(name: str) -> str:
    """The field of a dotted path. The dot of `Temp. bearing` or `Speed 0.5` parts no path."""
    return normalise(re.split(r"\.(?=\w)" if " " not in name else r"\.(?=[^\W\d])", name)[-1])


def _called_time(series: Series) -> bool:
    return bool(_TIME.fullmatch(leaf_name(series))) or series.unit in INTERVAL.units


def _is_axis(series: Series, alone: bool) -> bool:
    values = series.values
    head = values[:_EXCERPT]
    rises, falls = np.count_nonzero(head[1:] > head[:-1]), np.count_nonzero(head[1:] < head[:-1])
    if named(series.name, SPEED):
        return False
    if _called_time(series) and not alone:
        # A signal may be called `s` or `t` too, but it falls as often as it rises.
        return bool(min(rises, falls) <= len(head) / 4)
    # A signal that steps once, as a trigger does, is no axis.
    return bool(rises >= max(min(8, len(head) - 1), 1) and falls <= rises / 20)


def _is_counter(axis: Series) -> bool:
    if time_unit(axis):
        return False
    if leaf_name(axis) and _COUNTER.fullmatch(leaf_name(axis)):
        return True
    return bool(np.median(np.diff(axis.values[:_EXCERPT])) == 1)


def matching(channels: Sequence[Series], wanted: str) -> list[Series]:
    """By name, else by number, else by whole words of a name or path: `DE` for `X097_DE_time`."""
    wanted = wanted.strip()
    if exact := [one for one in channels if wanted == one.name or wanted == one.path != ""]:
        return exact
    if wanted.isdecimal():
        return _numbered(channels, int(wanted))
    words = normalise(wanted)
    return (
        [one for one in channels if normalise(one.name) == words]
        or [one for one in channels if f"_{words}_" in f"_{normalise(one.name)}_"]
        or [one for one in channels if f"_{words}_" in f"_{normalise(one.path)}_"]
    )


def _numbered(channels: Sequence[Series], number: int) -> list[Series]:
    """The one channel whose name bears `number`, then the one at that index, if it is another."""
    bearers = [index for index, channel in enumerate(channels) if _number_in(channel) == number]
    indices = dict.fromkeys([*bearers, number] if len(bearers) == 1 else [number])
    return [channels[index] for index in indices if index < len(channels)]


def _number_in(channel: Series) -> int | None:
    match = _NUMBER_IN_NAME.search(channel.name)
    return int(match[1]) if match else None


def listed(channels: Sequence[Series]) -> str:
    return first_few([channel.name for channel in channels], _MAX_LISTED)
