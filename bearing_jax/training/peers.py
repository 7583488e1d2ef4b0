"""How several processes agree, and share out work. They need no common file system."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from typing import Any

import jax

from bearing_jax.errors import InputError

# A collective would time out while another process trains. The coordinator's store waits, and
# ends every process if one dies.
_PATIENCE_MS = 2**31 - 1
_made = itertools.count()


class Peers:
    """Every process makes them in the same order, and exchanges the same number of times."""

    def __init__(self, alone: bool = False) -> None:
        self.index: int = 0 if alone else jax.process_index()
        self.count: int = 1 if alone else jax.process_count()
        self._rounds = itertools.count()
        if self.count > 1:
            from orbax.checkpoint import multihost  # JAX has no public name for its store.

            self._prefix = f"bearing_jax/{next(_made)}"
            self._store = multihost.get_jax_distributed_client()

    def exchange(self, value: Any) -> list[Any]:
        """Every process's value, which must be JSON."""
        if self.count == 1:
            return [value]
        key = f"{self._prefix}/round{next(self._rounds)}"
        self._store.key_value_set(f"{key}/{self.index}", json.dumps(value))
        return [
            json.loads(self._store.blocking_key_value_get(f"{key}/{index}", _PATIENCE_MS))
            for index in range(self.count)
        ]

    def require_same(self, digest: str) -> None:
        if len(set(self.exchange(digest))) > 1:
            raise InputError("The processes differ in their settings or data. Give all the same.")

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """If one meets a mistake in the block, all end after it, and none is left waiting."""
        try:
            yield
        except (InputError, OSError) as error:
            self.exchange(str(error))
            raise
        for index, message in enumerate(self.exchange(None)):
            if message is not None:
                raise InputError(f"Process {index} has stopped: {message}")

    def take(self, run: str) -> bool:
        """True for the first process that asks for this run."""
        try:
            if self.count > 1:
                self._store.key_value_set(f"{self._prefix}/{run}", str(self.index))
        except jax.errors.JaxRuntimeError as error:
            if error.error_code_string != "ALREADY_EXISTS":
                raise
            return False
        return True
