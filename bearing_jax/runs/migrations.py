"""Reads what earlier formats hold as today's. The files themselves are left as they are."""

from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from bearing_jax.dsp.profile import Lifeless
from bearing_jax.runs.arrays import load_arrays
from bearing_jax.training.trainer import TrainState

_CHANGED_SINCE_FORMAT_1 = ("anchored", "ddtln")
_LIFELESS_IN_FORMAT_1 = {
    "the signal is plain noise, as from a sensor on a stopped machine": Lifeless.NOISE,
    "the signal is plain noise and mains hum, as from a sensor on a stopped machine": Lifeless.HUM,
    "the signal is a tone in plain noise, with no sign of a turning shaft or a ringing structure": (
        Lifeless.TONE
    ),
    "the signal is a pure tone, as from a calibrator or a generator": Lifeless.PURE_TONE,
}
_MOMENTS = (optax.ScaleByAdamState, optax.ScaleByRmsState)


def migrate_record(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["format_version"] == 1:
        fields.setdefault("adapted", fields["networks"] != ["source_only"])
        fields["extras"] = {"anchors": anchors} if (anchors := fields.get("anchors")) else {}
        # Format 1 did not record the program. Only one that is known to be the same goes on.
        changed = fields.get("code") or fields["networks"][:1] in (
            [n] for n in _CHANGED_SINCE_FORMAT_1
        )
        fields["code"] = "of format 1" if changed else None
        for profiles in dict(fields.get("familiar") or {}).values():
            for each in profiles:
                each["lifeless"] = each["lifeless"] and _LIFELESS_IN_FORMAT_1[each["lifeless"]]
    return fields


def is_format_1(checkpoint: Path) -> bool:
    """Its arrays lie in the step's folder itself."""
    return (checkpoint / "_METADATA").exists()


def load_format_1_state(checkpoint: Path, like: TrainState) -> TrainState:
    """It held the optimiser's moments alone, each as a pair: the network's and the method's."""

    def is_moments(part: Any) -> bool:
        return isinstance(part, _MOMENTS)

    (moments,) = filter(is_moments, jax.tree.leaves(like.opt_state, is_leaf=is_moments))
    paired = {
        name: (part["network"], part["method"]) if isinstance(part, dict) else part
        for name, part in moments._asdict().items()
    }
    old = {"weights": like.weights, "method_params": like.method_params, "optimizer": paired}
    found, step = load_arrays(checkpoint, old), np.array(int(checkpoint.name), np.int32)
    values = {
        name: dict(zip(("network", "method"), part, strict=True))
        for name, part in found["optimizer"].items()
        if name != "count"
    }
    opt_state = optax.tree.set(like.opt_state, count=step, **values)
    return TrainState(step, found["weights"], found["method_params"], (), opt_state)
