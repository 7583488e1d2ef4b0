"""Finding the tachometer that the user names, and placing its samples in time."""

from collections.abc import Sequence

import numpy as np

from bearing_jax.data.channels import listed, matching, one_called, time_axis, time_unit
from bearing_jax.data.conditions import find_sample_rate
from bearing_jax.data.quantities import SPEED, named
from bearing_jax.data.readers.contents import Contents, Series
from bearing_jax.data.recording import Tachometer
from bearing_jax.errors import InputError

_FEWEST_PULSES = 3
_ABOUT_AS_LONG = 0.9
"""The share of the recording that a tachometer must cover at a rate that is not its own."""


def find_tachometer(
    contents: Contents, channels: Sequence[Series], wanted: str | None
) -> Series | None:
    """Times of pulses, and a speed that only rises, look like axes and are not among `channels`."""
    if wanted is None:
        return None
    known = {id(one.values) for one in channels}
    places = (
        (one, at if one.place is None else one.place) for at, one in enumerate(contents.series)
    )
    others = [
        one._replace(name=one.name or f"column_{place}", place=place)
        for one, place in places
        if id(one.values) not in known
    ]
    if wanted.isdecimal():
        # A first column holds the times, which an index leaves out.
        found = matching(channels, wanted)
        found += [one for one in others if one.name == f"column_{wanted}" and one.place]
    else:
        found = matching([*channels, *others], wanted)
    if not found:
        names = listed([*channels, *others])
        raise InputError(f"has no channel called {wanted!r}. Give --tachometer one of {names}.")
    return one_called(found, wanted, channels, "--tachometer")


def timed(
    series: Series,
    contents: Contents,
    axes: Sequence[Series],
    signal: Series,
    rate: float,
    pulses: float | None,
) -> Tachometer:
    """The tachometer beside `signal`, which is sampled at `rate`."""
    values, seconds = series.values.astype(float), len(signal.values) / rate
    tachometer = Tachometer(values, rate, pulses or 1, series.name, _speed_unit(series))
    known = values[np.isfinite(values)]
    # A table pads its shorter columns with blanks or zeros.
    known = np.trim_zeros(known, "b")
    if not tachometer.unit and 2 * len(known) < len(signal.values) and (np.diff(known) > 0).all():
        times = _from_the_start(known, series, time_axis(axes, signal, contents.series))
        if np.count_nonzero((times >= 0) & (times <= seconds)) >= _FEWEST_PULSES:
            return tachometer._replace(signal=times, sample_rate=None)
        if len(values) != len(signal.values):
            raise InputError(
                f"its tachometer {series.name} seems to hold the times of pulses, but fewer than "
                f"{_FEWEST_PULSES} lie in the recording's {seconds:.3g} s. Give them in seconds."
            )
    if len(values) == len(signal.values):
        return tachometer
    own = find_sample_rate(contents, series, time_axis(axes, series, contents.series), None).value
    if own is None or (own == rate and len(values) < _ABOUT_AS_LONG * len(signal.values)):
        raise InputError(
            f"its tachometer {series.name} has {len(values)} samples beside the signal's "
            f"{len(signal.values)}, and no sample rate of its own. Export both at one rate."
        )
    return tachometer._replace(sample_rate=own)


def _speed_unit(series: Series) -> str:
    match = named(series.name, SPEED) or named(f"speed {series.unit}", SPEED)
    return "" if match is None else "rpm" if match.scale == 1 else "hz"


def _from_the_start(pulses: np.ndarray, series: Series, times: Series | None) -> np.ndarray:
    """In seconds. Pulses that lie along the file's own times are on that clock."""
    start = 0.0
    if times is not None:
        first, last = (float(each) * (time_unit(times) or 1) for each in times.values[[0, -1]])
        middle = np.median(pulses) * (time_unit(series) or 1)
        start = first if first <= middle <= last else 0.0
    return pulses * (time_unit(series) or 1) - start
