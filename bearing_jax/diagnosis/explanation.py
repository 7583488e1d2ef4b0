"""Gives every family of lines its simplest cause, and weighs those that may be a bearing's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.bundled import Coefficients, answers
from bearing_jax.diagnosis.combs import Cause, Comb, Sorter
from bearing_jax.diagnosis.features import Features, comb_features
from bearing_jax.diagnosis.humps import hump_within
from bearing_jax.diagnosis.measurement import ChannelMeasurement, Measurement
from bearing_jax.diagnosis.speed import SpeedSource
from bearing_jax.dsp.envelopes import View
from bearing_jax.dsp.lines import CLEAR, WANDER
from bearing_jax.physics.bearings import Bearing
from bearing_jax.physics.geometries import order_densities
from bearing_jax.physics.kinematics import FAULTS


@dataclass(frozen=True)
class Family:
    """Lines at the multiples of one order."""

    cause: Cause
    order: float
    hertz: float
    depth: float
    """Of modulation: the mean of its first three lines, in the band that shows it best."""
    channel: str | None
    band: tuple[float, float]
    """In Hz."""
    view: View
    weight: float
    """Its depth over five harmonics, less where tones may only be beating."""
    is_impacts: bool
    is_clear: bool
    """Whether three or more of its lines stand clear of the noise in one band."""
    fault: str | None = None
    """For a bearing's, and for another cause's that lies where that fault's would."""
    bearing: str | None = None
    expected: float | None = None
    """The order that the bearing's geometry gives the fault."""
    match: float = 0.0
    """The probability that it is that fault by its order alone, if it is damage."""
    probability: float = 0.0
    """That it is that fault."""
    scattered: float = 0.0
    """The depth of all the harmonics and sidebands of that fault's order, if most are clear."""
    features: Features | None = None

    @property
    def confidence(self) -> float:
        return min(self.probability, 1 if self.expected else limits.WITHOUT_GEOMETRY)


@dataclass(frozen=True)
class Explanation:
    families: tuple[Family, ...]
    """The deepest first."""
    candidates: tuple[Family, ...]
    """The best comb for each fault of each bearing, however faint. The likeliest is first."""

    @property
    def strengths(self) -> dict[str, float]:
        """By fault: the depth of its deepest candidate."""
        depths = ([c.depth for c in self.candidates if c.fault == fault] for fault in FAULTS)
        return {fault: max(own, default=0.0) for fault, own in zip(FAULTS, depths, strict=True)}


def explain(
    measurement: Measurement, bearings: Sequence[Bearing], weights: Coefficients | None = None
) -> Explanation:
    """With no `bearings`, any common one may be there. `weights` replace the bundled model's."""
    families: list[Family] = []
    best: dict[tuple[str | None, str | None], Family] = {}
    for channel in measurement.channels:
        scene = _Scene(measurement, channel, bearings)
        weighed = [_weighed(each, weights) for each in scene.candidates()]
        families += scene.families(weighed)
        for each in weighed:
            key = each.bearing, each.fault
            best[key] = max(best.get(key, each), each, key=_rank)
    families.sort(key=lambda each: -each.weight)
    return Explanation(tuple(families), tuple(sorted(best.values(), key=_rank, reverse=True)))


def candidates(measurement: Measurement, bearings: Sequence[Bearing]) -> list[Family]:
    """Each channel's, before the bundled model has weighed them."""
    scenes = (_Scene(measurement, channel, bearings) for channel in measurement.channels)
    return [each for scene in scenes for each in scene.candidates()]


def _rank(family: Family) -> tuple[float, float]:
    """Of two faults that are both sure, the deeper comes first."""
    return min(family.probability, limits.NAMED), family.weight


def _weighed(family: Family, weights: Coefficients | None) -> Family:
    assert family.features
    is_damage, fits = answers(np.array(family.features), weights)
    # Without a geometry, `_guess` has said how it fits.
    found = is_damage * fits if family.expected else is_damage
    return replace(family, probability=family.match * float(found))


class _Scene:
    """One channel's combs."""

    def __init__(
        self, measurement: Measurement, channel: ChannelMeasurement, bearings: Sequence[Bearing]
    ) -> None:
        speed = measurement.speed
        self._measurement, self._channel, self._bearings = measurement, channel, bearings
        self._error = 0 if speed.source is not SpeedSource.UNSETTLED else limits.UNSETTLED_ERROR
        self._expected = [
            (bearing, fault, bearing.orders.strikes(fault))
            for bearing in bearings
            if bearing.orders
            for fault in FAULTS
        ]
        # Noise hides how sharp any impacts are.
        self._is_sharp = (
            channel.spectra.kurtosis.max() > limits.SHARP
            or channel.floor_share > limits.MOSTLY_NOISE
        )
        self._sorter = sorter = Sorter(channel.spectra, speed.rpm / 60)
        wholes = {round(order) for *_, order in self._expected}
        shaft = sorter.take_shaft(WANDER / 2, channel.slipping, filter(self._best_match, wholes))
        blur = (speed.highest / speed.lowest - 1) / 2
        mains = sorter.take_mains(blur) if blur < limits.MAINS_BLURRED else []
        self._scattered = {
            order: sorter.scattered_near(order)
            for _, fault, order in self._expected
            if fault != "ball"
        }
        rest = sorter.take_rest([each.orders for each in bearings if each.orders])
        rest = [each._replace(cause=self._cause(each)) for each in rest]
        self._combs = [*shaft, *mains, *rest]
        self._free = [each for each in rest if each.cause is Cause.UNEXPLAINED]

    def candidates(self) -> Iterator[Family]:
        for bearing, fault, expected in self._expected:
            matches = [c for c in self._free if self._best_match(c.order) == (bearing, fault)]
            lowest, highest = (expected * (1 + each / 2) for each in limits.SLIP[fault])
            matches += self._humps(bearing, expected) if fault == "ball" else []
            comb = max([*matches, self._sorter.best_within(lowest, highest)], key=self._weight)
            slip = self._slip(comb.order, fault, expected)
            cage = bearing.orders.ftf if bearing.orders else 0
            cage *= comb.order / expected if fault == "ball" else 1
            found = self._candidate(comb, fault, slip, cage)
            share = self._share(comb, fault, expected, cage)
            found = replace(found, scattered=self._scattered.get(expected, 0.0))
            yield replace(found, bearing=bearing.name, expected=expected, match=share)
        unknown = [each for each in self._bearings or (None,) if not (each and each.orders)]
        for comb in self._free if unknown else ():
            if comb.order > limits.LOWEST_FAULT_ORDER and not self._best_match(comb.order):
                yield max((self._guess(comb, each) for each in unknown), key=lambda f: f.match)

    def families(self, candidates: Sequence[Family]) -> Iterator[Family]:
        likely = {each.order: each for each in candidates if each.probability > limits.SUSPECTED}
        yield from likely.values()
        for comb in self._combs:
            if comb.order in likely or not (comb.clarity > CLEAR).any():
                continue
            family = self._family(comb)
            if match := self._best_match(comb.order):
                family = replace(family, bearing=match[0].name, fault=match[1])
            yield family

    def _humps(self, bearing: Bearing, expected: float) -> list[Comb]:
        """Only among impacts, and at a steady speed: any other blurs lines into humps."""
        speed, spectra = self._measurement.speed, self._channel.spectra
        if not speed.is_steady or spectra.kurtosis[View.RANDOM] < limits.IMPULSIVE:
            return []
        edges = (expected * (1 + each) for each in limits.SLIP["ball"])
        hump = hump_within(spectra, speed.rpm / 60, *edges)
        return [hump] if hump and self._best_match(hump.order) == (bearing, "ball") else []

    def _cause(self, comb: Comb) -> Cause:
        if comb.is_hump:
            return comb.cause
        if self._is_in_step(comb):
            return Cause.SHAFT
        return Cause.MAINS if self._is_a_drives(comb) else comb.cause

    def _is_a_drives(self, comb: Comb) -> bool:
        """A motor's field pulls smoothly, twice a cycle of its supply, and runs a little ahead."""
        poles = 2 * round(comb.order / 2)
        weighted = comb.depth * self._sorter.weights
        first, *others = weighted[:, weighted.sum(0).argmax()]
        is_ahead = 0 < poles <= limits.MOST_POLES and 0 < comb.order / poles - 1 < limits.MOTOR_SLIP
        return is_ahead and sum(others) < limits.SMOOTH * first

    def _is_in_step(self, comb: Comb) -> bool:
        """With the shaft, or with the stated speed, which may be that of its driver."""
        whole, measurement = round(comb.order), self._measurement
        if not whole or whole == self._channel.slipping:
            return False
        distance = abs(comb.order / whole - 1)
        to_fault = min((abs(comb.order / each - 1) for *_, each in self._expected), default=1)
        if distance < min(limits.IN_STEP + self._error / 2, max(to_fault, WANDER + self._error)):
            return True
        if not measurement.stated_rpm:
            return False
        multiple = comb.order * measurement.speed.rpm / measurement.stated_rpm
        return abs(multiple - round(multiple)) < min(limits.STATED_EXACTLY, to_fault) * multiple

    def _slip(self, order: float, fault: str, expected: float) -> float:
        """As a share of the most that is allowed."""
        slip, (below, above) = order / expected - 1, limits.SLIP[fault]
        return abs(slip) / ((above if slip > 0 else -below) + self._error)

    def _best_match(self, order: float) -> tuple[Bearing, str] | None:
        """A line is one fault's. Balls fail less often than races, so they yield a little."""
        slips = [
            (slip + (limits.BALL_YIELDS if fault == "ball" else 0), at)
            for at, (_, fault, expected) in enumerate(self._expected)
            if (slip := self._slip(order, fault, expected)) <= 1
        ]
        return self._expected[min(slips)[1]][:2] if slips else None

    def _share(self, comb: Comb, fault: str, expected: float, cage: float) -> float:
        """The chance that it is this fault, and not another of a bearing that was misnamed."""
        if self._cause(comb) is not Cause.UNEXPLAINED:
            return 0.0
        usual = limits.USUAL_SLIP + self._error
        own = math.exp(-abs(comb.order / expected - 1) / usual) / (2 * usual)
        common, split = order_densities(None, comb.order), self._split_odds(comb, cage)
        others = sum(common[each] * split[each] for each in FAULTS if each != fault)
        return own / (own + limits.MISNAMED * others / max(split[fault], 1))

    def _split_odds(self, comb: Comb, cage: float) -> dict[str, float]:
        """An inner race and a ball pass through the load. An outer race seldom does."""
        odds = {"outer": 1.0}
        for fault, spacing in (("inner", 1), ("ball", cage)):
            sidebands = self._sorter.sidebands_of(comb, spacing) / limits.EVEN_SIDEBANDS
            odds[fault] = float(np.clip(sidebands**2, *limits.SIDEBAND_ODDS[fault]))
        return odds

    def _guess(self, comb: Comb, bearing: Bearing | None) -> Family:
        """The likeliest fault over all the geometries that the bearing may have."""
        lowest, highest = limits.CAGE_ORDERS
        cage = next((each.order for each in self._combs if lowest < each.order < highest), 0)
        split = self._split_odds(comb, cage)
        density = common = order_densities(None, comb.order)
        if bearing and bearing.designation:
            own = order_densities(bearing.designation, comb.order)
            density = {each: own[each] + limits.MISNAMED * common[each] for each in FAULTS}
        odds = {each: limits.FAULT_SHARES[each] * density[each] * split[each] for each in FAULTS}
        fault = max(odds, key=odds.__getitem__)
        found = self._candidate(comb, fault, 0, cage)
        share = float(odds[fault] / (sum(odds.values()) + limits.OTHER_DENSITY))
        if not (found.is_impacts and self._is_sharp):
            share = min(share, limits.SMOOTH_MATCH)
        return replace(found, bearing=bearing.name if bearing else None, match=share)

    def _candidate(self, comb: Comb, fault: str, slip: float, cage: float) -> Family:
        cages = [c for c in self._combs if abs(c.order - cage) < limits.CAGE_SLIP * cage]
        features = comb_features(
            comb.depth,
            comb.clarity,
            self._sorter.weights,
            fault=fault,
            slip=slip,
            sidebands=self._sorter.sidebands_of(comb, cage if fault == "ball" else 1),
            noise=self._channel.floor_share,
            cage=max(map(self._weight, cages), default=0),
            is_hump=comb.is_hump,
        )
        return replace(self._family(comb), cause=Cause.BEARING, fault=fault, features=features)

    def _weight(self, comb: Comb) -> float:
        return float((comb.depth.sum(0) * self._sorter.weights).max())

    def _family(self, comb: Comb) -> Family:
        weighted = comb.depth * self._sorter.weights
        best = int(weighted.sum(0).argmax())
        view, low, high = self._channel.spectra.bands[best]
        weight, broad = weighted[:, best].sum(), weighted[:, [View.RANDOM, View.EVEN]].sum(0).max()
        is_clear = comb.clarity > CLEAR
        is_broad = broad > limits.BROAD and (self._is_sharp or comb.cause is not Cause.UNEXPLAINED)
        return Family(
            cause=comb.cause,
            order=float(comb.order),
            hertz=float(comb.order * self._measurement.speed.rpm / 60),
            depth=float(comb.depth[:3, best].mean()),
            channel=self._channel.name,
            band=(low, high),
            view=view,
            weight=float(weight),
            is_impacts=bool(weight > limits.DEEP or is_broad),
            is_clear=bool(is_clear.sum(0).max() >= limits.CLEAR_LINES),
        )
