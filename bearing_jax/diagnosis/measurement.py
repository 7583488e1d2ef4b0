"""Measures a recording once: its speed, and each channel's spectra. It knows nothing of faults."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from bearing_jax.data.recording import Recording
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.shaft import has_narrow_line
from bearing_jax.diagnosis.spectra import Spectra, measure_spectra
from bearing_jax.diagnosis.speed import Speed, SpeedSource, Statement, about, settle, stated
from bearing_jax.dsp.angle import SpeedCourse
from bearing_jax.dsp.band import filled_hz, floor_share, unfiltered_hz
from bearing_jax.dsp.lines import pick
from bearing_jax.dsp.lock import slips
from bearing_jax.dsp.profile import Lifeless, Profile, profile
from bearing_jax.dsp.tachometer import TachometerReading, read_tachometer
from bearing_jax.dsp.tracking import Tracking, follow
from bearing_jax.physics.kinematics import FAULTS, FaultOrders

_TOP_ORDER = 40
_SHAFT_ORDERS = 12
_WHOLE_ORDERS = np.arange(3, 17)


@dataclass(frozen=True, eq=False)
class ChannelMeasurement:
    name: str | None
    profile: Profile
    spectra: Spectra
    filled_hz: float
    unfiltered_hz: float
    floor_share: float
    slipping: int | None
    """A multiple of the shaft's speed at which there are deep impacts that slip against it."""


@dataclass(frozen=True, eq=False)
class Measurement:
    speed: Speed
    seconds: float
    channels: tuple[ChannelMeasurement, ...]
    stated_rpm: float | None = None
    is_blurred: bool = False
    """Whether lines move with a speed that could not be followed."""
    tachometer_failed: bool = False

    @property
    def revolutions(self) -> float:
        return self.seconds * self.speed.rpm / 60

    def channel(self, name: str | None) -> ChannelMeasurement:
        """The one of that name, or else the first."""
        return next((each for each in self.channels if each.name == name), self.channels[0])


def top_order(bearings: Iterable[FaultOrders]) -> float:
    """How far envelope spectra reach: past five harmonics of the fastest fault."""
    return max([_TOP_ORDER, *(5.5 * each.strikes(fault) for each in bearings for fault in FAULTS)])


def measure(recording: Recording) -> Measurement:
    """Of a recording whose channels have all passed `screen`."""
    if (tachometer := recording.tachometer) is None:
        return _measure(recording, None)
    signal, rate, pulses, _, unit = tachometer
    seconds = len(recording.signal) / recording.sample_rate
    reading = read_tachometer(np.asarray(signal), rate, pulses, unit, seconds)
    if reading is None:
        return replace(_measure(recording, None), tachometer_failed=True)
    measured = _measure(recording, reading)
    if not measured.speed.is_shown:
        # An unplugged tachometer can pick up the mains, and look like a steady shaft.
        alone = _measure(recording, None)
        if alone.speed.is_shown and not alone.speed.rival:
            return replace(alone, tachometer_failed=True)
    speed, slack = measured.speed, 1 + 2 * limits.NAMEPLATE_ERROR
    if recording.rpm and not speed.lowest / slack < recording.rpm < speed.highest * slack:
        return replace(measured, speed=speed._replace(rival=recording.rpm))
    return measured


def _measure(recording: Recording, reading: TachometerReading | None) -> Measurement:
    channels, known = recording.channels, stated(recording)
    seconds = len(recording.signal) / recording.sample_rate
    course, is_lost = reading.course if reading else None, False
    if reading and reading.hertz:
        known = about(reading.hertz, limits.NAMEPLATE_ERROR, SpeedSource.TACHOMETER)
    speed, spectra = _along(course, recording, known)
    if not reading and _may_have_changed(speed, channels, seconds):
        course, is_lost = _followed(channels, known)
        if course:
            speed, spectra = _along(course, recording, known)
    hertz = speed.rpm / 60
    measured = tuple(
        ChannelMeasurement(
            name=channel.channel,
            profile=profile(channel.signal, channel.sample_rate, speed.rpm),
            spectra=own,
            filled_hz=float(filled_hz(own.amplitude, own.lines.resolution)),
            unfiltered_hz=unfiltered_hz(own.amplitude, own.lines.resolution),
            floor_share=float(floor_share(own.amplitude, own.lines.resolution)),
            slipping=_slipping(channel, own, course, hertz),
        )
        for channel, own in zip(channels, spectra, strict=True)
    )
    return Measurement(speed, seconds, measured, recording.rpm, is_lost)


def _along(
    course: SpeedCourse | None, recording: Recording, known: Statement
) -> tuple[Speed, list[Spectra]]:
    """The speed and each channel's spectra, if the speed ran that course or else was steady."""
    slowest, fastest = np.percentile(course.pace(), [2, 98]) if course else np.ones(2)
    is_run_up = fastest / slowest > 1 + limits.NAMEPLATE_ERROR
    if is_run_up and known.source is not SpeedSource.TACHOMETER:
        # The stated speed may be that of any moment.
        lowest, highest = known.lowest / fastest, known.highest / slowest
        known = Statement(lowest, highest, None, SpeedSource.UNSETTLED)
    top = top_order(each.orders for each in recording.bearings if each.orders)

    def spectra_at(hertz: float, top_hz: float) -> list[Spectra]:
        channels = recording.channels
        return [measure_spectra(c.signal, c.sample_rate, course, hertz, top_hz) for c in channels]

    spectra = spectra_at(known.middle, max(top * known.middle, _SHAFT_ORDERS * known.highest))
    speed = settle(spectra, known)
    hertz = speed.rpm / 60
    if not 1 / limits.MISJUDGED < hertz / known.middle < limits.MISJUDGED:
        spectra = spectra_at(hertz, top * hertz)
    lowest, highest = float(slowest * speed.rpm), float(fastest * speed.rpm)
    is_steady = speed.is_shown and not course and any(has_narrow_line(s, hertz) for s in spectra)
    return speed._replace(lowest=lowest, highest=highest, is_steady=is_steady), spectra


def _may_have_changed(speed: Speed, channels: tuple[Recording, ...], seconds: float) -> bool:
    """Following a speed takes longer than all the rest, and most recordings prove it needless."""
    if speed.is_steady or seconds < limits.FOLLOWED_SECONDS:
        return False
    # Plain noise with no sign of a speed has nothing to follow, and chance would find a course.
    seen = (profile(each.signal, each.sample_rate).lifeless for each in channels)
    return not (speed.is_guess and all(each in (Lifeless.NOISE, Lifeless.HUM) for each in seen))


def _followed(channels: tuple[Recording, ...], known: Statement) -> Tracking:
    """By the first channel that shows a course."""
    is_lost = False
    for each in channels:
        tracking = follow(each.signal, each.sample_rate, known.middle)
        if tracking.course:
            return tracking
        is_lost |= tracking.is_lost
    return Tracking(None, is_lost)


def _slipping(
    channel: Recording, spectra: Spectra, course: SpeedCourse | None, shaft_hz: float
) -> int | None:
    lines = spectra.lines
    hertz = shaft_hz * _WHOLE_ORDERS[:, None] * np.arange(1, 4)
    reach = lines.reach(hertz) + limits.IN_STEP * hertz
    found = lines.strongest(hertz, lines.amplitude.max(1, initial=0), reach)
    depth = pick(lines.amplitude, found).sum(1)
    at, band = np.unravel_index(depth.argmax(), depth.shape)
    if depth[at, band] < limits.BROAD or found[at, 0] < 0:
        return None
    whole = int(_WHOLE_ORDERS[at])
    sides = shaft_hz * np.array([whole - 1, whole + 1, whole // 2])
    beside = lines.strongest(sides, lines.amplitude[:, band], lines.reach(sides))
    if pick(lines.amplitude[:, band], beside).max() > lines.amplitude[found[at, 0], band] / 2:
        return None  # It is only one of the shaft's many harmonics.
    order, edges = lines.hertz[found[at, 0]] / shaft_hz, spectra.bands[band][1:]
    has_slipped = slips(channel.signal, channel.sample_rate, course, shaft_hz, order, edges)
    return whole if has_slipped else None
