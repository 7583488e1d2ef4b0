"""The settings of a run. Every field is also a flag, such as `--config.train.epochs=5`."""

import dataclasses
import math
import numbers
import os
import typing
from dataclasses import dataclass, field
from typing import Any

from bearing_jax.errors import InputError
from bearing_jax.hyperparameters import RANGES, Hyperparameters

MIN_RATE, MAX_RATE = 100, 1e7
MAX_WINDOW = 32_768
MAX_HOP = 2**30
MAX_BATCH_SIZE = 16_384

# Flags set fields in place, so nothing here is frozen. `train` works on a copy.

LossConfig = Hyperparameters
"""The method's. Beside the shared ones, it holds any keyword of the method's factory."""


@dataclass
class DomainConfig:
    dataset: str = ""
    """A folder under `--data_dir`, or several to pool, separated by semicolons. With no source
    dataset, the built-in simulated machines."""
    where: str = ""
    """The manifest rows to use, such as "load_hp=0 fault_size_in=0.007,". Semicolons separate
    the selections of pooled datasets."""
    label_by: str = ""
    """In place of the `label_by` that both domains share."""


@dataclass
class DataConfig:
    source: DomainConfig = field(default_factory=DomainConfig)
    target: DomainConfig = field(default_factory=DomainConfig)
    label_by: str = "label"
    """The manifest columns, separated by commas, that make up a class name."""
    domain_by: str = "dataset"
    """The manifest column that tells the source's domains apart, for `batch.domains`. By default
    each pooled dataset, manifest or folder is one."""
    channel: str = ""
    """Those to read from every file, such as "DE+FE", in place of any flag's or manifest's."""
    leave_out: str = ""
    """A column such as "specimen", "load_hp" or "dataset". The target is then a fold of the source:
    its rows with one value there. A study runs every fold."""
    fold: str = ""
    """That value."""
    shaped_by: str = "both"
    """Whose speeds and rates decide the next fields: "both" domains', or only the "source"'s. A
    method that generalises from its source always has the latter."""
    sample_rate: float = 12_000.0
    """The network's rate in Hz. A recording sampled more slowly lowers it."""
    window: int = 0
    """Samples in a window. With 0, the next two fields decide."""
    window_revolutions: float = 4.0
    """Its length at the lowest stated speed."""
    window_seconds: float = 0.2
    """Its length where no recording states a speed."""
    hop: int = 0
    """Samples between the starts of windows. With 0, a sixth of a window, as in the paper."""
    test_fraction: float = 0.3
    """The end of each recording that training never sees."""
    snr_db: float | None = None
    """For experiments: white noise is added to the data at this signal-to-noise ratio."""
    noise_in: str = "all"
    """Which data: "all", the "target" alone, or only the held-out "test" windows."""


@dataclass
class AugmentConfig:
    enabled: bool = True
    noise: bool = True
    source_snr_db: tuple[float, float] = (0.0, 10.0)
    target_snr_db: tuple[float, float] = (0.0, 20.0)
    stretch: float = 0.1
    """A source window covers its own length times 1 +- up to this."""
    shift: int = 100
    """A source window is rotated by up to this many samples either way."""


@dataclass(unsafe_hash=True)
class ModelConfig:
    name: str = "attenresnet18"
    input: str = "waveform"
    """Or "spectrum": each window's compressed magnitude spectrum."""
    channels: int = 1
    """Of its input. A run sets it from the data."""
    attention: bool = True
    width: int = 32
    """Channels of the first stage. Each later stage doubles them."""
    block_dropout: float = 0.35
    head_dropout: float = 0.5


@dataclass
class TrainConfig:
    epochs: int = 100
    """Passes over the source's windows. With 0, the fewest that make `min_steps` steps."""
    min_steps: int = 128
    batch_size: int = 256
    """Windows per domain, over all devices."""
    learning_rate: float = 3e-4
    decay: float = 0.99
    """The learning rate is multiplied by this every `decay_every` epochs."""
    decay_every: int = 5
    anneal: bool = False
    """Also lower it to zero along half a cosine."""
    optimizer: str = "adam"
    """Or "adamw", "sgd" or "rmsprop", from Optax."""
    weight_decay: float | None = None
    """AdamW's, which is 1e-4 if unset. The others add so much of each weight to its gradient."""
    momentum: float = 0.9
    """SGD's."""
    clip_norm: float | None = None
    """If set, a longer gradient is scaled down to this length."""
    eval_every: int | None = 5
    """In epochs, like the next field. With 0, only at the end; with None, about eight times."""
    checkpoint_every: int | None = None
    """By default about every 15 s, however fast the hardware is."""
    precision: str = "auto"
    """The type of matrix operands. "auto" is bfloat16 where the hardware has it."""
    recompute_statistics: bool = True
    """After adapting, take batch norm's statistics from the clean target. If false, keep the
    running ones of the augmented batches, which suit noisier data than the target's."""
    keep_features: bool = False
    """Save held-out features at each evaluation, and draw their t-SNE over the epochs."""
    tensorboard: bool = False
    """Also write the curves for TensorBoard, as training goes. It needs that extra."""


@dataclass
class FinetuneConfig:
    """For the method "finetune", and `start_from` for "shot" too. Each phase follows `train`."""

    start_from: str = ""
    """A finished run's workdir, in place of pre-training. It fixes the network and the window."""
    pretrain: bool = True
    """If false, learn from the labelled target alone, with nothing frozen."""
    frozen_blocks: tuple[int, ...] = (0, 1, 2)
    fraction: float = 1.0
    """The share of each labelled target recording's training part to use, from its start."""
    windows_per_class: int = 0
    """If not 0, use only this many windows' worth of each class, spread over its recordings."""


@dataclass
class Config:
    """A run's settings. The defaults are the AttenResNet18 paper's, but for the window's size."""

    name: str = "run"
    method: str = "dbda"
    """A method's name. "auto" is "anchored" where the data allow it, "source_only" with no target,
    and "dbda" elsewhere."""
    seed: int = 0
    compare_source_only: bool = True
    """Also train a network that never sees the target, to score beside and to check verdicts."""
    data: DataConfig = field(default_factory=DataConfig)
    augment: AugmentConfig = field(default_factory=AugmentConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    loss: LossConfig = field(default_factory=LossConfig)
    train: TrainConfig = field(default_factory=TrainConfig)
    finetune: FinetuneConfig = field(default_factory=FinetuneConfig)
    min_confidence: float = 0.0
    """A window whose likeliest class has a lower probability is of an unknown class."""


_RANGES: dict[str, tuple[float, float]] = {
    "seed": (0, 2**32 - 1),
    "min_confidence": (0, 1),
    "data.sample_rate": (MIN_RATE, MAX_RATE),
    "data.window": (0, MAX_WINDOW),
    "data.window_revolutions": (0.01, 1e4),
    "data.window_seconds": (1e-4, 1e3),
    "data.hop": (0, MAX_HOP),
    "data.test_fraction": (0, 0.9),
    "data.snr_db": (-60, 200),
    "augment.stretch": (0, 0.9),
    "augment.shift": (0, MAX_WINDOW),
    "model.channels": (1, 1024),
    "model.width": (1, 1024),
    "model.block_dropout": (0, 0.99),
    "model.head_dropout": (0, 0.99),
    **{f"loss.{name}": limits for name, limits in RANGES.items()},
    "train.epochs": (0, 1e6),
    "train.min_steps": (1, 1e9),
    "train.batch_size": (2, MAX_BATCH_SIZE),
    "train.learning_rate": (1e-12, math.inf),
    "train.decay": (1e-6, 1),
    "train.decay_every": (1, math.inf),
    "train.weight_decay": (0, math.inf),
    "train.momentum": (0, 0.9999),
    "train.clip_norm": (1e-12, math.inf),
    "train.eval_every": (0, math.inf),
    "train.checkpoint_every": (0, math.inf),
    "finetune.fraction": (1e-9, 1),
    "finetune.windows_per_class": (0, 1e9),
}
_CHOICES = {
    "data.shaped_by": ("both", "source"),
    "data.noise_in": ("all", "target", "test"),
    "model.input": ("waveform", "spectrum"),
    "train.optimizer": ("adam", "adamw", "sgd", "rmsprop"),
    "train.precision": ("auto", "float32", "bfloat16"),
}


def validate(config: Config) -> None:
    """Raises `InputError` for the first field that is unknown, or of a wrong type or size."""
    values = flattened(config)
    for key, (low, high) in _RANGES.items():
        value = values[key]
        if isinstance(value, int | float) and not low <= value <= min(high, 1e300):
            allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise InputError(f"config.{key} is {value!r}; it must be a finite number {allowed}.")
    for key in ("augment.source_snr_db", "augment.target_snr_db"):
        match values[key]:
            case (low, high) if -100 <= low <= high <= 200:
                continue
        raise InputError(f"config.{key} is {values[key]!r}; give a range in dB, such as '(0, 10)'.")
    for key, choices in _CHOICES.items():
        if values[key] not in choices:
            raise InputError(
                f"config.{key} is {values[key]!r}; choose one of {', '.join(choices)}."
            )


def flattened(section: object, prefix: str = "") -> dict[str, Any]:
    """Every setting by its dotted path. Raises `InputError` for a wrong name or type."""
    values: dict[str, Any] = {}
    known = type(section).__annotations__
    is_open = isinstance(section, LossConfig)  # The method says which other names it has.
    for name in [*(vars(section) | known)]:
        # A config file that misspells a field only adds an attribute, which nothing would read.
        if name not in known and not is_open:
            raise InputError(
                f"config.{prefix}{name} is not a setting. Its section has: {', '.join(known)}."
            )
        value = _plain(getattr(section, name))
        if name in vars(section):
            setattr(section, name, value)
        if name in known and not _fits(value, kind := known[name]):
            wanted = kind.__name__ if isinstance(kind, type) else kind
            raise InputError(f"config.{prefix}{name} is {value!r}; its type must be {wanted}.")
        nested = dataclasses.is_dataclass(value)
        values |= flattened(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return values


def _plain(value: Any) -> Any:
    """As JSON can hold it. Scripts pass paths, lists, and NumPy scalars from a sweep."""
    if isinstance(value, tuple | list | range):
        return tuple(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, numbers.Number) and hasattr(value, "item") else value


def _fits(value: object, kind: Any) -> bool:
    if typing.get_origin(kind) is tuple:
        return isinstance(value, tuple) and all(_fits(each, kind.__args__[0]) for each in value)
    if isinstance(value, bool):
        return kind is bool
    return isinstance(value, kind) or (isinstance(value, int) and issubclass(float, kind))
