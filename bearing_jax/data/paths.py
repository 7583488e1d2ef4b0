"""Finding the files that a typed path means, on whatever system it was typed."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath


def locator(folder: Path) -> Callable[[str], Path]:
    """A function from a path typed in a manifest in `folder` to the file.

    Windows ignores letter case, and macOS respells accents. A path with a drive letter is sought
    by its last parts, since the folder has evidently moved. Each folder is listed once, so a long
    manifest costs no call to the disk for each row.
    """

    @cache
    def children(parent: Path) -> dict[str, str]:
        """Each name, under itself and under its folded form."""
        try:
            names = os.listdir(parent)  # noqa: PTH208 (it is much the faster)
        except (OSError, ValueError):
            return {}
        return {_folded(name): name for name in names} | {name: name for name in names}

    def child(names: dict[str, str], name: str) -> str | None:
        return names.get(name) or names.get(_folded(name))

    def follow(parts: Sequence[str]) -> Path:
        path = folder
        for part in parts:
            path /= child(children(path), part) or part
        return path

    @cache
    def folders(text: str) -> list[tuple[Path, dict[str, str]]]:
        """The one typed, and then the others that it may mean."""
        windows = PureWindowsPath(text)
        starts = range(1, len(windows.parts) + 1) if windows.drive else [0]
        others = [] if text.startswith("/") else [follow(windows.parts[at:]) for at in starts]
        found = dict.fromkeys([folder / text.replace("\\", "/"), *others])
        return [(path, children(path)) for path in found]

    def locate(text: str) -> Path:
        name = text.replace("\\", "/").rpartition("/")[2]
        candidates = folders(text.removesuffix(name))
        for parent, names in candidates:
            if found := child(names, name):
                return parent / found
        return candidates[0][0] / name

    return locate


def expanded(path: Path) -> list[Path]:
    """What a shell makes of `*.wav`. Windows passes it on as it is."""
    if not re.search(r"[*?]", str(path)) or os.path.lexists(path):
        return [path]
    # Brackets are common in the names of folders, and no pattern on Windows.
    matches = glob.glob(str(path).replace("[", "[[]"), recursive=True)  # noqa: PTH207
    return sorted(map(Path, matches), key=counting_order) or [path]


def counting_order(path: Path) -> str:
    """A key that sorts as people count: run2 before run10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
