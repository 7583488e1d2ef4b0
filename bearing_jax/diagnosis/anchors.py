"""Names for a target's recordings that rest on physics, and so carry across machines."""

from collections.abc import Collection

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.familiar import Familiar, resemblance
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.verdict import NORMAL


def anchor(recording: Recording, classes: Collection[str], source: Familiar) -> str | None:
    """The one of the source's classes that physics is sure of, if any.

    "Normal" is only the absence of a fault's lines, and some faults have none. So it is withheld
    from a recording that looks more like one of the source's faults than like its healthy state.
    """
    found = judge(None, recording)
    name = found.verdict.verdict
    if name == NORMAL and found.measurement:
        nearest = resemblance(source, found.measurement.channels[0].profile, NORMAL)
        if nearest.to_any < min(nearest.to_class, limits.SAME_RIG_DB):
            return None
    return name if name in classes else None
