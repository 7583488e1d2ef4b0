"""Gets a public dataset ready for training."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bearing_jax.data.datasets.catalogue import dataset_named
from bearing_jax.data.datasets.dataset import MAIN_MANIFEST, Dataset
from bearing_jax.data.datasets.manifests import holds, is_users_own, render, stamp_of
from bearing_jax.data.datasets.search import Inventory, take_inventory
from bearing_jax.data.inputs import PathLike, as_path
from bearing_jax.errors import InputError
from bearing_jax.files import replacing


@dataclass(frozen=True)
class FetchedDataset:
    name: str
    manifest: str | None
    """The one that configs read. Only a `partial` call can leave none."""
    manifests: dict[str, int]
    """Each that now describes the files found, with its number of recordings."""
    files: int
    downloaded: int
    verified: int
    """How many of the files match a published checksum."""
    missing: list[str]
    notes: list[str]
    terms: str
    citation: str


def fetch_dataset(
    name: str,
    data_dir: PathLike,
    *,
    download: bool = True,
    mirror: str | None = None,
    verify: bool = True,
    partial: bool = False,
    on_progress: Callable[[str], None] = lambda line: None,
) -> FetchedDataset:
    """Finds or downloads a dataset, verifies it, and writes `data_dir/name/manifest.csv`.

    No file of yours is changed, and no manifest that you wrote or edited.

    Args:
      name: "cwru", "jnu", "hit_spectraquest", "uestc" or "bjtu_rao".
      data_dir: files already anywhere under it are used where they lie.
      download: whether to request those that are not.
      mirror: an address that serves the publisher's paths, to use in place of the publisher's.
      verify: if false, a readable file of the published name passes whatever its checksum.
      partial: if true, the manifests list what there is, and missing files are no error.
      on_progress: called with a line of text before each slow step.

    Raises:
      InputError: naming every missing file. Downloads and complete manifests are kept.
    """
    dataset, root = dataset_named(name), as_path(data_dir)
    if mirror and not dataset.url:
        raise InputError(f"{name} is placed by hand, so leave out --mirror. {dataset.advice}")
    if mirror and not re.match(r"https?://[^/]", mirror):
        raise InputError(f"--mirror is {mirror!r}; give an address that starts with http(s)://.")
    folder, files, url = root / name, dataset.files, mirror or dataset.url
    try:
        folder.mkdir(parents=True, exist_ok=True)
        on_progress(f"Looking for {len(files)} files under {root}")
        found = take_inventory(dataset, root, verify, on_progress)
        absent = [file for file in files if file not in found.paths]
        on_progress(f"Found {len(found.paths)} of {len(files)}")
        if absent and download and url:
            from bearing_jax.data.datasets.download import download_into

            download_into(found, absent, url, folder, on_progress)
        manifests = _write_manifests(dataset, found, folder, partial)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror or error}. "
            "Give a --data_dir that you can write to, with room for the files."
        ) from error
    missing = [file for file in absent if file not in found.paths]
    problems = {file.path: found.problems.get(file) for file in missing}
    if missing and not (partial and found.paths):
        raise InputError(_shortfall(dataset, folder, url, problems, found.notes, manifests))
    return FetchedDataset(
        name=name,
        manifest=str(folder / MAIN_MANIFEST) if (folder / MAIN_MANIFEST).exists() else None,
        manifests=manifests,
        files=len(found.paths),
        downloaded=len(absent) - len(missing),
        verified=len(found.paths) - len(found.unverified),
        missing=list(problems),
        notes=[*(f"{path}: {why}" for path, why in problems.items() if why), *found.notes],
        terms=dataset.terms,
        citation=dataset.citation,
    )


def _write_manifests(
    dataset: Dataset, found: Inventory, folder: Path, partial: bool
) -> dict[str, int]:
    """An incomplete one is written only on request: a config would silently lose a class."""
    written = {}
    for listing in dataset.listings:
        count = sum(file in found.paths for file in listing.files)
        if count < (1 if partial else len(listing.files)):
            continue
        contents, usual = render(listing, found.paths, folder), folder / listing.name
        for path in (usual, usual.with_suffix(".new.csv")):
            if not holds(path, contents):
                if is_users_own(path):
                    found.notes.append(f"{path} is your own, and is left as it is.")
                    continue
                for target, data in ((path, contents), stamp_of(path, contents)):
                    with replacing(target) as file:
                        file.write(data)
            written[str(path)] = count
            break
    return written


def _shortfall(
    dataset: Dataset,
    folder: Path,
    url: str | None,
    problems: dict[str, str | None],
    notes: list[str],
    manifests: dict[str, int],
) -> str:
    source = f"Each is at {url}/<its path above>." if url else dataset.advice
    return "\n".join(
        [
            f"{len(problems)} of the {len(dataset.files)} files of {dataset.name} are missing:",
            *(f"  {path}: {why}" if why else f"  {path}" for path, why in problems.items()),
            *notes,
            *(f"{path} is complete and ready to use." for path in manifests),
            source,
            f"Put them, unpacked, anywhere under {folder} and run the command again. "
            "With --partial, the manifests list only the files found.",
        ]
    )
