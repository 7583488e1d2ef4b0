"""Dates along a trend, few and short enough that they do not collide on a phone."""

import contextlib
import math
from datetime import UTC, datetime, timedelta

from bearing_jax.monitoring.timeline import is_date
from bearing_jax.report.charts import Scale, Tick

_MOST_TICKS = 4.5
_MINUTE, _HOUR, _DAY, _MONTH = 60, 3600, 86_400, 30.5 * 86_400
_STEPS = [
    *(1, 2, 5, 10, 20, 30),
    *(_MINUTE * count for count in (1, 2, 5, 10, 20, 30)),
    *(_HOUR * count for count in (1, 2, 3, 6, 12)),
    *(_DAY * count for count in (1, 2, 3, 5, 7, 10, 14, 21)),
]
_MONTH_STEPS = (1, 2, 3, 4, 6, 12, 24, 36, 60, 120, 240, 600)
_LAST_PLACE = 96
"""In percent. A label beyond it would leave the page."""
_EPOCH = datetime(1970, 1, 1)


def time_ticks(x: Scale, position: float, time: str) -> list[Tick]:
    """One `position` with its `time` as written shows whether these are dates, and their zone."""
    ahead, least = _zone_seconds(position, time), (x.high - x.low) / _MOST_TICKS
    if not is_date(position) or least > _MONTH_STEPS[-1] * _MONTH:
        return [tick for tick in x.ticks(int(_MOST_TICKS)) if tick.at <= _LAST_PLACE]
    low, high = x.low + ahead, x.high + ahead
    if step := next((each for each in _STEPS if each >= least), None):
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        moments = [_EPOCH + timedelta(seconds=count * step) for count in counts]
        labels = [_day_or_hour(each, step) for each in moments]
    else:
        months = next(each for each in _MONTH_STEPS if each * _MONTH >= least)
        years = [(_EPOCH + timedelta(seconds=each)).year for each in (low, high)]
        counts = range(12 * years[0] // months * months, 12 * years[1] + 12, months)
        moments = [datetime(count // 12, count % 12 + 1, 1) for count in counts]
        labels = [f"{each:%Y}" if months >= 12 else f"{each:%b %Y}" for each in moments]
    places = (x((each - _EPOCH).total_seconds() - ahead) for each in moments)
    return [Tick(*each) for each in zip(places, labels, strict=True) if 0 <= each[0] <= _LAST_PLACE]


def _day_or_hour(moment: datetime, step: int) -> str:
    if not (moment.hour or moment.minute or moment.second):
        return f"{moment.day} {moment:%b}"
    return f"{moment:%H:%M}" if step >= _MINUTE else f"{moment:%H:%M:%S}"


def _zone_seconds(position: float, time: str) -> float:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() - position
    return 0
