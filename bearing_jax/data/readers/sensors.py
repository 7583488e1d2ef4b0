"""Tables that hold several sensors' samples in one column, which would pass for one signal."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from bearing_jax.data.names import normalise
from bearing_jax.data.readers.contents import Series
from bearing_jax.errors import InputError

_SENSOR_COLUMN = re.compile(r"(sensor|channel|ch|axis|achse|kanal|variable)(_?(id|no|name))?")
_MAX_SENSORS = 16
"""A column with more values than this is a signal that happens to be called `sensor`."""


def names_sensors(name: str) -> bool:
    """Whether a column of this name may say whose sample each row is."""
    return bool(_SENSOR_COLUMN.fullmatch(normalise(name)))


def refuse_several(name: str, sensors: Collection[object]) -> None:
    """`sensors` are the distinct values of the column `name`."""
    listed = sorted(str(sensor) for sensor in sensors if sensor not in ("", None))
    if 1 < len(listed) <= _MAX_SENSORS:
        raise InputError(
            f"its column {name} shares the rows among {', '.join(listed)}. "
            "Export a column for each."
        )


def refuse_numbered_sensors(series: Sequence[Series]) -> None:
    """Sensors may go by number. A lone column is the signal, whatever its name."""
    for one in series:
        if len(series) > 1 and one.values.dtype.kind in "iu" and names_sensors(one.name):
            refuse_several(one.name, np.unique(one.values).tolist())
