"""Which measuring point a manifest's row belongs to. A point is one place on one machine."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

Columns = Mapping[str, str]
_POINT_COLUMNS = ("machine", "asset", "point", "sensor")


def machine_of(columns: Columns) -> str:
    """What tells a row's measuring point from the others'. Each has a trend of its own."""
    # A machine's trend goes on when its bearing is replaced.
    return named_machine(columns) or columns.get("specimen", "")


def named_machine(columns: Columns) -> str:
    return ", ".join(_named(columns).values())


def point_key(name: str) -> str:
    """`Pump 3` and `pump-3` are one point. `P1-11` and `P11-1` are not."""
    spaced = " ".join(re.split(r"[-_\s]+", name.casefold())).strip()
    return re.sub(r"(?<!\d) | (?!\d)", "", spaced)


def pair_baselines(recordings: Sequence[Columns], baselines: Sequence[Columns]) -> list[list[int]]:
    """For each recording, the places in `baselines` of those from its own point and channel.

    A row that leaves its point open is paired only if there is just one that it can mean.
    """
    points, known = [_point(each) for each in recordings], [_point(each) for each in baselines]
    distinct = set(points)
    places = defaultdict(list)
    for at, old in enumerate(known):
        places[old].append(at)

    @cache
    def is_clear(old: _Point) -> bool:
        return _is_one([new for new in distinct if _is_one([old, new])])

    @cache
    def fitting(new: _Point) -> list[int]:
        if new in places:
            return places[new]
        fits = [old for old in places if _is_one([old, new]) and is_clear(old)]
        return sorted(at for old in fits for at in places[old]) if _is_one(fits) else []

    return [
        _on_channel(row.get("channel", ""), fitting(point), baselines)
        for row, point in zip(recordings, points, strict=True)
    ]


_Point = frozenset[tuple[str, str]]


def _named(columns: Columns) -> dict[str, str]:
    return {name: columns[name] for name in _POINT_COLUMNS if columns.get(name)}


def _point(columns: Columns) -> _Point:
    return frozenset((column, point_key(name)) for column, name in _named(columns).items())


def _is_one(points: Sequence[_Point]) -> bool:
    """Whether no two of them fill the same column differently."""
    cells = frozenset().union(*points)
    return len(cells) == len(dict(cells))


def _on_channel(channel: str, places: list[int], baselines: Sequence[Columns]) -> list[int]:
    """Some loggers name one channel anew in every file, so another name alone excludes nothing."""
    return [at for at in places if baselines[at].get("channel", "") == channel] or places
