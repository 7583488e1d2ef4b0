"""Standard output and error that outlive their reader, as in `diagnose ... | head -1`."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO


class _Patient:
    """Drops what is printed after the pipe has closed, so that the files are still written."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.is_unread = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._surviving():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._surviving():
            self._stream.flush()

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            self.is_unread = True
            # Python flushes the stream once more as it exits.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextlib.contextmanager
def outliving_readers() -> Iterator[None]:
    output: Any = _Patient(sys.stdout)
    errors: Any = _Patient(sys.stderr)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        yield
        output.flush()


def is_unread() -> bool:
    """Whether standard output's reader has gone. A command that writes no file may then stop."""
    return getattr(sys.stdout, "is_unread", False)
