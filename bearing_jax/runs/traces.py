"""Keeps traces between starts, since JAX's own cache spares only compilation.

A trace can depend on anything that its code reads, so none is kept unless `keeping` is in force.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax

from bearing_jax.files import digest

_places: list[tuple[Path, str]] = []
_CHECKSUM_BYTES = 32


@contextlib.contextmanager
def keeping(folder: Path, context: str) -> Iterator[None]:
    """`context` stands for all that the code can read, but its settings."""
    _places.append((folder, context))
    try:
        yield
    finally:
        _places.pop()


def kept(key: Any, make: Callable[[], bytes]) -> bytes:
    """What `make` gave at an earlier start with an equal key, or else gives now."""
    if not _places:
        return make()
    folder, context = _places[-1]
    path = folder / f"{digest([context, repr(key)])}-trace"
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
            return stored[_CHECKSUM_BYTES:]
    made = make()
    with contextlib.suppress(OSError):
        path.write_bytes(hashlib.sha256(made).digest() + made)
    return made


def kept_loop(key: Any, loop: Callable[..., Any], arguments: Any, shardings: Any) -> Any:
    """The same function from a state and more to a state and its metrics, without its Python."""
    if not _places:
        return loop
    leaves, structure = jax.tree.flatten(arguments)

    def flat(*leaves: Any) -> Any:
        state, metrics = loop(*jax.tree.unflatten(structure, leaves))
        return jax.tree.leaves(state), metrics

    def export() -> bytes:
        # Only this very JAX reads it again.
        unchecked = [jax.export.DisabledSafetyCheck.custom_call("LayoutConstraint")]
        exported = jax.export.export(jax.jit(flat, **shardings), disabled_checks=unchecked)
        return bytes(exported(*leaves).serialize())

    call = jax.export.deserialize(bytearray(kept(key, export))).call

    def restored(*arguments: Any) -> Any:
        state, metrics = call(*jax.tree.leaves(arguments))
        return jax.tree.unflatten(jax.tree.structure(arguments[0]), state), metrics

    return restored
