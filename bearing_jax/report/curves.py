"""A network's curves as TensorBoard's event files."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bearing_jax.errors import InputError

Rows = Iterable[Mapping[str, Any]]
_NOT_CURVES = ("network", "step")


def require_tensorboard() -> None:
    if not importlib.util.find_spec("tensorboard"):
        raise InputError("config.train.tensorboard needs TensorBoard: pip install tensorboard")


@contextlib.contextmanager
def curves(folder: Path, is_wanted: bool) -> Iterator[Callable[[Rows], None]]:
    """Gives a function that adds rows of a history. They replace the folder's earlier curves."""
    if not is_wanted:
        yield lambda rows: None
        return
    from tensorboard.summary import Writer

    def add(rows: Rows) -> None:
        for row in rows:
            for name in row.keys() - _NOT_CURVES:
                writer.add_scalar(name, row[name], row["step"])
        writer.flush()

    for old in folder.glob("events.out.tfevents.*"):
        old.unlink()
    with contextlib.closing(Writer(str(folder))) as writer:
        yield add
