"""Finding the file that a manifest means, wherever the manifest was written."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath


def locator(folder: Path) -> Callable[[str], Path]:
    """A function from a path typed in a manifest in `folder` to the file.

    Windows ignores letter case, and macOS respells accents. A path with a drive letter is sought
    by its last parts, since the folder has evidently moved.
    """

    @cache
    def children(parent: Path) -> dict[str, Path]:
        return {_folded(child.name): child for child in parent.iterdir()} if parent.is_dir() else {}

    def follow(parts: Sequence[str]) -> Path:
        path = folder
        for part in parts:
            exact = path / part
            path = exact if exact.exists() else children(path).get(_folded(part), exact)
        return path

    def locate(text: str) -> Path:
        as_typed = folder / text.replace("\\", "/")
        if as_typed.exists() or text.startswith("/"):
            return as_typed
        windows = PureWindowsPath(text)
        starts = range(1, len(windows.parts)) if windows.drive else [0]
        candidates = (follow(windows.parts[start:]) for start in starts)
        return next((path for path in candidates if path.exists()), as_typed)

    return locate


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
