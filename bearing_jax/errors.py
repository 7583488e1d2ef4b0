"""The errors that commands report as a message instead of a traceback."""


class InputError(ValueError):
    """A mistake in the user's input. The message names the file, the cause and the fix."""


class DivergedError(FloatingPointError):
    """Training met a non-finite loss or gradient."""
