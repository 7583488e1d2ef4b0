"""A recording's channels as a network of several takes them."""

from collections.abc import Sequence

import numpy as np

from bearing_jax.data.recording import Recording


def channel_names(recording: Recording) -> tuple[str, ...]:
    """None for a single channel."""
    names = tuple(str(each.channel) for each in recording.channels)
    return names if len(names) > 1 else ()


def in_order(recording: Recording, wanted: Sequence[str]) -> Recording:
    """With the `wanted` channels alone and in their order, if it has them. Otherwise as it is."""
    own = channel_names(recording)
    for have, want in ((own, wanted), (_endings(own), _endings(wanted))):
        if want and set(want) <= set(have):
            return recording.with_channels([recording.channels[have.index(each)] for each in want])
    return recording


def misfit(recording: Recording, wanted: Sequence[str]) -> str | None:
    """Why a recording's channels, once in order, cannot stand side by side as the `wanted` ones."""
    channels, count = recording.channels, max(len(wanted), 1)
    if len(channels) != count:
        listed = f" ({', '.join(wanted)})" if wanted else ""
        return (
            f"the network takes {count} of its channels{listed}, and it has {len(channels)}; "
            "choose with --channel"
        )
    if len({(each.sample_rate, each.signal.shape) for each in channels}) > 1:
        return "its channels differ in rate or length, so a network cannot take them together"
    return None


def samples_of(recording: Recording) -> np.ndarray:
    """(samples,) for one channel, and (samples, channels) for several."""
    signals = [each.signal for each in recording.channels]
    return np.stack(signals, 1) if len(signals) > 1 else signals[0]


def _endings(names: Sequence[str]) -> tuple[str, ...]:
    """Without a first word that they share, such as the record's number in X097_DE and X097_FE."""
    parts = [name.partition("_") for name in names]
    is_shared = len({first for first, _, _ in parts}) == 1
    return tuple(rest for _, _, rest in parts) if is_shared else tuple(names)
