"""From the path that a user names to the recordings it stands for."""

from pathlib import Path

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.manifest import is_manifest, read_manifest
from bearing_jax.data.names import standard_label
from bearing_jax.errors import InputError


def find_entries(path: Path, hints: Hints) -> list[Entry]:
    """The recordings of a file, a manifest, or a folder: flat, or with one subfolder per class."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if path.is_file():
        return read_manifest(path, hints) if is_manifest(path) else [Entry(path, hints)]
    if (path / "manifest.csv").is_file():
        return read_manifest(path / "manifest.csv", hints)
    folders = sorted(child for child in path.iterdir() if child.is_dir())
    if len(folders) == 1:
        raise InputError(f"{path}: its only folder, {folders[0].name}, would make one class.")
    labels = {folder: standard_label(folder.name) for folder in folders} or {path: ""}
    return [
        Entry(file, hints, label or None)
        for folder, label in labels.items()
        for file in sorted(folder.iterdir())
        if file.is_file() and not file.name.startswith(".")
    ]
