"""The text of a dataset's manifests, and which of those on disk are ours to replace."""

import csv
import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path

from bearing_jax.data.datasets.dataset import Listing, PublishedFile
from bearing_jax.errors import InputError


def render(listing: Listing, paths: Mapping[PublishedFile, Path], folder: Path) -> bytes:
    """A manifest, to lie in `folder`, of those of the listing's files that were found."""
    rows = [
        {"path": _relative(paths[file], folder)} | listing.row(file, paths[file])
        for file in listing.files
        if file in paths
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def stamp_of(manifest: Path, contents: bytes) -> tuple[Path, bytes]:
    """The hidden file, and its contents, that say this program wrote `contents` there."""
    checksum = hashlib.sha256(contents).hexdigest()
    return manifest.with_name(f".{manifest.name}.sha256"), f"{checksum}\n".encode()


def is_users_own(manifest: Path) -> bool:
    """Whether something lies there that this program did not write, or that was edited since."""
    if not manifest.is_file():
        return os.path.lexists(manifest)
    return not holds(*stamp_of(manifest, manifest.read_bytes()))


def holds(path: Path, contents: bytes) -> bool:
    return path.is_file() and path.read_bytes() == contents


def _relative(path: Path, folder: Path) -> str:
    if path.is_relative_to(folder):
        relative = path.relative_to(folder).as_posix()
    else:  # If the folder is a link, `..` leads out of its target.
        relative = Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    try:
        relative.encode()
    except UnicodeEncodeError:
        raise InputError(f"{relative!a}: its name is not valid UTF-8. Rename it.") from None
    return relative
