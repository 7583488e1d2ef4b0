"""The geometry of the page's charts. Its size does not grow with a recording's length.

Marks and ticks are placed in percent of the plot, so that text keeps its size on any screen.
Paths are drawn in a square of `SIDE` units, which the page stretches over the plot.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

SIDE = 1000

TREND_COLUMNS = 200

_WAVEFORM_COLUMNS = 400
_SPECTRUM_COLUMNS = 400
_DECIBELS_SHOWN = 80
_MAX_BARS = 100


class Tick(NamedTuple):
    at: float
    label: str


class Scale(NamedTuple):
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(float(100 * (value - self.low) / (self.high - self.low)), 2)

    def share(self, values: np.ndarray) -> np.ndarray:
        return 100 * (values - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[Tick]:
        """At multiples of 1, 2 or 5 times a power of ten."""
        least = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least * (1 - 1e-9))
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [Tick(self(count * step), f"{count * step:.6g}") for count in counts]


class Dot(NamedTuple):
    x: float
    y: float
    style: str
    title: str


class Span(NamedTuple):
    start: float
    width: float
    style: str


@dataclass(frozen=True)
class Chart:
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    line: str = ""
    reference: str = ""
    """A second line, to compare the first with."""
    areas: Sequence[tuple[str, str]] = ()
    """Each one's style and path."""
    dots: Sequence[Dot] = ()
    spans: Sequence[Span] = ()
    """A strip of colours under the plot."""
    marks: Sequence[Tick] = ()
    """Upright lines with a word above each."""


def waveform(signal: np.ndarray, sample_rate: float) -> Chart | None:
    """About its middle level, with the extremes of each stretch so that no impact is skipped."""
    starts = np.arange(0, len(signal), -(-len(signal) // _WAVEFORM_COLUMNS))
    extremes = np.stack([np.fmin.reduceat(signal, starts), np.fmax.reduceat(signal, starts)], 1)
    known = (np.abs(extremes.astype(float)) < 1e300).all(1)
    if not known.any():
        return None
    values = extremes[known].astype(float)
    values -= np.median(values.mean(1))
    peak = 1.05 * np.abs(values).max()
    x = Scale(0, len(signal) / sample_rate)
    y = Scale(-peak, peak) if peak > 1e-300 else Scale(-1, 1)
    times = np.repeat(starts[known] / sample_rate, 2)
    return Chart(x.ticks(6), y.ticks(5), _line(x, times, y, values.ravel()))


def spectrum(
    x: Scale,
    axis: np.ndarray,
    values: np.ndarray,
    reference: np.ndarray | None = None,
    least_top: float = 0,
    marks: Sequence[Tick] = (),
    most_ticks: int = 10,
) -> Chart:
    """With the highest value of each stretch, so that no line is skipped."""
    shown = np.flatnonzero(axis <= x.high)
    starts = shown[:: -(-len(shown) // SIDE)]
    curves = [values] if reference is None else [values, reference]
    peaks = np.maximum.reduceat(np.nan_to_num(np.stack(curves)[:, shown]), starts, axis=1)
    y = Scale(0, 1.05 * max(float(peaks.max()), least_top) or 1)
    middles = np.add.reduceat(axis[shown], starts) / np.diff(starts, append=len(shown))
    line, *others = (_line(x, middles, y, each) for each in peaks)
    return Chart(x.ticks(most_ticks), y.ticks(5), line, "".join(others), marks=marks)


def decibels(hertz: np.ndarray, levels: np.ndarray) -> Chart:
    """With the highest value of each stretch."""
    starts = np.arange(1, len(hertz), -(-len(hertz) // _SPECTRUM_COLUMNS))
    peaks = np.maximum.reduceat(levels, starts)
    top = float(peaks.max()) + 3
    x, y = (
        Scale(0, float(hertz[-1])),
        Scale(max(float(peaks.min()) - 3, top - _DECIBELS_SHOWN), top),
    )
    return Chart(x.ticks(5), y.ticks(4), _line(x, hertz[starts], y, peaks.clip(y.low)))


def stacked_shares(shares: np.ndarray, styles: Sequence[str], seconds: float) -> Chart:
    """A bar for each row of (windows, classes), or for each run of rows where there are many."""
    bars = np.array([each.mean(0) for each in np.array_split(shares, min(len(shares), _MAX_BARS))])
    tops = np.rint(SIDE * (1 - bars.cumsum(1))).astype(int)
    heights = -np.diff(tops, axis=1, prepend=SIDE)
    pitch = SIDE / len(bars)
    width = pitch - min(pitch / 8, 4)
    areas = []
    for style, top, height in zip(styles, tops.T, heights.T, strict=True):
        boxes = (
            f"M{bar * pitch:.1f} {top[bar]}h{width:.1f}v{height[bar]}h{-width:.1f}z"
            for bar in np.flatnonzero(height)
        )
        areas.append((style, "".join(boxes)))
    y_ticks = [Tick(at, f"{at}%") for at in (0, 50, 100)]
    return Chart(Scale(0, seconds).ticks(8), y_ticks, areas=areas)


def trend(
    frame: Chart,
    x: Scale,
    times: np.ndarray,
    values: np.ndarray,
    dots: Sequence[Dot],
    least_top: float,
) -> Chart:
    """Draws into a `frame` that has the time axis, with the highest value of each stretch."""
    y = Scale(1.08 * min(values.min(), 0), 1.08 * max(values.max(), least_top) or 1)
    columns = (x.share(times) * TREND_COLUMNS / 100).astype(int)
    starts = np.flatnonzero(np.diff(columns, prepend=-1))
    line = _line(x, times[starts], y, np.maximum.reduceat(values, starts))
    placed = [dot._replace(x=x(dot.x), y=y(dot.y)) for dot in dots]
    return replace(frame, y_ticks=y.ticks(4), line=line, dots=placed)


def _line(x: Scale, across: np.ndarray, y: Scale, up: np.ndarray) -> str:
    """In whole steps from each point to the next, which take the fewest characters."""
    shares = (across - x.low) / (x.high - x.low), (y.high - up) / (y.high - y.low)
    steps = np.diff(np.rint(SIDE * np.stack(shares, 1)).astype(int), axis=0, prepend=0)
    moves = steps[np.r_[True, steps[1:].any(1)]].ravel().tolist()
    return "m" + " ".join(map(str, moves)).replace(" -", "-")
