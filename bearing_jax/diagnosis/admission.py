"""Which of a recording's channels can be judged at all."""

from typing import TYPE_CHECKING, NamedTuple

from bearing_jax.data.channel_order import in_order, misfit
from bearing_jax.data.recording import Recording
from bearing_jax.data.screening import screen
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.diagnosis.spectra import MAX_SEGMENT
from bearing_jax.dsp.quality import MIN_RPM

if TYPE_CHECKING:
    from bearing_jax.data.preprocessing import Preprocessing


class Admission(NamedTuple):
    recording: Recording | None
    """With only its usable channels. None if it has none."""
    problems: list[Reason]
    notes: list[Reason]


def admit(recording: Recording, network: "Preprocessing | None" = None) -> Admission:
    """For the bundled model, or for a trained network that needs this of its input."""
    wanted = network.channels if network else ()
    recording = in_order(recording, wanted)
    if wanted and (text := misfit(recording, wanted)):
        return Admission(None, [because(Why.UNFIT, text=text)], [])
    checked = [(each, *_check(each, network)) for each in recording.channels]
    usable = [each for each, problems, _ in checked if not problems]
    shared = set.intersection(*(set(warnings) for *_, warnings in checked))
    warned = dict.fromkeys(
        (None if text in shared else each.channel, text)
        for each, _, warnings in checked
        for text in warnings
    )
    notes = [because(Why.NOTE, channel=channel, text=text) for channel, text in warned]
    if len(usable) < max(len(wanted), 1):
        return Admission(None, next(problems for _, problems, _ in checked if problems), notes)
    notes += [
        because(Why.CHANNEL_LEFT_OUT, channel=each.channel, problem=problems[0])
        for each, problems, _ in checked
        if problems
    ]
    return Admission(recording.with_channels(usable), [], notes)


def _check(
    channel: Recording, network: "Preprocessing | None"
) -> tuple[list[Reason], tuple[str, ...]]:
    quality, rate = screen(channel), channel.sample_rate
    is_signal = channel.signal.ndim == 1 and 0 < rate < float("inf")
    rpm = channel.rpm_range[1] if channel.rpm is None and channel.rpm_range else channel.rpm
    samples = channel.signal.size
    if quality.is_dead:
        return [because(Why.DEAD, text=text) for text in quality.problems], quality.warnings
    if is_signal and network is None and (rpm is None or rpm >= MIN_RPM):
        if samples / rate < (needed := limits.shortest_seconds(rpm, rate)):
            short = because(Why.TOO_SHORT, seconds=samples / rate, needed=needed, rpm=rpm)
            return [short], quality.warnings
        if rpm and limits.MIN_TURNS * 60 / rpm * rate > MAX_SEGMENT:
            return [because(Why.TOO_DENSE, rpm=rpm)], quality.warnings
    problems = quality.problems
    if not problems and network and (shortfall := network.shortfall(samples, rate)):
        problems = (shortfall,)
    return [because(Why.UNFIT, text=text) for text in problems], quality.warnings
