"""What a transfer method is, and what it sees of a step."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import jax

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import DEFAULTS, RANGES, Hyperparameters
from bearing_jax.models.network import Arrays, Outputs, Weights

Metrics = dict[str, jax.Array]
METHOD_NAME = re.compile(r"\w[\w .+-]{0,99}")
"""It names folders of a run."""


@dataclass(frozen=True)
class Batch:
    """All that a method sees of a step. The target's labels are not part of it."""

    source: Outputs
    """The target again, for a method that does not use the source. It then has no labels."""
    labels: jax.Array
    target: Outputs
    """The source again, for a method that does not use the target."""
    progress: Any = 1.0
    """The share of the run that is done."""
    source_windows: Any = None
    target_windows: Any = None
    domains: Any = None
    """For each source row, the number of the domain that it comes from."""
    network: Any = None
    """The network as a `Function`: `network(windows)` gives `Outputs`, and `network.head(features)`
    logits. Both are pure and have every derivative."""
    weights: Any = None
    """The network's `Weights`. The gradient flows through them."""
    state: Any = None
    """The method's own, from `init_state` and `update_state`."""
    key: Any = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Any further keywords of `step`. Each is also an attribute."""

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("extras", ()):
            raise AttributeError(f"A batch has no {name!r}, unless `step` is given that keyword.")
        return self.extras[name]


@dataclass(frozen=True)
class Method:
    """A name and pure functions. All but the loss are optional."""

    name: str
    loss: Callable[[Batch, Any, Hyperparameters], tuple[jax.Array, Metrics]]
    """Maps a batch and the method's parameters and hyperparameters to a loss and scalars to log."""
    uses_target: bool = True
    """If so, each step has a target batch."""
    init: Callable[[jax.Array, int, int], Any] | None = None
    """Maps a key and the numbers of features and classes to parameters, which train."""
    target_statistics: bool | None = None
    """Whether batch norm keeps the domains apart, and ends with the target's statistics. By
    default, if the method uses the target."""
    anchored: bool = False
    """Asks a run for `batch.anchors`: the class that physics gives each target window, or -1."""
    fine_tunes: bool = False
    """Asks a run for labelled target windows as `batch.source`."""
    init_state: Callable[[Weights, int, int], Any] | None = None
    """Maps the network's first weights and the numbers of features and classes to a tree of
    arrays, which no gradient changes."""
    update_state: Callable[[Any, Weights, Batch, Hyperparameters], Any] | None = None
    """Maps that state, the weights after a step, its batch and the hyperparameters to the next."""
    mask: Callable[[Arrays], Mapping[str, bool]] | None = None
    """Maps the network's parameters, by their dotted names, to whether each trains."""
    after: "Method | None" = None
    """An earlier phase: a run trains that method first, and this one goes on from its weights."""
    uses_source: bool = True
    """If not, each step has a target batch alone."""
    open_set: bool = False
    """Whether it trains one more class, the unknown, whose logit is always zero."""
    hyperparameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What its loss is given, in front of a run's `config.loss` and the defaults."""
    source_statistics: bool = False
    """Whether batch norm learns from the source alone, while the target passes as it does to be
    predicted. It suits a target with other classes, whose statistics would mislead."""

    def __post_init__(self) -> None:
        if not METHOD_NAME.fullmatch(self.name):
            raise InputError(f"A method's name takes letters, digits and _ . + -: {self.name!r}.")
        if (self.init_state is None) != (self.update_state is None):
            raise InputError(f"The method {self.name} needs both init_state and update_state.")
        if self.target_statistics is None:
            apart = self.uses_target and not self.source_statistics
            object.__setattr__(self, "target_statistics", apart)
        if self.source_statistics and (self.target_statistics or not self.uses_source):
            raise InputError(f"{self.name} has source_statistics: it needs the source's alone.")

    @property
    def adapts(self) -> bool:
        """Whether unlabelled target windows shape the model."""
        return bool(self.uses_target or self.target_statistics)

    @property
    def phases(self) -> tuple["Method", ...]:
        """In the order in which they train."""
        return (*self.after.phases, self) if self.after else (self,)


def hyperparameters(shared: Mapping[str, Any], **own: Any) -> dict[str, Any]:
    """A factory's own, and those that it passes on. A misspelt one would change nothing."""
    if unknown := sorted(shared.keys() - DEFAULTS.keys()):
        known = ", ".join({**own, **DEFAULTS})
        raise InputError(f"This method has no hyperparameter {unknown[0]!r}. It has: {known}.")
    # A default must not stand in front of what a run's config sets.
    chosen = {n: each for n, each in own.items() if n not in DEFAULTS or not _is(each, DEFAULTS[n])}
    for name in RANGES.keys() & (given := {**shared, **chosen}):
        require_within(*RANGES[name], **{name: given[name]})
    return given


def _is(value: Any, default: Any) -> bool:
    return isinstance(value, int | float | None) and value == default


def require_within(low: float, high: float, **values: Any) -> None:
    """Of a factory's hyperparameters. A traced one, as in a sweep under `vmap`, passes."""
    for name, value in values.items():
        if isinstance(value, int | float) and not low <= value <= high:
            raise InputError(f"The method's {name} is {value}; it must be from {low} to {high}.")
