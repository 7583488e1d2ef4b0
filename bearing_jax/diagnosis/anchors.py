"""Names for a target's recordings that rest on physics, and so carry across machines."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.baseline import has_roughened
from bearing_jax.diagnosis.familiar import Familiar, resemblance
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.verdict import NORMAL
from bearing_jax.dsp.profile import Profile

_MOST_PEERS = 40
"""That each recording is compared with, so that the work grows only as the target does."""


class _Seen(NamedTuple):
    name: str
    machine: str | None
    profile: Profile | None = None
    """Only of one in which no fault is seen."""
    rpm: float = 0.0


def anchors(
    recordings: Sequence[Recording], classes: Collection[str], source: Familiar
) -> list[str | None]:
    """For each, the one of the source's classes that physics is sure of, if any.

    "Normal" is only the absence of a fault's lines, and some faults have none. So it is withheld
    from a recording that is like one of the source's faults, or rougher than its machine's others.
    """
    seen = [_look_at(each) for each in recordings]
    return [
        each.name if each.name in classes and not _may_be_faulty(each, seen, source) else None
        for each in seen
    ]


def _look_at(recording: Recording) -> _Seen:
    found = judge(None, recording)
    name, measured = found.verdict.verdict, found.measurement
    if name != NORMAL or measured is None:
        return _Seen(name, recording.machine)
    return _Seen(name, recording.machine, measured.channels[0].profile, measured.speed.rpm)


def _may_be_faulty(one: _Seen, target: Sequence[_Seen], source: Familiar) -> bool:
    if one.profile is None:
        return False
    nearest = resemblance(source, one.profile, NORMAL)
    if nearest.to_any < min(nearest.to_class, limits.SAME_RIG_DB):
        return True
    peers = [each for each in target if each.profile and each.machine == one.machine]
    rougher = [
        has_roughened(one.profile, each.profile, one.rpm / each.rpm)
        for each in peers[:: 1 + len(peers) // _MOST_PEERS]
        if each.profile and each is not one
    ]
    return any(rougher) and sum(rougher) >= limits.QUIETER_SHARE * len(rougher)
