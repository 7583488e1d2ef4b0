"""Finding a dataset's files among the user's, in any nesting and under any name."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bearing_jax.data.datasets.dataset import Dataset, PublishedFile
from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.loading import survey
from bearing_jax.data.readers.failures import naming
from bearing_jax.errors import InputError


@dataclass
class Inventory:
    paths: dict[PublishedFile, Path] = field(default_factory=dict)
    unverified: set[PublishedFile] = field(default_factory=set)
    """Those of `paths` that can be read, but that no checksum vouches for."""
    problems: dict[PublishedFile, str] = field(default_factory=dict)
    """Why a file is not in `paths`, where there is more to say than that it is absent."""
    notes: list[str] = field(default_factory=list)


def take_inventory(
    dataset: Dataset, data_dir: Path, verify: bool, report: Callable[[str], None]
) -> Inventory:
    """What lies in the dataset's own folder or elsewhere in `data_dir`. Nothing is written."""
    folder, files = data_dir / dataset.name, dataset.files
    by_identity = {dataset.identity(Path(file.path)): file for file in files}
    by_checksum = {file.sha256: file for file in files}
    sizes = {file.size for file in files}
    found, namesakes = Inventory(), defaultdict(list)
    for path in _walk(folder, data_dir):
        if path.stat().st_size in sizes and (file := by_checksum.get(_sha256(path))):
            found.paths.setdefault(file, path)
            if len(found.paths) == len(files):
                break
        # Outside the dataset's folder, a name such as 100.mat proves nothing.
        elif (file := by_identity.get(dataset.identity(path))) and (
            path.is_relative_to(folder) or not file.sha256
        ):
            namesakes[file].append(path)
    for file, paths in namesakes.items():
        for path in paths:
            if file in found.paths:
                break
            if verify and file.sha256:
                found.problems[file] = (
                    f"{path} fails its checksum ({path.stat().st_size} bytes; {file.size} are "
                    "published). Move it away, or accept it with --noverify."
                )
            else:
                report(f"Reading {path}")
                _admit_if_readable(dataset, file, path, found)
    return found


def _walk(*roots: Path) -> Iterator[Path]:
    """Every file that is not hidden. Links are followed, but into no folder twice."""
    seen = set()
    for root in roots:
        for parent, folders, names in os.walk(root, followlinks=True):
            real = Path(parent).resolve()
            if real in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            yield from (path for path in paths if os.access(path, os.R_OK) and path.is_file())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _admit_if_readable(dataset: Dataset, file: PublishedFile, path: Path, found: Inventory) -> None:
    """Reads it as each of its manifest rows would."""
    doubts = []
    try:
        for row in (each.row(file, path) for each in dataset.listings if file in each.files):
            read = survey(Entry(path, Hints(float(row["sample_rate"]), None, row.get("channel"))))
            with naming(path):
                doubts = dataset.review(read)
                if read.obstacle:
                    raise InputError(read.obstacle)
    except InputError as error:
        found.problems[file] = str(error)
        return
    if file.sha256:
        doubts.append("is not the published file, so its rate and label are assumed.")
    found.paths[file] = path
    found.unverified.add(file)
    found.notes += [f"{path}: {doubt}" for doubt in doubts]
