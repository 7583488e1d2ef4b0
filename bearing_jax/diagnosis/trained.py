"""A trained network's opinion of a recording, and the rules for when it may be believed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from bearing_jax.data.channel_order import samples_of
from bearing_jax.data.names import conditions_in, is_healthy
from bearing_jax.data.recording import UNCERTAIN, Recording
from bearing_jax.data.windows import cover
from bearing_jax.diagnosis import limits
from bearing_jax.diagnosis.familiar import Resemblance, resemblance
from bearing_jax.diagnosis.reasons import Reason, Why, because
from bearing_jax.diagnosis.rules import Decision, Outcome
from bearing_jax.diagnosis.verdict import NORMAL
from bearing_jax.dsp.profile import Profile
from bearing_jax.models.inference import predict
from bearing_jax.physics.kinematics import FAULTS

if TYPE_CHECKING:
    from bearing_jax.runs.model import Model

_PART_WINDOWS = 256
"""A long recording is resampled this many windows at a time, which bounds the memory."""
Reasons = Iterator[Reason]


def window_logits(model: "Model", recording: Recording) -> dict[str, np.ndarray]:
    """For each network, (windows, classes), on the fewest windows that cover the recording."""
    length = model.preprocessing.window
    part_samples = _PART_WINDOWS * length * recording.sample_rate / model.preprocessing.sample_rate
    logits: dict[str, list[np.ndarray]] = {name: [] for name in model.classifiers}
    signal = samples_of(recording)
    for part in np.array_split(signal, math.ceil(len(signal) / part_samples)):
        windows = cover(model.preprocessing.apply(part, recording.sample_rate), length)
        for name, classifier in model.classifiers.items():
            logits[name].append(predict(classifier, windows)[0])
    return {name: np.concatenate(each, dtype=float) for name, each in logits.items()}


@dataclass(frozen=True, eq=False)
class Opinion:
    """What the networks say of a recording, beside what its impacts say."""

    model: "Model"
    logits: dict[str, np.ndarray]
    """The first proposes the name, and the others are witnesses."""
    seen: Profile
    physics: Decision
    is_like_baseline: bool = False

    @cached_property
    def by_network(self) -> dict[str, np.ndarray]:
        return {name: softmax(each, 1) for name, each in self.logits.items()}

    @cached_property
    def is_anchored(self) -> bool:
        """Whether a fault that physics is sure of fixes the name, as it did in training."""
        return bool(self.model.anchored) and self.physics.name in {*self.model.classes} & {*FAULTS}

    @cached_property
    def windows(self) -> np.ndarray:
        own = next(iter(self.by_network.values()))
        if not self.is_anchored:
            return own
        shares = np.array([self.physics.probabilities.get(name, 0) for name in self.model.classes])
        return limits.PHYSICS_SHARE * shares / shares.sum() + (1 - limits.PHYSICS_SHARE) * own

    @cached_property
    def name(self) -> str:
        return self.said_by(self.windows)

    @cached_property
    def agreement(self) -> float:
        return float(np.mean(self.windows.argmax(1) == self.model.classes.index(self.name)))

    @cached_property
    def witnesses(self) -> dict[str, str]:
        return {method: self.said_by(each) for method, each in list(self.by_network.items())[1:]}

    @cached_property
    def near(self) -> Resemblance | None:
        familiar = self.model.familiar
        return None if familiar is None else resemblance(familiar, self.seen, self.name)

    @property
    def is_most_alike(self) -> bool:
        """Whether it is plainly most like a recording that had this name in training."""
        if (near := self.near) is None:
            return False
        return near.to_class < min(limits.ALIKE_DB, near.to_other_class - limits.CLEARLY_NEARER_DB)

    @property
    def looks_healthy(self) -> bool:
        return self.physics.name == NORMAL

    def said_by(self, windows: np.ndarray) -> str:
        return self.model.classes[windows.mean(0).argmax()]


def _unknown_class(opinion: Opinion) -> Reasons:
    share = float(opinion.model.rejection.rejects(next(iter(opinion.logits.values()))).mean())
    if 1 - share < limits.MIN_AGREEMENT:
        yield because(Why.UNKNOWN_CLASS, share=share)


def _other_fault_seen(opinion: Opinion) -> Reasons:
    """A class of the user's own may be any fault, unless the model has another name for that."""
    meant = conditions_in(opinion.name)
    nameable = set().union(*map(conditions_in, opinion.model.classes))
    shares = opinion.physics.probabilities
    for fault in FAULTS:
        if shares[fault] > limits.LIKELY and fault not in meant and (meant or fault in nameable):
            yield because(Why.OTHER_FAULT_SEEN, name=opinion.name, fault=fault)


def _normal_not_earned(opinion: Opinion) -> Reasons:
    if is_healthy(opinion.name) and not opinion.looks_healthy:
        yield from opinion.physics.reasons


def _wavering(opinion: Opinion) -> Reasons:
    if opinion.agreement < limits.MIN_AGREEMENT:
        yield because(Why.NETWORK_WAVERS, name=opinion.name, share=opinion.agreement)


def _confirmed(opinion: Opinion) -> Reasons:
    """The lack of lines does not clear a recording that is like a fault learnt without them."""
    physics, near = opinion.physics, opinion.near
    if physics.name not in conditions_in(opinion.name):
        return
    if opinion.looks_healthy and near and near.to_other_class < min(near.to_class, limits.ALIKE_DB):
        return
    yield from physics.reasons
    if sum(physics.name in conditions_in(each) for each in opinion.model.classes) > 1:
        yield because(Why.NOTHING_FINER, fault=physics.name)


def _dissent(opinion: Opinion) -> Reasons:
    """A labelled recording of the same machine outweighs a network that never adapted."""
    for method, said in opinion.witnesses.items():
        if said != opinion.name and not opinion.is_most_alike:
            yield because(Why.WITNESS_DISSENTS, name=opinion.name, method=method, said=said)


def _unconfirmed(opinion: Opinion) -> Reasons:
    """Adaptation can swap the classes' names."""
    model, name = opinion.model, opinion.name
    is_seconded = opinion.is_most_alike or name in opinion.witnesses.values()
    is_denied = opinion.near is None and opinion.looks_healthy
    if model.adapted and (is_denied or not (is_seconded or name in model.anchored)):
        yield because(Why.UNCONFIRMED, name=name)


def _unfamiliar(opinion: Opinion) -> Reasons:
    near, name = opinion.near, opinion.name
    if near is None:
        if opinion.seen.lifeless:
            yield because(Why.UNFAMILIAR)
        return
    if near.to_class < limits.ALIKE_DB:
        return
    is_of_the_target = near.to_unlabelled < limits.ALIKE_DB and not opinion.looks_healthy
    if is_of_the_target and (name in opinion.model.anchored or near.to_class < limits.AKIN_DB):
        return
    is_known = near.to_any < limits.ALIKE_DB
    yield because(Why.UNLIKE_ITS_CLASS, name=name) if is_known else because(Why.UNFAMILIAR)


def _fault_like_the_baseline(opinion: Opinion) -> Reasons:
    if opinion.is_like_baseline and not is_healthy(opinion.name):
        yield because(Why.LIKE_BASELINE)


RULES: tuple[tuple[Callable[[Opinion], Reasons], bool], ...] = (
    (_unknown_class, False),
    (_other_fault_seen, False),
    (_normal_not_earned, False),
    (_wavering, False),
    (_confirmed, True),
    (_dissent, False),
    (_unconfirmed, False),
    (_unfamiliar, False),
    (_fault_like_the_baseline, False),
)
"""Each with whether the network's name stands if it is the first to apply. With none, it stands."""


def decide(opinion: Opinion) -> Decision:
    name = opinion.name
    applying = [(stands, found) for rule, stands in RULES if (found := list(rule(opinion)))]
    stands, reasons = applying[0] if applying else (True, [])
    is_unknown = any(each.why is Why.UNKNOWN_CLASS for each in reasons)
    if opinion.agreement >= limits.MIN_AGREEMENT and not opinion.is_anchored and not is_unknown:
        reasons.append(because(Why.NETWORK_SAYS, name=name, share=opinion.agreement))
    if (alone := opinion.said_by(next(iter(opinion.by_network.values())))) != name:
        reasons.append(because(Why.NETWORK_OVERRULED, name=alone))
    shares = dict(zip(opinion.model.classes, opinion.windows.mean(0).tolist(), strict=True))
    if stands:
        return Decision(
            name, Outcome.NORMAL if is_healthy(name) else Outcome.FAULT, reasons, shares
        )
    if opinion.physics.outcome is Outcome.UNUSABLE:
        return opinion.physics
    return Decision(UNCERTAIN, Outcome.DOUBT, reasons, shares)
