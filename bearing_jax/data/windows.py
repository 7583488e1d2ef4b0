"""Windows as positions in one buffer of samples, so that their overlap costs no memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Windows:
    signal: np.ndarray
    """Pieces of recordings, end to end. Several channels lie along a second axis."""
    length: int
    starts: np.ndarray
    stops: np.ndarray
    """For each window, where its piece ends."""
    pieces: np.ndarray
    """For each window, the index of its piece."""

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), self.length, *self.signal.shape[1:]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        """A copy of those windows."""
        return _every_window(self.signal, self.length)[self.starts[rows]]


def cut_windows(pieces: Sequence[np.ndarray], length: int, hop: int) -> Windows:
    """Windows every `hop` samples of each piece. None crosses from one piece to the next."""
    sizes = np.array([len(piece) for piece in pieces], dtype=np.int64)
    counts = np.maximum((sizes - length) // hop + 1, 0)
    owners = np.repeat(np.arange(len(pieces)), counts)
    rank = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    stops = np.cumsum(sizes)[owners]
    signal = np.concatenate(pieces) if pieces else np.zeros(0, np.float32)
    return Windows(signal, length, stops - sizes[owners] + rank * hop, stops, owners)


def cover(signal: np.ndarray, length: int) -> np.ndarray:
    """The fewest evenly spaced windows that leave out no sample."""
    starts = cover_start(np.arange(cover_count(len(signal), length)), len(signal), length)
    return _every_window(signal, length)[starts]


def _every_window(signal: np.ndarray, length: int) -> np.ndarray:
    return np.moveaxis(np.lib.stride_tricks.sliding_window_view(signal, length, axis=0), -1, 1)


def cover_count(samples: Any, length: int) -> Any:
    return -(-samples // length)


def cover_start(index: Any, samples: Any, length: int) -> Any:
    """In whole numbers that stay near `samples`, so that it also works on traced 32-bit ones."""
    count = cover_count(samples, length)
    overlap, joints = count * length - samples, count - 1 + (count == 1)
    return index * length - (index * overlap + joints // 2) // joints
