"""Turning what goes wrong with a file into a message that names it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from bearing_jax.errors import InputError

DAMAGED = "It may be cut short or damaged: copy or export it again."
SPECTRUM = "holds a spectrum, not a waveform. Export the time signal."


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put `subject` before the message of an input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"{subject}: no such file or folder. Check the path.") from error
    except OSError as error:
        raise InputError(f"{subject}: cannot be opened ({error.strerror}).") from error


@contextmanager
def parsing(title: str, package: str = "") -> Iterator[None]:
    """Run a format's library, which raises errors of every kind on a damaged file.

    `package` is what to install, if the library is an optional one.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except ImportError as error:
        remedy = f"Install it with: pip install {package}" if package else "Reinstall bearing_jax."
        raise InputError(f"reading {title} needs {error.name}. {remedy}") from error
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"cannot be read as {title} ({detail}). {DAMAGED}") from error
