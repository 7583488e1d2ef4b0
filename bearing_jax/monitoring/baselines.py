"""The sound recordings that the user names for a route. The workdir remembers them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from bearing_jax.data.entry import Hints
from bearing_jax.data.names import conditions_in
from bearing_jax.data.points import named_machine, pair_baselines
from bearing_jax.diagnosis.reasons import Why, because
from bearing_jax.diagnosis.verdict import NORMAL
from bearing_jax.diagnosis.words import sentence
from bearing_jax.errors import InputError
from bearing_jax.monitoring.intake import Judge
from bearing_jax.monitoring.measuring import Job, measure_all
from bearing_jax.monitoring.points import Point, printable
from bearing_jax.monitoring.reading import Reading, Vitals
from bearing_jax.monitoring.route import Listed, list_route
from bearing_jax.monitoring.workdir import Workdir


class Offered(Struct, frozen=True):
    key: bytes
    stamp: int
    name: str
    machine: str
    variant: str
    reading: Reading
    objection: str | None


class Baseline(NamedTuple):
    """Of one point."""

    sound: list[Vitals]
    names: list[str]
    notes: list[str]


def offer_baselines(workdir: Workdir, paths: Sequence[Path], hints: Hints, judge: Judge) -> None:
    """Puts these in place of the earlier ones, and reads only what is new among them."""
    before = workdir.setting("baselines", list[Offered])
    listing = list_route(paths, hints, judge.identity, {each.key: each.stamp for each in before})
    results = measure_all(Job(each.entry, judge.model) for each in listing.fresh)
    offered = [each for each in before if each.key in listing.unchanged]
    for each, result in zip(listing.fresh, results, strict=True):
        name = printable(os.fspath(each.entry.path))
        if not result.samples:
            raise InputError(f"{name}: it cannot be a baseline: {result.reading.reason}.")
        machine = named_machine(each.entry.columns) if each.entry.specimen else each.machine
        objection = _objection(each, result.reading)
        names = name, printable(machine), printable(each.variant)
        offered.append(Offered(each.key, each.stamp, *names, result.reading, objection))
    if not offered:
        raise InputError("The baseline names no recording.")
    workdir.keep_setting("baselines", offered)


def baselines_of(workdir: Workdir, points: Sequence[Point]) -> list[Baseline]:
    offered = workdir.setting("baselines", list[Offered])
    if not offered:
        return [Baseline([], [], [])] * len(points)
    wanted, known = (
        [{"machine": each.machine, "channel": each.variant} for each in side]
        for side in (points, offered)
    )
    return [_baseline([offered[at] for at in own]) for own in pair_baselines(wanted, known)]


def _baseline(own: Sequence[Offered]) -> Baseline:
    if not own:
        return Baseline([], [], [sentence(because(Why.NO_OWN_BASELINE))])
    used = [each for each in own if not each.objection]
    notes = [f"the baseline {e.name} is not used: {e.objection}" for e in own if e.objection]
    return Baseline([each.reading.vitals for each in used], [each.name for each in used], notes)


def _objection(listed: Listed, reading: Reading) -> str | None:
    if conditions_in(listed.entry.label or "") - {NORMAL}:
        return f"it is labelled {listed.entry.label}"
    if reading.fault:
        return f"it shows a fault ({reading.fault})"
    return reading.reason if reading.is_blank else None
