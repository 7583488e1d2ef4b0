"""Reasons in plain words for a technician, each with the next step that fits it."""

from collections.abc import Mapping
from typing import Any

from bearing_jax.diagnosis.reasons import Reason, Why

_PARTS = {"inner": "the inner race", "outer": "the outer race", "ball": "a ball or roller"}
_CAUSES = {
    "shaft": "a shaft harmonic",
    "mains": "the mains or twice the mains",
    "lower_comb": "a belt or the cage",
    "gears": "gears",
    "bearing": "a bearing",
    "unexplained": "no known cause",
}
_CHECK_SENSOR = "Check that the machine was running, then the sensor and its cable. Record again."
_RECORD_AGAIN = "Record again in a few days at the same point, and see whether it has grown."
_FIND_THE_CHANGE = "Check the sensor's mounting, the load and the lubrication, then record again."
_GIVE_FACTS = "Give the speed with --rpm and the bearing with --bearing."
_TRAIN_ON_IT = "Diagnose it without --model, or train with recordings of this machine."
_WIDER_BAND = (
    "Record acceleration at 12 kHz or more, unfiltered, with the sensor fixed to the housing."
)
_RATE = "{order:.2f} times a revolution ({hertz:.1f} Hz){on_channel}"

_WORDS: dict[Why, tuple[str, str]] = {
    Why.UNREADABLE: ("{text}", "Check the file, or export it again."),
    Why.UNFIT: ("{text}", "Mend that, and record again."),
    Why.DEAD: ("{text}", _CHECK_SENSOR),
    Why.TOO_SHORT: (
        "too short: it lasts {seconds:.3g} s, and a verdict needs {needed:g} s{at_rpm}",
        "Record for at least {needed:g} s. Ten seconds or more find fainter faults.",
    ),
    Why.TOO_DENSE: (
        "at {rpm:g} rpm a revolution has too many samples",
        "Record at a lower sample rate.",
    ),
    Why.PLAIN_NOISE: ("the signal is plain noise, as from a stopped machine", _CHECK_SENSOR),
    Why.PLAIN_HUM: (
        "the signal is plain noise and mains hum, as from a stopped machine",
        _CHECK_SENSOR,
    ),
    Why.FAULT: (
        f"impacts repeat {_RATE}, as from a fault on {{part}}{{of_bearing}}",
        "Plan to replace the bearing. Until then, record it often to see how fast it worsens.",
    ),
    Why.NO_FAULT_SEEN: ("no bearing fault seen", "Record again at the usual interval."),
    Why.LEFT_OVER: (f"the vibration also swells {_RATE}, from {{cause}}", ""),
    Why.PURE_TONE: (
        "the signal is a pure tone, as from a calibrator or a generator",
        _CHECK_SENSOR,
    ),
    Why.LONE_TONE: (
        "the signal is a tone in plain noise, with no sign of a turning shaft",
        _CHECK_SENSOR,
    ),
    Why.NO_SPEED: (
        "the shaft's speed cannot be found in the signal",
        "Give the speed with --rpm, or record a tachometer and give --tachometer.",
    ),
    Why.OTHER_SPEED: (
        "the speed is in doubt: there are grounds for {rival:.0f} rpm as well as {rpm:.0f} rpm",
        "Measure the speed of the shaft that this bearing carries, and give it with --rpm. "
        "With a tachometer, check --pulses.",
    ),
    Why.FAINT_FAULT: (
        f"there are signs of a fault on {{part}}{{of_bearing}}, at {_RATE}, but too few to be sure",
        "Record for longer, with the sensor fixed to the bearing's housing. " + _RECORD_AGAIN,
    ),
    Why.IMPACTS_IN_HERTZ: (
        "there are deep impacts at {hertz:.1f} Hz{on_channel}, which may be a bearing's",
        _GIVE_FACTS,
    ),
    Why.PASSING_IMPACTS: (
        "there are many impacts in a part of the recording{on_channel}, and few in the rest",
        "Record again, for longer, and note what the machine does when they come.",
    ),
    Why.BLURRED: (
        "there are impacts whose rate keeps changing, and the speed could not be followed",
        "Record at a steady speed, or record a tachometer and give --tachometer.",
    ),
    Why.DEAD_CHANNEL: ("no fault is seen, but not every channel could be judged", _CHECK_SENSOR),
    Why.NO_GEOMETRY: (
        f"impacts repeat {_RATE}, most likely from a fault on {{part}}",
        "Give the bearing's geometry or its orders, from its maker's data sheet, to be sure.",
    ),
    Why.SCATTERED_LINES: (
        "many faint lines{on_channel} follow the bearing's own rates, as from early wear",
        _RECORD_AGAIN,
    ),
    Why.HIDDEN_FAULT: (
        f"impacts at {_RATE} fit {{cause}}, and would hide a fault on {{part}}",
        "Record for longer, or at another speed or load, so that the two can be told apart.",
    ),
    Why.DROWNED: (
        f"impacts at {_RATE} fit {{cause}}, and would drown a faint fault",
        "If the machine always makes them, as pistons do, compare it with its sound recordings.",
    ),
    Why.SLOW_IMPACTS: (
        f"there are impacts at {_RATE}, from {{cause}}",
        "Inspect any belt, chain or gears. If they are sound, suspect the bearing's cage or balls.",
    ),
    Why.OTHER_IMPACTS: (
        f"there are impacts at {_RATE} that match no fault of the bearing",
        "Check the speed and the bearing, and look for another bearing or machine nearby.",
    ),
    Why.SHAFT_IMPACTS: (
        f"impacts at {_RATE} may be the shaft's, or a fault's that passes for the shaft",
        _GIVE_FACTS,
    ),
    Why.IRREGULAR_IMPACTS: (
        "there are impacts at no steady rate{on_channel}, as from a damaged ball, dirt or knocks",
        "Check the lubrication, and whether anything knocks or cavitates. Then record again.",
    ),
    Why.NARROW_BAND: (
        "the signal holds only noise above {filled:.0f} Hz, and a bearing's impacts ring higher",
        _WIDER_BAND,
    ),
    Why.FILTERED: (
        "the signal is cut off near {corner:.0f} Hz, and a bearing's impacts may ring only higher",
        _WIDER_BAND,
    ),
    Why.FEW_TURNS: (
        "no fault is seen, but {seconds:.3g} s is too short to rule one out",
        "Record for at least {needed:g} s. Ten seconds or more find fainter faults.",
    ),
    Why.LIKE_BASELINE: ("it is like the baseline", ""),
    Why.LOUDER_BAND: (
        "near {hertz:.0f} Hz it is {decibels:.0f} dB above the baseline",
        _FIND_THE_CHANGE,
    ),
    Why.LOUDER: ("its RMS is {decibels:.0f} dB above the baseline's", _FIND_THE_CHANGE),
    Why.QUIETER: (
        "it is {decibels:.0f} dB below the baseline",
        "Check the sensor, its cable and the unit.",
    ),
    Why.RESHAPED: ("its spectrum has another shape than the baseline's", _FIND_THE_CHANGE),
    Why.SHARPER: ("its kurtosis is {times:.1f} times the baseline's", _FIND_THE_CHANGE),
    Why.NETWORK_SAYS: ("the trained model says {name} for {share:.0%} of the recording", ""),
    Why.UNKNOWN_CLASS: (
        "the trained model takes {share:.0%} of the recording for none of the classes it knows",
        "Inspect the machine, and train again with this recording labelled.",
    ),
    Why.NETWORK_WAVERS: (
        "the trained model wavers: it says {name} for only {share:.0%} of the recording",
        "Record again at a steady speed and load.",
    ),
    Why.NETWORK_OVERRULED: ("the trained model alone says {name}", ""),
    Why.NOTHING_FINER: ("the impacts confirm {fault}, and nothing finer", ""),
    Why.OTHER_FAULT_SEEN: (
        "the trained model says {name}, but the impacts point to a fault on {part}",
        "Diagnose it without --model, and treat the bearing as suspect.",
    ),
    Why.WITNESS_DISSENTS: (
        "the model's networks disagree: one says {name}, and the {method} network says {said}",
        _TRAIN_ON_IT,
    ),
    Why.UNCONFIRMED: (
        "the trained model says {name}, but it adapted without labels, and nothing confirms that",
        _TRAIN_ON_IT,
    ),
    Why.UNFAMILIAR: ("it resembles nothing that the model was trained on", _TRAIN_ON_IT),
    Why.UNLIKE_ITS_CLASS: (
        "it resembles no recording that was labelled {name} in training",
        _TRAIN_ON_IT,
    ),
    Why.NOTE: ("{of_channel}{text}", ""),
    Why.CHANNEL_LEFT_OUT: ("channel {channel} is left out: {problem}", ""),
    Why.SPEED_UNCONFIRMED: ("the signal does not show the speed, so {rpm:.0f} rpm is taken", ""),
    Why.SPEED_FOLLOWED: ("the speed ran between {lowest:.0f} and {highest:.0f} rpm", ""),
    Why.TACHOMETER_UNREAD: (
        "the tachometer does not show this shaft's speed, so it is not used",
        "Check the tachometer's channel and its pick-up.",
    ),
    Why.SIMULATED_MODEL: ("the model was trained on simulated machines", ""),
    Why.RUNS_FACTS: ("the speed or the bearing is taken from the model's training run", ""),
    Why.NO_OWN_BASELINE: ("no baseline is used, since none is known to be of this machine", ""),
    Why.BASELINE_IS_ITSELF: ("the baseline {name} is not used: it is this recording", ""),
    Why.BASELINE_IS_FAULTY: ("the baseline {name} is not used: it shows a fault ({shown})", ""),
}
_HEADLINES = {
    "normal": "No bearing fault seen",
    "inner": "Fault on the inner race",
    "outer": "Fault on the outer race",
    "ball": "Fault on a ball or roller",
    "uncertain": "Uncertain",
    "unusable": "Unusable",
}


def sentence(reason: Reason) -> str:
    """In lower case and with no full stop, so that several can be joined."""
    why, details = reason
    return _WORDS[Why(why)][0].format_map(_phrases(details))


def next_step(reason: Reason) -> str:
    """Whole sentences. Empty for a reason that asks for nothing."""
    why, details = reason
    return _WORDS[Why(why)][1].format_map(_phrases(details))


def headline(verdict: str) -> str:
    return _HEADLINES.get(verdict, verdict)


def _phrases(details: Mapping[str, Any]) -> dict[str, Any]:
    channel, bearing, expected, rpm = map(details.get, ("channel", "bearing", "expected", "rpm"))
    is_a_name = bearing and "," not in bearing  # Or else it lists a geometry or orders.
    of_bearing = f" of the bearing {bearing}" if is_a_name else ""
    if expected:
        of_bearing += f" (expected: {expected:.2f})"
    else:
        of_bearing += " (judged from likely geometries)"
    return {
        **details,
        "part": _PARTS.get(details.get("fault", "")),
        "cause": _CAUSES.get(details.get("cause", "")),
        "on_channel": f" on channel {channel}" if channel else "",
        "of_channel": f"channel {channel}: " if channel else "",
        "problem": sentence(details["problem"]) if "problem" in details else None,
        "of_bearing": of_bearing,
        "at_rpm": f" at {rpm:g} rpm" if rpm else "",
    }
